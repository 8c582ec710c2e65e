"""Corrections to a table's cells, laid over the table as it was read."""

from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from zayan_core.tables.table import Table


class Edit(NamedTuple):
    """`text` is "" for blank, or else what another cell of the column holds, as typed."""

    column: str
    position: int
    text: str


def with_edits(table: Table, edits: Iterable[Edit]) -> Table:
    """Each cell is copied from one that has the new text, so a column keeps its type in any format."""
    by_column: dict[str, dict[int, str]] = {}
    for column, position, text in edits:
        by_column.setdefault(column, {})[position] = text
    frame, cells = table.frame.copy(deep=False), dict(table.cells)
    for column, texts in by_column.items():
        donors = _donors(table, column, texts)
        cells[column] = cells[column].take(pa.array(donors, mask=donors < 0))
        frame[column] = frame[column].reindex(donors).set_axis(frame.index)
    return replace(table, frame=frame, cells=cells, _distinct={})


def _donors(table: Table, column: str, texts: dict[int, str]) -> np.ndarray:
    """The row that each row takes its cell from; -1 for a blank."""
    spellings, rows = table.spellings(column)
    first = dict(zip(spellings, np.unique(rows, return_index=True)[1], strict=True)) | {"": -1}
    donors = np.arange(len(table))
    donors[list(texts)] = [first[text] for text in texts.values()]
    return donors


def same_rows(first: Table, second: Table) -> bool:
    """Whether two readings of a file find the same cells in the same places."""
    return first.cells == second.cells
