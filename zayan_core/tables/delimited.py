"""CSV and its relatives, cut into cells."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from zayan_core.errors import ZayanError
from zayan_core.tables import dialect, limits
from zayan_core.tables.grid import Grid, Record, gather
from zayan_core.tables.header import HEAD_ROWS, Header, find_header
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.phrases import places

_HEAD_BYTES = 2**21
csv.field_size_limit(limits.MAX_BYTES)  # one polygon's outline can pass the default of 128 kB

Cells = tuple[list[pa.ChunkedArray], np.ndarray, np.ndarray]


def read_delimited(data: bytes, options: ReadOptions, name: str) -> Grid:
    data, encoding = dialect.to_utf8(data, options.encoding, name)
    start = data[:_HEAD_BYTES].decode(errors="ignore")
    dialect.check_is_table(start, name)
    separator = options.separator or dialect.find_separator(start)
    text = _Text(data, name, separator, dialect.is_padded(start, separator))
    head = text.head(HEAD_ROWS + (options.header_row or 0), len(start.splitlines()))
    header = find_header(head, options.header_row, name, "line")
    body = [cells for line, cells in head if line >= header.body and "".join(cells).strip()]
    header = _with_row_names(header, body)
    usual = Counter(map(len, body)).most_common(1)[0][0] if body else len(header.names)
    width = len(header.names) or usual
    cells = text.regular_cells(header.body, usual, width) or gather(text.body(header.body, width), width)
    options = replace(options, separator=separator, encoding=encoding, header_row=header.line)
    grid = Grid(header.names or [""] * width, *cells, options, notes=header.notes)
    _note_long_cells(grid)
    return grid


@dataclass(frozen=True)
class _Text:
    data: bytes
    name: str
    separator: str
    padded: bool

    def lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8", newline="")

    def records(self) -> Iterator[Record]:
        # Spaces after a closing quote would otherwise be an error.
        lines = (_trim(line, self.separator) for line in self.lines())
        reader = csv.reader(lines, delimiter=self.separator, skipinitialspace=self.padded, strict=True)
        line = 1
        try:
            for cells in reader:
                yield line, cells
                line = reader.line_num + 1
        except csv.Error as error:
            raise ZayanError(
                f'Line {line} of {self.name} has a quotation mark (") that is not closed at the end of '
                "its cell; correct that line, or choose another separator."
            ) from error

    def head(self, rows: int, most: int) -> list[Record]:
        """The first rows; fewer of them when they are very wide."""
        head = []
        for line, cells in islice(self.records(), min(rows, max(most, 30))):
            limits.check_width(len(cells) - (cells[-1:] == [""]), self.name)
            head.append((line, cells))
        return head

    def body(self, start: int, width: int) -> Iterator[Record]:
        for line, cells in self.records():
            if line < start:
                continue
            if "".join(cells[width:]).strip():
                raise ZayanError(
                    f"Line {line} of {self.name} has {len(cells)} cells where the table has {width} "
                    f"columns; look for a stray {self.separator!r} on that line, or choose another header row."
                )
            yield line, cells

    def regular_cells(self, start: int, usual: int, width: int) -> Cells | None:
        """The fast way, which applies when every line is one row of the usual width."""
        if self.padded or usual < width:
            return None
        offset = sum(len(line.encode()) for line in islice(self.lines(), start - 1))
        try:
            table = _parse(pa.py_buffer(self.data)[offset:], self.separator, usual)
        except pa.ArrowInvalid:
            return None
        rows = table.num_rows
        lines = self.data.count(b"\n", offset) + (not self.data.endswith(b"\n"))
        if rows != lines or any(column.null_count < rows for column in table.columns[width:]):
            return None
        if self.data[self.data.rfind(b"\n", 0, -1) + 1 :].count(b'"') % 2:  # cut off inside a quote
            return None
        return table.columns[:width], np.arange(start, start + rows), np.full(rows, usual)


def _trim(line: str, separator: str) -> str:
    bare = line.rstrip(" \r\n")
    return bare + "\n" if separator == " " or bare.endswith('"') else line


def _parse(buffer: pa.Buffer, separator: str, width: int) -> pa.Table:
    names = [str(index) for index in range(width)]
    return arrow_csv.read_csv(
        pa.BufferReader(buffer),
        arrow_csv.ReadOptions(column_names=names, block_size=2**24),
        arrow_csv.ParseOptions(delimiter=separator, ignore_empty_lines=False),
        arrow_csv.ConvertOptions(
            column_types=dict.fromkeys(names, pa.string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )


def _with_row_names(header: Header, body: list[list[str]]) -> Header:
    """R's `write.table` starts every row with its number, and leaves that column out of the header."""
    if not header.names or len(body) < 2 or any(len(row) != len(header.names) + 1 for row in body):
        return header
    if not any(row[-1].strip() for row in body) or not all(row[0].isdecimal() for row in body):
        return header
    if any(int(before[0]) >= int(after[0]) for before, after in pairwise(body)):
        return header
    note = "The header is one name short, so the first column was taken as row numbers, as R writes them."
    return replace(header, names=["", *header.names], notes=[*header.notes, note])


def _note_long_cells(grid: Grid) -> None:
    """Two stray quotation marks swallow the lines between them, and look just like a long remark."""
    if len(starts := grid.lines[:-1][np.diff(grid.lines) > 1]):
        grid.doubt(f"Quoted text runs over several lines from {places('line', starts)}; it is one cell.")
