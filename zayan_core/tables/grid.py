"""A file's cells under their header, before any of them is taken for a number."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import islice, zip_longest

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from zayan_core.tables.options import ReadOptions

Record = tuple[int, list[str]]  # the line that a row starts on, and its cells


@dataclass
class Grid:
    """What each format's reader returns, and what `body.py` then tidies in place.

    Attributes:
        header: The column names as typed, "" where there is none.
        columns: Text with nulls for empty cells; Parquet columns keep their own types.
        lines: The line or sheet row of each row.
        widths: How many cells each row had in the file.
        unit: "line" or "row", for notes.
        doubts: Those of the notes that tell of a possible misreading.
    """

    header: list[str]
    columns: list[pa.ChunkedArray]
    lines: np.ndarray
    widths: np.ndarray
    options: ReadOptions
    unit: str = "line"
    sheets: tuple[str, ...] = ()
    notes: list[str] = field(default_factory=list)
    doubts: list[str] = field(default_factory=list)
    metadata: dict[bytes, bytes] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.lines)

    def cell(self, row: int, column: int) -> str:
        return (self.columns[column][int(row)].as_py() or "").strip()

    def row(self, row: int) -> list[str]:
        return [self.cell(row, column) for column in range(len(self.columns))]

    def doubt(self, sentence: str) -> None:
        self.notes.append(sentence)
        self.doubts.append(sentence)

    def drop_rows(self, positions: Sequence[int] | np.ndarray) -> None:
        if not len(positions):
            return
        keep = np.ones(len(self), dtype=bool)
        keep[positions] = False
        self.lines, self.widths = self.lines[keep], self.widths[keep]
        mask, at_end = pa.array(keep), keep[: len(self)].all()
        for index, column in enumerate(self.columns):  # one at a time, so that memory does not double
            self.columns[index] = column[: len(self)] if at_end else column.filter(mask)


def gather(records: Iterable[Record], width: int) -> tuple[list[pa.ChunkedArray], np.ndarray, np.ndarray]:
    """Columns, lines and widths from rows. Short rows are padded; cells past `width` are left off."""
    chunks: list[list[pa.Array]] = [[] for _ in range(width)]
    lines: list[int] = []
    widths: list[int] = []
    records = iter(records)
    while batch := list(islice(records, max(1, 1_000_000 // width))):
        lines += [line for line, _ in batch]
        widths += [len(cells) for _, cells in batch]
        by_column = zip_longest([""] * width, *(cells for _, cells in batch), fillvalue="")
        for chunk, cells in zip(chunks, by_column, strict=False):
            array = pa.array(cells[1:], pa.string())
            chunk.append(pc.if_else(pc.equal(array, ""), None, array))
    columns = [pa.chunked_array(chunk, pa.string()) for chunk in chunks]
    return columns, np.array(lines, dtype=int), np.array(widths, dtype=int)


def is_text(column: pa.ChunkedArray) -> bool:
    return bool(pa.types.is_string(column.type))


def as_text(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """Any column as text, "" for blank."""
    if is_text(column):
        return column.fill_null("")
    if pa.types.is_floating(column.type):
        column = pc.if_else(pc.is_nan(column), None, column)
    if pa.types.is_primitive(column.type) or pa.types.is_decimal(column.type):
        return column.cast(pa.string()).fill_null("")
    texts = [value.hex() if isinstance(value, bytes) else value for value in column.to_pylist()]
    return pa.chunked_array([["" if text is None else str(text) for text in texts]], pa.string())


def stripped(column: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.utf8_trim_whitespace(as_text(column))


def among(column: pa.ChunkedArray, texts: Iterable[str]) -> np.ndarray:
    return np.asarray(pc.is_in(column, pa.array(list(texts), pa.string())))


def matching(column: pa.ChunkedArray, pattern: str) -> np.ndarray:
    return np.asarray(pc.match_substring_regex(column, pattern).fill_null(False))


def spread(length: int, most: int) -> np.ndarray:
    """Up to `most` positions, spread evenly, so that a sorted file is sampled from end to end."""
    return np.linspace(0, length - 1, min(length, most)).astype(int)
