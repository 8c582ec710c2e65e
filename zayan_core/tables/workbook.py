"""Excel and OpenDocument workbooks, cut into cells."""

import io
import json
import re
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

import pyarrow as pa

from zayan_core.errors import ZayanError
from zayan_core.tables import limits
from zayan_core.tables.grid import Grid, Record, gather
from zayan_core.tables.header import HEAD_ROWS, find_header
from zayan_core.tables.isolated import unpack
from zayan_core.tables.numbers import find_decimal
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.phrases import quote, quoted
from zayan_core.tables.source import DAMAGE, open_member

Rows = list[list[Any]]
_MEMORY_A_BYTE = 30  # a number takes 6 bytes in the densest format, and about 150 in the worker
_FILLED_CELL = re.compile(rb'<(?:\w+:)?c [^>]*?\br="([A-Z]{1,3})([0-9]{1,9})"[^>/]*>')


def read_workbook(data: bytes, options: ReadOptions, name: str) -> Grid:
    try:
        unpacked = _checked_size(data, name)
    except DAMAGE as error:
        raise _unreadable(name) from error
    if (found := unpack("workbook_worker", data, name, _MEMORY_A_BYTE * unpacked, options.sheet)) is None:
        raise _unreadable(name)
    sheets, sheet, rows = json.loads(found)
    limits.check_width(len(rows[0]) if rows else 0, name)
    grid = _to_grid(rows, replace(options, sheet=sheet, separator=None, encoding=None), name)
    grid.sheets = tuple(sheets)
    if others := [other for other in grid.sheets if other != sheet]:
        grid.notes.insert(0, f"Read the sheet {quote(sheet)}; the workbook also has {quoted(others)}.")
    return grid


def _checked_size(data: bytes, name: str) -> int:
    if not data.startswith(b"PK"):
        return len(data)
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        limits.check_size(size := sum(info.file_size for info in archive.infolist()), name)
        for member in archive.namelist():
            with open_member(archive, member, name) as stream:
                rows, columns = _extent(stream)
            limits.check_width(columns, name)
            limits.check_size(rows * columns * limits.CELL_BYTES, name)
    return size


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


def _unreadable(name: str) -> ZayanError:
    return ZayanError(f"{name} is damaged, protected by a password, or not a workbook.")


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
    return str(cell)
