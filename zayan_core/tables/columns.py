"""Decide whether each column holds numbers or text, and note every cell that was not taken as typed."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from zayan_core.tables.grid import Grid, among, as_text, is_text, matching, spread, stripped
from zayan_core.tables.numbers import EITHER_WAY, OTHER_MARK, Numbers, find_decimal, read_numbers
from zayan_core.tables.phrases import SHOWN, count, listing, places, quote, quoted
from zayan_core.tables.spelling import MISSING

_MARKS = {".": "point", ",": "comma"}
_SUSPECTS = {-99, -99.9, -8888, -32767, 999, 999.9, 9999, 99999, 32767, 65535}
_EXACT = 2**53  # whole numbers from here on lose digits as floats


@dataclass(frozen=True, eq=False)
class Column:
    """`numbers` is None for text. `nodata` gives the cells that are filled, yet missing."""

    name: str
    cells: pa.ChunkedArray
    values: np.ndarray | pd.Series
    nodata: np.ndarray
    numbers: Numbers | None = None


def choose_decimal(grid: Grid) -> str:
    if grid.options.decimal:
        return grid.options.decimal
    texts = [column for column in grid.columns if is_text(column)]
    for most in (20_000, 1_000_000):  # nearly every file shows its mark in the first look
        rows = most // max(len(texts), 1)
        sample = pa.chunked_array([part for column in texts for part in column[:rows].chunks], pa.string())
        if mark := find_decimal(sample):
            return mark
        if rows >= len(grid) or not matching(sample, EITHER_WAY).any():
            break
    return _assume_decimal(grid, sample.filter(matching(sample, EITHER_WAY)))


def _assume_decimal(grid: Grid, unclear: pa.ChunkedArray) -> str:
    """No cell settles it, so go by the separator, and own up wherever the choice changes a value."""
    commas = unclear.filter(matching(unclear, ","))
    mark = "," if len(commas) and grid.options.separator not in (",", None) else "."
    if len(commas) or (len(unclear) and grid.options.separator not in (",", None)):
        example = (commas if len(commas) else unclear)[:1]
        value = read_numbers(example, mark).values[0]
        grid.doubt(
            f"Numbers such as {quote(example[0].as_py().strip())} can be read in two ways. That one was "
            f"read as {value:g}; if this is wrong, set the decimal mark to a {_MARKS[OTHER_MARK[mark]]}."
        )
    return mark


def read_column(name: str, cells: pa.ChunkedArray, decimal: str, nodata: tuple[str, ...]) -> Column:
    numbers = read_numbers(cells, decimal, nodata)
    if _is_numeric(numbers, cells) and not _is_code(whole := _whole(numbers.values), numbers, cells):
        complete = whole and not np.isnan(numbers.values).any()
        values = numbers.values.astype(np.int64) if complete else numbers.values
        return Column(name, cells, values, np.union1d(numbers.nodata, numbers.words), numbers)
    text = stripped(cells)
    missing = among(text, MISSING) | among(pc.utf8_lower(text), map(str.lower, nodata))
    missing[numbers.nodata] |= matching(text.take(numbers.nodata), "[0-9]")  # -9999, but not `-` or `nd`
    filled = np.flatnonzero(missing & ~among(text, [""]))
    return Column(name, cells, pc.if_else(missing, None, text).to_pandas(), filled)


def _is_numeric(numbers: Numbers, cells: pa.ChunkedArray) -> bool:
    """Words among measurements are strays. Words among a few recurring codes are more categories."""
    strays = len(numbers.words)
    if not strays:
        return True
    values = numbers.values[~np.isnan(numbers.values)]
    words = pc.unique(stripped(cells.take(numbers.words))).to_pylist() if len(values) else []
    distinct = len(pd.unique(values))
    varied = distinct * 2 > len(values)
    if len(values) <= strays:
        return distinct > 20 and len(words) <= 3
    if distinct > 20 or (varied and not _whole(values)):
        return len(words) <= 3 or strays * 4 <= len(values)
    rare = strays * 50 <= len(values) or (varied and (strays == 1 or strays * 10 <= len(values)))
    return rare and (distinct > 10 or "none" not in map(str.lower, words))


def _whole(values: np.ndarray) -> bool:
    return not any((part > np.floor(part)).any() for part in (values[:100], values))


def _is_code(whole: bool, numbers: Numbers, cells: pa.ChunkedArray) -> bool:
    """Ids that a number would spoil: `007`, and those with more digits than a float holds."""
    if not whole:
        return False
    if (np.abs(numbers.values) >= _EXACT).any():
        return bool(matching(as_text(cells), r"^\s*-?[0-9]{16,}\s*$").any()) or not is_text(cells)
    return is_text(cells) and bool(matching(pc.unique(cells), r"^\s*0[0-9]+\s*$").any())


def shifted_rows(grid: Grid, columns: list[Column]) -> np.ndarray:
    """The rows that have lost a cell, which shows when their label stands one column too early."""
    shifted = np.array([], dtype=int)
    for before, column in pairwise(columns):
        if before.numbers and len(words := before.numbers.words) and not column.numbers:
            labels = pc.unique(stripped(column.cells)).to_pylist()
            moved = among(stripped(before.cells.take(words)), labels)
            shifted = np.union1d(shifted, words[moved & among(stripped(columns[-1].cells.take(words)), [""])])
    if len(shifted):
        grid.doubt(
            f"A cell is missing on {places(grid.unit, grid.lines[shifted])}, and the values after it have "
            "moved one column to the left. All the numbers there were taken as missing."
        )
    return shifted


def note_columns(grid: Grid, columns: list[Column], decimal: str) -> None:
    _note_nodata(grid, columns)
    numeric = [(column, column.numbers) for column in columns if column.numbers]
    for column, numbers in [pair for pair in numeric if len(pair[1].words)][:20]:
        grid.doubt(
            f"In the number column {quote(column.name)}, "
            f"{_cells(grid, column, numbers.words)} taken as missing."
        )
    if more := [column.name for column, numbers in numeric if len(numbers.words)][20:]:
        grid.doubt(f"Words were also taken as missing in the number columns {quoted(more)}.")
    other = _MARKS[OTHER_MARK[decimal]]
    if names := [column.name for column, numbers in numeric if len(numbers.other_mark)]:
        grid.doubt(f"Numbers in {quoted(names)} have a decimal {other}, unlike the others, and were read so.")
    if grouped := [(column, numbers.thousands[0]) for column, numbers in numeric if len(numbers.thousands)]:
        column, row = grouped[0]
        grid.notes.append(
            f"Thousands marks were read in {quoted(column.name for column, _ in grouped)}: "
            f"{quote(column.cells[int(row)].as_py().strip())} is {column.values[row]:g}."
        )
    if units := [f"{quote(column.name)} ({numbers.unit})" for column, numbers in numeric if numbers.unit]:
        grid.notes.append(f"The unit after the numbers was left off in {listing(units)}.")
    _note_suspects(grid, [(column.name, numbers.values) for column, numbers in numeric])


def _cells(grid: Grid, column: Column, rows: np.ndarray) -> str:
    texts = stripped(column.cells.take(rows[:SHOWN])).to_pylist()
    cells = [
        f"{quote(text)} on {grid.unit} {line}" for text, line in zip(texts, grid.lines[rows], strict=False)
    ]
    return f"{listing(cells, len(rows))} {'was' if len(rows) == 1 else 'were'}"


def _note_nodata(grid: Grid, columns: list[Column]) -> None:
    found = [(column, column.numbers.nodata if column.numbers else column.nodata) for column in columns]
    found = [(column, rows) for column, rows in found if len(rows)]
    if not found:
        return
    samples = (stripped(column.cells.take(rows[spread(len(rows), 200)])) for column, rows in found)
    spellings = dict.fromkeys(text for sample in samples for text in pc.unique(sample).to_pylist())
    total, first = sum(len(rows) for _, rows in found), min(rows[0] for _, rows in found)
    grid.notes.append(
        f"Took {quoted(spellings)} as missing: {count(total, 'cell')} in "
        f"{quoted(column.name for column, _ in found)}, first on {grid.unit} {grid.lines[first]}."
    )


def _note_suspects(grid: Grid, columns: list[tuple[str, np.ndarray]]) -> None:
    """Values such as 65535 are nodata in one product and real in another, so the user decides."""
    found: dict[float, list[str]] = {}
    for name, values in columns:
        for extreme in {np.fmin.reduce(values), np.fmax.reduce(values)} & _SUSPECTS:
            rest = values[(values != extreme) & ~np.isnan(values)]
            if len(rest) > 2 and np.abs(rest - extreme).min() > 2 * np.ptp(rest) > 0:
                found.setdefault(extreme, []).append(name)
    for value, names in found.items():
        grid.doubt(
            f"{value:g} lies far from the other values in {quoted(names)}. It was kept as a number; "
            "if it means 'no data', add it to the nodata values."
        )
