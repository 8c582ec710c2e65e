"""Excel and OpenDocument workbooks, cut into cells."""

import datetime
import io
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa
from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from zayan_core.errors import ZayanError
from zayan_core.tables import limits
from zayan_core.tables.grid import Grid, Record, gather
from zayan_core.tables.header import HEAD_ROWS, find_header
from zayan_core.tables.numbers import find_decimal
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.phrases import quote, quoted
from zayan_core.tables.source import DAMAGE, open_member

Rows = list[list[Any]]
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>/]*>')


def read_workbook(data: bytes, options: ReadOptions, name: str) -> Grid:
    try:
        _check_limits(data, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        sheet, rows = _choose_sheet(book, options.sheet, name)
    except (CalamineError, *DAMAGE) as error:
        raise ZayanError(f"{name} is damaged, protected by a password, or not a workbook.") from error
    limits.check_width(len(rows[0]) if rows else 0, name)
    grid = _to_grid(rows, replace(options, sheet=sheet, separator=None, encoding=None), name)
    grid.sheets = tuple(book.sheet_names)
    if others := [other for other in grid.sheets if other != sheet]:
        grid.notes.insert(0, f"Read the sheet {quote(sheet)}; the workbook also has {quoted(others)}.")
    return grid


def _check_limits(data: bytes, name: str) -> None:
    if not data.startswith(b"PK"):
        return
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_size(sum(info.file_size for info in archive.infolist()), name)
        for member in archive.namelist():
            with open_member(archive, member, name) as stream:
                rows, columns = _extent(stream)
            limits.check_width(columns, name)
            limits.check_size(rows * columns * limits.CELL_BYTES, name)


def _extent(stream: io.BufferedIOBase) -> tuple[int, int]:
    """The last row and column in use. One far-off cell would have the whole rectangle put in memory."""
    rows, letters, tail = 0, {b""}, b""
    while block := stream.read(2**22):
        cells = _FILLED_CELL.findall(tail + block)
        rows = max([rows, *(int(row) for row in {row for _, row in cells})])
        letters.update(column for column, _ in cells)
        tail = block[-200:]
    return rows, max(
        sum((code - 64) * 26**power for power, code in enumerate(text[::-1])) for text in letters
    )


def _choose_sheet(book: CalamineWorkbook, chosen: str | None, name: str) -> tuple[str, Rows]:
    """The first sheet that holds a table: a cover or a legend is far smaller than the data."""
    if chosen is not None:
        if chosen not in book.sheet_names:
            raise ZayanError(f"{name} has no sheet {quote(chosen)}, only {quoted(book.sheet_names)}.")
        return chosen, _open(book, chosen).to_python(skip_empty_area=False)
    sheets = {
        sheet.name: _open(book, sheet.name)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    }
    if not sheets:
        raise ZayanError(f"{name} has no visible sheet of cells.")
    sizes = {title: sheet.height * sheet.width for title, sheet in sheets.items()}
    title = next(
        title
        for title, size in sizes.items()
        if sheets[title].height >= 30 or size * 5 >= max(sizes.values())
    )
    return title, sheets[title].to_python(skip_empty_area=False)


def _open(book: CalamineWorkbook, title: str) -> Any:
    return book.get_sheet_by_name(title, load_merged_cells=False)


def _to_grid(rows: Rows, options: ReadOptions, name: str) -> Grid:
    # Only numbers stored as text have a decimal mark. True numbers are spelled with the same one,
    # so that 1.234 beside the text "0,5" cannot be taken for a thousand.
    texts = [cell for row in rows[:2000] for cell in row if isinstance(cell, str)]
    decimal = options.decimal or find_decimal(pa.chunked_array([texts], pa.string()))
    head = list(_records(rows[: HEAD_ROWS + (options.header_row or 0)], 1, decimal))
    header = find_header(head, options.header_row, name, "row")
    width = len(rows[0])
    cells = gather(_records(rows, header.body, decimal), width)
    options = replace(options, header_row=header.line, decimal=decimal)
    return Grid(header.names or [""] * width, *cells, options, unit="row", notes=header.notes)


def _records(rows: Rows, start: int, decimal: str | None) -> Iterator[Record]:
    for line, row in enumerate(rows[start - 1 :], start):
        yield line, [_spell(cell, decimal or ".") for cell in row]


def _spell(cell: Any, decimal: str) -> str:
    if isinstance(cell, bool):
        return str(cell).upper()
    if isinstance(cell, float):
        return repr(cell).removesuffix(".0").replace(".", decimal)
    if isinstance(cell, datetime.datetime) and cell.time() == datetime.time():
        return str(cell.date())
    return str(cell)
