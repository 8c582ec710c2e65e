"""A table as it was understood, together with its cells as they were typed."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from zayan_core.errors import ZayanError
from zayan_core.tables.grid import as_text
from zayan_core.tables.numbers import read_numbers
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.phrases import quote, quoted
from zayan_core.tables.spelling import code_key, is_missing, name_key


@dataclass(frozen=True, eq=False, repr=False)
class Table:
    """One file's rows.

    Attributes:
        frame: Numbers as numbers, text without stray spaces, and NaN for all that is missing.
        format: "csv", "excel" or "parquet".
        options: The options with all that was detected filled in. They read the file the same way again.
        sheets: A workbook's sheets, or the tables in a zip.
        notes: A sentence on everything that was skipped, repaired or taken as missing.
        doubts: Those of the notes that tell of a possible misreading.
        nodata: For each column, the number of cells that held a nodata value or a stray word.
        lines: The line or sheet row that each row came from.
        cells: Each column as typed.
        header: Each column's name as typed.
        repeated: For a name that the file has more than once, the names given to its later columns.
        metadata: A GeoParquet file's account of its geometry, which a GIS needs to open the predictions.
    """

    name: str
    frame: pd.DataFrame
    format: str
    options: ReadOptions
    sheets: tuple[str, ...]
    notes: list[str]
    doubts: list[str]
    nodata: dict[str, int]
    lines: np.ndarray
    cells: dict[str, pa.ChunkedArray]
    header: dict[str, str]
    repeated: dict[str, list[str]]
    metadata: dict[bytes, bytes]
    _distinct: dict[str, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.frame)

    def __repr__(self) -> str:
        return f"Table({self.name!r}, {len(self):,} rows, {len(self.cells):,} columns)"

    @property
    def decimal(self) -> str:
        return self.options.decimal or "."

    def find(self, name: str) -> str | None:
        """The column of this name, or else the only one that differs from it just in case or spaces."""
        if name in self.cells:
            return name
        matches = [column for column in self.cells if name_key(column) == name_key(name)]
        if len(matches) > 1:
            raise ZayanError(f"{self.name} has more than one column like {quote(name)}: {quoted(matches)}.")
        return matches[0] if matches else None

    def column(self, name: str) -> str:
        """As `find`, for a column that has to be there."""
        found = self.find(name)
        if found is None:
            raise ZayanError(f"{self.name} has no column {quote(name)}; it has {quoted(self.cells)}.")
        return found

    def is_numeric(self, column: str) -> bool:
        return self.frame[column].dtype.kind in "if"

    def text(self, column: str) -> pd.Series:
        """The cells as typed, "" for blank."""
        return as_text(self.cells[self.column(column)]).to_pandas().rename(column)

    def spellings(self, column: str) -> tuple[list[str], np.ndarray]:
        """The different texts in a column, in order of appearance, and which of them each row has."""
        text = as_text(self.cells[column])
        distinct = pc.unique(text)
        return distinct.to_pylist(), np.asarray(pc.index_in(text, distinct))

    def distinct(self, column: str) -> int:
        """How many different values a column has. It is remembered, since pages ask on every rerun."""
        if column not in self._distinct:
            numeric = self.is_numeric(column)
            found = self.frame[column].nunique() if numeric else len(self.categories(column).categories)
            self._distinct[column] = int(found)
        return self._distinct[column]

    def numbers(self, column: str) -> np.ndarray:
        """A column as floats, even if it has too few numbers here to have been read as a number column."""
        if self.is_numeric(column):
            return self.frame[column].to_numpy(dtype=float)
        numbers = read_numbers(self.cells[column], self.decimal, self.options.nodata)
        words = as_text(self.cells[column].take(numbers.words))
        if len(words) > np.isfinite(numbers.values).sum() and (len(words) >= 10 or len(pc.unique(words)) > 2):
            raise ZayanError(
                f"The column {quote(column)} of {self.name} should hold numbers, "
                f"but holds text such as {quote(words[0].as_py())}."
            )
        return numbers.values

    def categories(self, column: str) -> pd.Categorical:
        """A column as categories. Each depends on its own cell alone, so all files agree on them."""
        texts, rows = self.spellings(column)
        nodata = {code_key(text, self.decimal) for text in self.options.nodata}
        keys = [None if is_missing(text) else code_key(text, self.decimal) for text in texts]
        return categorical([None if key in nodata else key for key in keys], rows)


def categorical(values: Sequence[str | None], rows: np.ndarray) -> pd.Categorical:
    """`values[rows]`, with sorted categories."""
    names = sorted({value for value in values if value is not None})
    positions = {name: position for position, name in enumerate(names)}
    codes = np.array([-1 if value is None else positions[value] for value in values], dtype=int)
    return pd.Categorical.from_codes(codes[rows], pd.Index(names, dtype=str))
