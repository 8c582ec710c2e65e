"""Take out what lies under the header and is not data, and say so."""

import re
from collections.abc import Callable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from zayan_core.tables.grid import Grid, among, spread, stripped
from zayan_core.tables.phrases import count, places, quote
from zayan_core.tables.spelling import is_number, is_word

_TOTAL = re.compile(r"((grand|sub) ?)?totals?|sum|summe|gesamt|somme|suma|mean|average", re.I)


def tidy_body(grid: Grid) -> None:
    blank, single = _sparse_rows(grid)
    repeats = _repeated_headers(grid)
    titles = [row for row in single if _is_title(grid, row, repeats, blank)]
    inner = blank[blank < len(grid) - len(blank) + np.arange(len(blank))]  # those at the end go unsaid
    _note(grid, inner, "blank")
    _note(grid, repeats, "the header again")
    _note(grid, titles, "a title or a remark")
    grid.drop_rows(np.concatenate([blank, repeats, titles]).astype(int))
    _drop_empty_columns(grid)
    _drop_units(grid)
    _drop_totals(grid)
    _note_short_rows(grid)


def _note(grid: Grid, rows: np.ndarray | list[int], what: str) -> None:
    if len(rows):
        first = "" if what == "blank" else f" ({quote(next(filter(None, grid.row(rows[0]))))})"
        grid.notes.append(f"Skipped {places(grid.unit, grid.lines[rows])}: {what}{first}.")


def _sparse_rows(grid: Grid) -> tuple[np.ndarray, np.ndarray]:
    """The rows with no cell filled, and those with one. Few are left to check after two columns."""
    rows, filled = np.arange(len(grid)), np.zeros(len(grid), dtype=int)
    for column in grid.columns:
        if not len(rows):
            break
        filled = filled + ~among(stripped(column.take(rows)), [""])
        rows, filled = rows[filled < 2], filled[filled < 2]
    return rows[filled == 0], rows[filled == 1]


def _repeated_headers(grid: Grid) -> np.ndarray:
    named = [
        (name.strip(), cells) for name, cells in zip(grid.header, grid.columns, strict=True) if name.strip()
    ]
    rows = np.arange(len(grid) if any(is_word(name) for name, _ in named) or len(named) > 5 else 0)
    for name, column in named:
        if not len(rows):
            break
        # Files that were joined end to end each bring their own byte-order mark.
        cells = pc.utf8_lower(pc.utf8_trim(stripped(column.take(rows)), '\ufeff"'))
        rows = rows[among(cells, [name.lower().strip('"')])]
    return rows


def _holds_numbers(column: pa.ChunkedArray) -> bool:
    cells = stripped(column.take(spread(len(column), 25))).to_pylist()
    return sum(map(is_number, cells)) > sum(map(is_word, cells))


def _is_title(grid: Grid, row: int, repeats: np.ndarray, blank: np.ndarray) -> bool:
    """Whether a row's one cell is a title or a footnote, and not a sample with only its label or id."""
    first = next((index for index, name in enumerate(grid.header) if name.strip()), 0)
    texts = [(column[int(row)].as_py() or "").strip() for column in grid.columns[: first + 1]]
    text = "".join(texts)
    if not is_word(text) or len(grid.columns) < 2:
        return False
    if row + 1 in repeats or (row + 1 in blank and row + 2 in repeats) or text.startswith(("# ", "\x1a")):
        return True
    if " " not in text and not _TOTAL.fullmatch(text):
        return False
    column = grid.columns[texts.index(text)]
    set_apart = grid.widths[row] == 1 or row - 1 in blank or ": " in text
    if len(grid.columns) > 2 and _holds_numbers(column):
        return True
    return bool(set_apart and among(stripped(column), [text]).sum() == 1)


def _drop_empty_columns(grid: Grid) -> None:
    """Trailing separators and the margins of a sheet leave columns with no name and no value."""
    keep = [
        index
        for index, (name, column) in enumerate(zip(grid.header, grid.columns, strict=True))
        if name.strip() or _has_values(column) or _is_inner(grid, index)
    ]
    if len(keep) < len(grid.columns):
        grid.notes.append(f"Left out {count(len(grid.columns) - len(keep), 'empty column')} with no name.")
        grid.widths = np.searchsorted(keep, grid.widths)
        grid.header, grid.columns = [grid.header[i] for i in keep], [grid.columns[i] for i in keep]


def _has_values(column: pa.ChunkedArray) -> bool:
    return not all(among(stripped(part), [""]).all() for part in (column[:10], column))


def _is_inner(grid: Grid, index: int) -> bool:
    """Without a header, names go by position, so an empty column must keep its place."""
    return grid.options.header_row == 0 and any(map(_has_values, grid.columns[index + 1 :]))


def _is_alone(grid: Grid, row: int, test: Callable[[str], object]) -> bool:
    """Whether the row's cells that pass `test` are found in no other row, as a label would be."""
    cells = [(column, cell) for column, cell in zip(grid.columns, grid.row(row), strict=True) if test(cell)]
    return all(among(stripped(column), [cell]).sum() == 1 for column, cell in cells)


def _drop_units(grid: Grid) -> None:
    if len(grid) < 3 or not grid.options.header_row or any(map(is_number, set(grid.row(0)) - {"1"})):
        return
    cells = zip(grid.row(0), grid.columns, strict=True)
    under_numbers = [cell for cell, column in cells if _holds_numbers(column[1:])]
    if any(map(is_word, under_numbers)) and _is_alone(grid, 0, is_word):
        _note(grid, [0], "units or a second header")
        grid.drop_rows([0])


def _drop_totals(grid: Grid) -> None:
    while len(grid) > 2:
        last = len(grid) - 1
        words = [cell for cell in grid.row(last) if is_word(cell)]
        if (
            len(words) != 1
            or not _TOTAL.fullmatch(words[0].rstrip(":"))
            or not _is_alone(grid, last, is_word)
        ):
            return
        grid.doubt(f"Skipped {grid.unit} {grid.lines[last]}: a summary of the others ({quote(words[0])}).")
        grid.drop_rows([last])


def _note_short_rows(grid: Grid) -> None:
    if len(lines := grid.lines[grid.widths < len(grid.columns)]):
        grid.doubt(
            f"There are fewer than {len(grid.columns)} cells on {places(grid.unit, lines)}. The last "
            "columns were left blank there; check that no value has moved into the wrong column."
        )
