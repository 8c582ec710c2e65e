"""Writes one sheet of a workbook as JSON. `isolated.py` says why it is a process of its own."""

import datetime
import io
import json
from typing import Any

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from zayan_core.errors import ZayanError
from zayan_core.tables.isolated import serve
from zayan_core.tables.phrases import quote, quoted


def write_sheet(data: bytes, name: str, chosen: str | None) -> None:
    """The names of all sheets, and the name and rows of one."""
    book = CalamineWorkbook.from_filelike(io.BytesIO(data))
    title, sheet = _choose_sheet(book, chosen, name)
    print(json.dumps([book.sheet_names, title, sheet.to_python(skip_empty_area=False)], default=_spell_time))


def _choose_sheet(book: CalamineWorkbook, chosen: str | None, name: str) -> tuple[str, Any]:
    """The first sheet that holds a table: a cover or a legend is far smaller than the data."""
    if chosen is not None:
        if chosen not in book.sheet_names:
            raise ZayanError(f"{name} has no sheet {quote(chosen)}, only {quoted(book.sheet_names)}.")
        return chosen, _open(book, chosen)
    sheets = {
        sheet.name: _open(book, sheet.name)
        for sheet in book.sheets_metadata
        if sheet.typ == SheetTypeEnum.WorkSheet and sheet.visible == SheetVisibleEnum.Visible
    }
    if not sheets:
        raise ZayanError(f"{name} has no visible sheet of cells.")
    largest = max(sheet.height * sheet.width for sheet in sheets.values())
    return next(
        (title, sheet)
        for title, sheet in sheets.items()
        if sheet.height >= 30 or sheet.height * sheet.width * 5 >= largest
    )


def _open(book: CalamineWorkbook, title: str) -> Any:
    return book.get_sheet_by_name(title, load_merged_cells=False)


def _spell_time(cell: Any) -> str:
    midnight = isinstance(cell, datetime.datetime) and cell.time() == datetime.time()
    return str(cell.date() if midnight else cell)


if __name__ == "__main__":
    serve(write_sheet)
