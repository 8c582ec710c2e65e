"""Write rows to an Excel sheet, each cell with an explicit type, so that no text becomes a formula."""

import datetime
import io
import math
import re
from contextlib import suppress
from typing import Any

import numpy as np
import pyarrow as pa
import xlsxwriter

from zayan_core.errors import ZayanError
from zayan_core.tables.grid import as_text, is_text
from zayan_core.tables.numbers import parse_numbers
from zayan_core.tables.phrases import quote
from zayan_core.tables.table import Table

_MAX_ROWS = 1_048_575
_MAX_TEXT = 32_767
_MAX_WHOLE = 1e15  # Excel keeps 15 digits
_DATE = re.compile(r"(19|20)\d\d-\d\d-\d\d( \d\d:\d\d:\d\d)?")


def write_sheet(table: Table, rows: np.ndarray, header: list[str], new: list[pa.ChunkedArray]) -> bytes:
    if len(rows) > _MAX_ROWS:
        raise ZayanError(f"Excel holds at most {_MAX_ROWS:,} rows, not {len(rows):,}; write a .csv file.")
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer, {"constant_memory": True}) as book:
        sheet = Sheet(book, header)
        step = max(1, 500_000 // len(header))
        for start in range(0, len(rows), step):
            columns = [_values(table, name, rows[start : start + step]) for name in table.cells]
            columns += [column[start : start + step].to_pylist() for column in new]
            for row in zip(*columns, strict=True):
                sheet.append(row)
    return buffer.getvalue()


def _values(table: Table, name: str, rows: np.ndarray) -> list[Any]:
    cells = table.cells[name].take(rows)
    texts = as_text(cells).to_pylist()
    if not table.is_numeric(name):
        return [_restore(text) for text in texts] if table.format == "excel" or not is_text(cells) else texts
    numbers = parse_numbers(cells, table.decimal)
    if numbers.unit:
        return texts
    known = table.frame[name].to_numpy()[rows]
    values = np.where(np.isnan(known), numbers.values, known).tolist()
    return [value if _fits(value, text) else text for value, text in zip(values, texts, strict=True)]


def _fits(value: float, text: str) -> bool:
    return math.isfinite(value) and (abs(value) < _MAX_WHOLE or not text.isdecimal())


def _restore(text: str) -> Any:
    """The dates and truth values of a typed file, which the reader holds as text."""
    if _DATE.fullmatch(text):
        with suppress(ValueError):
            return datetime.datetime.fromisoformat(text)
    return {"TRUE": True, "FALSE": False}.get(text, text)


class Sheet:
    def __init__(self, book: xlsxwriter.Workbook, header: list[str], title: str | None = None) -> None:
        self.sheet, self.header, self.row = book.add_worksheet(title), header, 0
        self.day = book.add_format({"num_format": "yyyy-mm-dd"})
        self.moment = book.add_format({"num_format": "yyyy-mm-dd hh:mm:ss"})
        self.sheet.freeze_panes(1, 0)
        self.sheet.set_column(0, len(header) - 1, 14)
        self.append(tuple(header))

    def append(self, values: tuple[Any, ...]) -> None:
        for column, value in enumerate(values):
            if value is not None and value != "":
                self._write(column, value)
        self.row += 1

    def _write(self, column: int, value: Any) -> None:
        if isinstance(value, bool):
            self.sheet.write_boolean(self.row, column, value)
        elif isinstance(value, datetime.datetime):
            style = self.day if value.time() == datetime.time() else self.moment
            self.sheet.write_datetime(self.row, column, value, style)
        elif isinstance(value, int | float) and math.isfinite(value):
            self.sheet.write_number(self.row, column, value)
        else:
            self._write_text(column, str(value))

    def _write_text(self, column: int, text: str) -> None:
        if len(text) > _MAX_TEXT:
            name = quote(self.header[column])
            raise ZayanError(
                f"A cell of {name} is longer than Excel's {_MAX_TEXT:,} characters; write a .csv file."
            )
        if text.startswith("<r>") and text.endswith(
            "</r>"
        ):  # the library would pass this on as its own markup
            self.sheet.write_rich_string(self.row, column, text[:1], text[1:2], text[2:])
        else:
            self.sheet.write_string(self.row, column, text)
