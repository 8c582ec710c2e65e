"""Take out what lies under the header and is not data, and say so."""

import re
from collections import Counter

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from zayan_core.errors import ZayanError
from zayan_core.tables.grid import Grid, among, spread, stripped
from zayan_core.tables.phrases import count, places, quote
from zayan_core.tables.spelling import is_number, is_word

_TOTAL = re.compile(r"((grand|sub) ?)?totals?|sum|summe|gesamt|somme|suma|mean|average", re.I)
_AROUND_NAMES = '\ufeff" \t'  # each of several joined files brings its own byte-order mark


def tidy_body(grid: Grid, name: str) -> None:
    blank, single = _sparse_rows(grid)
    repeats = _repeated_headers(grid, name)
    titles = _titles(grid, single, set(repeats), set(blank))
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


def _repeated_headers(grid: Grid, file: str) -> np.ndarray:
    """The rows that hold the column names again, as in files that were joined end to end."""
    names = {
        index: name.strip(_AROUND_NAMES).lower() for index, name in enumerate(grid.header) if name.strip()
    }
    words = set(filter(is_word, names.values()))
    rows = np.arange(len(grid) if words or len(names) > 5 else 0)
    for index in names:
        if len(rows):
            cells = pc.utf8_lower(pc.utf8_trim(stripped(grid.columns[index].take(rows)), _AROUND_NAMES))
            # Under names such as 0, 1, 2, data is made of the names too, so only the same order counts.
            rows = rows[among(cells, words if names[index] in words else [names[index]])]
    found = {
        row: [grid.cell(row, index).strip(_AROUND_NAMES).lower() for index in names] for row in rows.tolist()
    }
    for row, cells in found.items():
        if cells != list(names.values()) and sorted(cells) == sorted(names.values()):
            raise ZayanError(
                f"{file}, {grid.unit} {grid.lines[row]}, repeats the header with its columns in another "
                "order; put all parts of the table in one order."
            )
    return np.array([row for row, cells in found.items() if cells == list(names.values())], dtype=int)


def _holds_numbers(column: pa.ChunkedArray) -> bool:
    cells = stripped(column.take(spread(len(column), 25))).to_pylist()
    return sum(map(is_number, cells)) > sum(map(is_word, cells))


def _titles(grid: Grid, single: np.ndarray, repeats: set[int], blank: set[int]) -> list[int]:
    """Of the rows with one cell, the titles and footnotes; the others are samples with only a label or id."""
    if len(grid.columns) < 2 or not len(single):
        return []
    first = next((index for index, name in enumerate(grid.header) if name.strip()), 0)
    column = stripped(grid.columns[first])
    uses, in_numbers = Counter(column.to_pylist()), len(grid.columns) > 2 and _holds_numbers(column)

    def is_title(row: int, text: str) -> bool:
        if row + 1 in repeats or (row + 1 in blank and row + 2 in repeats) or text.startswith("# "):
            return True
        bare, phrase = grid.widths[row] == 1, " " in text
        if in_numbers or not any(map(str.isalnum, text)):
            return bool(bare or phrase)
        footnote = row - 1 in blank and row >= len(grid) - 5
        return bool(phrase and uses[text] == 1 and (bare or footnote or ": " in text))

    texts = zip(single, column.take(single).to_pylist(), strict=True)
    return [row for row, text in texts if is_word(text) and is_title(row, text)]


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


def _is_alone(grid: Grid, row: int) -> bool:
    """Whether the row's words are found in no other row, as a label would be."""
    cells = zip(grid.columns, grid.row(row), strict=True)
    return all(among(stripped(column), [cell]).sum() == 1 for column, cell in cells if is_word(cell))


def _drop_units(grid: Grid) -> None:
    first = grid.row(0) if len(grid) > 2 and grid.options.header_row else []
    if not first or any(is_number(cell.lstrip("<>~ ")) for cell in first):
        return
    cells = zip(first, grid.columns, strict=True)
    worded = any(is_word(cell) and _holds_numbers(column[1:]) for cell, column in cells)
    if (worded and _is_alone(grid, 0)) or set(first) - {""} == {"-"}:
        _note(grid, [0], "units or a second header")
        grid.drop_rows([0])


def _drop_totals(grid: Grid) -> None:
    while len(grid) > 2:
        last = len(grid) - 1
        cells = list(filter(None, grid.row(last)))
        # A label can be `average` too, but then it does not open the row, or other rows have it.
        total = _TOTAL.fullmatch(cells[0].rstrip(":")) and not any(map(is_word, cells[1:]))
        if not total or not _is_alone(grid, last):
            return
        grid.doubt(f"Skipped {grid.unit} {grid.lines[last]}: a summary of the others ({quote(cells[0])}).")
        grid.drop_rows([last])


def _note_short_rows(grid: Grid) -> None:
    if len(lines := grid.lines[grid.widths < len(grid.columns)]):
        grid.doubt(
            f"There are fewer than {len(grid.columns)} cells on {places(grid.unit, lines)}. The last "
            "columns were left blank there; check that no value has moved into the wrong column."
        )
