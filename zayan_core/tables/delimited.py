"""CSV and its relatives, cut into cells."""

import csv
import io
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import islice, pairwise
from typing import Any

import numpy as np
import pyarrow as pa
from pyarrow import csv as arrow_csv

from zayan_core.errors import ZayanError
from zayan_core.tables import dialect, limits
from zayan_core.tables.grid import Grid, Record, gather
from zayan_core.tables.header import HEAD_ROWS, Header, find_header
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.phrases import count, places

_HEAD_BYTES = 2**21
_PIECE_BYTES = 2**22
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
    cells = text.cells(header.body, usual, width)
    detected = replace(options, separator=separator, encoding=encoding, header_row=header.line)
    grid = Grid(header.names or [""] * width, *cells, detected, notes=header.notes)
    if encoding == "cp1252" and not options.encoding:
        grid.notes.insert(0, "Read as Western text (cp1252); if names look garbled, choose another encoding.")
    _note_long_cells(grid)
    return grid


@dataclass(frozen=True)
class _Text:
    data: bytes
    name: str
    separator: str
    padded: bool
    first: int = 1  # the number of its first line

    def lines(self) -> Iterator[str]:
        return io.TextIOWrapper(io.BytesIO(self.data), encoding="utf-8", newline="")

    def records(self) -> Iterator[Record]:
        latest: list[str] = []
        dialect: dict[str, Any] = {"delimiter": self.separator, "skipinitialspace": self.padded}
        reader = csv.reader(self._remembering(latest), strict=True, **dialect)
        while True:
            line = reader.line_num + self.first
            try:
                yield line, next(reader)
            except StopIteration:
                return
            except csv.Error as error:
                # Text after a closing quote is harmless; a quote left open swallows the rows below.
                if reader.line_num + self.first - 1 > line or latest[0].count('"') % 2:
                    raise self._broken(line, 'a quotation mark (") that is never closed') from error
                yield line, next(csv.reader(latest, **dialect))

    def _remembering(self, latest: list[str]) -> Iterator[str]:
        for line in self.lines():
            latest[:] = [line.rstrip(" \r\n") + "\n" if self.separator == " " else line]
            yield latest[0]

    def _broken(self, line: int, fault: str) -> ZayanError:
        return ZayanError(
            f"{self.name}, line {line}, has {fault}; correct it, or choose another separator or header row."
        )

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
                raise self._broken(line, f"{len(cells)} cells where the table has {count(width, 'column')}")
            yield line, cells

    def cells(self, start: int, usual: int, width: int) -> Cells:
        """All rows from the line `start` on. Most are `usual` cells long, and the table is `width` wide."""
        lines = self.count_lines()
        limits.check_rows(lines - start + 1, self.name)
        limits.check_size(lines * width * limits.TEXT_CELL_BYTES, self.name)
        if self.padded or usual < width:
            return gather(self.body(start, width), width)
        offset = sum(len(line.encode()) for line in islice(self.lines(), start - 1))
        if whole := self._regular(offset, start, lines - start + 1, usual, width):
            return whole
        columns, numbers, widths = zip(*self._pieces(offset, start, usual, width), strict=True)
        chunks = ([chunk for part in parts for chunk in part.chunks] for parts in zip(*columns, strict=True))
        joined = [pa.chunked_array(each, pa.string()) for each in chunks]
        return joined, np.concatenate(numbers), np.concatenate(widths)

    def count_lines(self) -> int:
        ends = self.data.count(b"\n") + (not self.data.endswith((b"\n", b"\r")))
        return ends + (self.data.count(b"\r") - self.data.count(b"\r\n") if b"\r" in self.data else 0)

    def _pieces(self, offset: int, line: int, usual: int, width: int) -> Iterator[Cells]:
        """So that one odd row sends only its neighbours down the slow path."""
        while True:
            end = self.data.find(b"\n", offset + _PIECE_BYTES) + 1 or len(self.data)
            piece = replace(self, data=self.data[offset:end], first=line)
            lines = piece.count_lines()
            try:
                yield piece._regular(0, line, lines, usual, width) or gather(piece.body(line, width), width)
            except ZayanError:  # the cut may have fallen inside quotes; a true fault is met again at once
                yield gather(replace(piece, data=self.data[offset:]).body(line, width), width)
                return
            if end == len(self.data):
                return
            offset, line = end, line + lines

    def _regular(self, offset: int, start: int, lines: int, usual: int, width: int) -> Cells | None:
        """The fast way, which applies when every line is one row of the usual width."""
        try:
            table = _parse(pa.py_buffer(self.data)[offset:], self.separator, usual)
            # The parser does not mind a quote that is open at the end, and ours does.
            list(replace(self, data=self.data[self.data.rfind(b"\n", 0, -1) + 1 :]).records())
        except (pa.ArrowInvalid, ZayanError):
            return None
        if table.num_rows != lines or any(column.null_count < lines for column in table.columns[width:]):
            return None
        return table.columns[:width], np.arange(start, start + lines), np.full(lines, usual)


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
    if not header.names or len(body) < 5 or any(len(row) != len(header.names) + 1 for row in body):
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
