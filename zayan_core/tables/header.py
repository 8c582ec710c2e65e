"""Find the row of column names among titles, metadata and units."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from zayan_core.errors import ZayanError
from zayan_core.tables.grid import Record
from zayan_core.tables.phrases import places, quote
from zayan_core.tables.spelling import is_number, is_word, name_key

HEAD_ROWS = 300  # how far down a header is looked for
_USUAL_NAMES = {"class", "classes", "label", "target", "id", "name", "type", "species", "sample"}
_UNIT = re.compile(r"[(\[].*[)\]]|[-%]|°.?|deg\w*|[kcmnµ]?m[²³23]?|ha|dn|db|units?|\w{1,3}/\w{1,3}", re.I)


@dataclass(frozen=True)
class Header:
    """`line` is 0 if there are no names. The table's rows start on the line `body`."""

    line: int
    names: list[str]
    body: int
    notes: list[str]


def find_header(head: list[Record], chosen: int | None, name: str, unit: str) -> Header:
    """The header among a file's first rows, or the one on the line that the user has `chosen`."""
    rows = [(line, [cell.strip() for cell in cells]) for line, cells in head if "".join(cells).strip()]
    if not rows:
        raise ZayanError(f"{name} is empty.")
    if chosen and chosen not in dict(rows):
        raise ZayanError(f"{name} has no column names on {unit} {chosen}; choose another header row.")
    shape = _Shape(rows)
    index = [line for line, _ in rows].index(chosen) if chosen else shape.header()
    if chosen == 0 or index is None:
        start = shape.start() if index is None else index
        note = "The table has no header, so its columns were named column_1, column_2 and so on."
        return Header(0, [], rows[start][0], [*_skipped(rows[:start], unit), note])
    line = rows[index][0]
    names = _with_upper_row(dict(head)[line], dict(rows).get(line - 1, []))
    body = next((number for number, _ in head if number > line), line + 1)
    notes = _skipped(rows[:index], unit)
    if not chosen and sum(map(is_number, rows[index][1])) * 2 > len(names) and not _has_usual_name(names):
        notes.append(f"The numbers on {unit} {line} were taken as names; if they are data, set header row 0.")
    return Header(line, names, body, notes)


def _skipped(rows: list[Record], unit: str) -> list[str]:
    if not rows:
        return []
    first = next(filter(None, rows[0][1]))
    return [f"Skipped {places(unit, (line for line, _ in rows))} above the table, starting {quote(first)}."]


def _with_upper_row(names: list[str], above: list[str]) -> list[str]:
    """In a header of two rows, a name that is merged over both is held by the upper one."""
    if len(above) != len(names) or sum(map(bool, above)) < 2 or above[0].endswith(":"):
        return names
    return [name if name.strip() else upper for name, upper in zip(names, above, strict=True)]


class _Shape:
    """What the later rows look like, against which the first ones are judged."""

    def __init__(self, rows: list[Record]) -> None:
        self.lines, self.rows = [line for line, _ in rows], [cells for _, cells in rows]
        later = self.rows[len(rows) // 2 :][-40:]
        filled = Counter(index for row in later for index, cell in enumerate(row) if cell)
        numbers = Counter(index for row in later for index, cell in enumerate(row) if is_number(cell))
        words = Counter(index for row in later for index, cell in enumerate(row) if is_word(cell))
        self.numeric = {index for index in numbers if numbers[index] >= words[index]}
        self.used = {index for index in filled if filled[index] * 4 >= len(later)} or set(filled)

    def header(self) -> int | None:
        start = self.start()
        if not self.numeric or self._names_are_numbers(start):
            return start
        above = [index for index in range(start) if self._is_wide(self.rows[index])]
        # Keep a row of names that is too narrow, so that the mismatch is reported and not skipped.
        if not above and start and self._filled(self.rows[start - 1]) > 1:
            return None if _is_remark(self.rows[start - 1]) else start - 1
        return max(above, key=lambda index: self._merit(index, above[-1]), default=None)

    def start(self) -> int:
        """The first row that is shaped like the data; past the end if none is."""
        wide = [index for index, row in enumerate(self.rows) if self._is_wide(row)] or [0]
        if not self.numeric:
            fullest = max(self._filled(self.rows[index]) for index in wide)
            return next(index for index in wide if self._filled(self.rows[index]) >= max(fullest - 1, 1))
        data = (index for index in wide if self._is_data(index) and not self._precedes_names(index))
        return next(data, wide[0])

    def _filled(self, row: list[str]) -> int:
        return sum(1 for cell in row if cell)

    def _is_wide(self, row: list[str]) -> bool:
        named = self._filled(row) + (not row[0] and len(row) > 1)  # an index column has no name
        return named * 2 > len(self.used) and not (_is_remark(row) and named <= 2)

    def _in_number_columns(self, row: list[str]) -> list[str]:
        return [cell for index, cell in enumerate(row) if index in self.numeric and cell]

    def _is_data(self, index: int) -> bool:
        cells = self._in_number_columns(self.rows[index])
        numbers, words = sum(map(is_number, cells)), sum(map(is_word, cells))
        return numbers > words or (numbers + words == 0 and index > 0 and self._recurs(index))

    def _precedes_names(self, index: int) -> bool:
        """Metadata such as `Year,2020` can pass for a row of a narrow table, but a header follows it."""
        mine = self._filled(self.rows[index])
        following = self.rows[index + 1 : index + 12] if mine < len(self.used) else []
        return any(self._filled(row) > mine and all(map(is_word, row)) for row in following)

    def _recurs(self, index: int) -> bool:
        """Whether any word of this row comes again below it, as labels do and names do not."""
        row, below = (
            self.rows[index],
            [other for other in self.rows[index + 1 :] if other != self.rows[index]],
        )
        words = [(column, cell) for column, cell in enumerate(row) if is_word(cell)]
        return any(other[column : column + 1] == [cell] for column, cell in words for other in below)

    def _names_are_numbers(self, index: int) -> bool:
        """Whether a row that passes for data holds names: wavelengths, years or 0, 1, 2."""
        row, below = self.rows[index], self.rows[index + 1 : index + 41]
        if self._recurs(index) or any(self._is_full_header(other) for other in self.rows[:index]):
            return False
        if _has_usual_name(row):
            return True
        if any(map(is_word, self._in_number_columns(row))):
            return _in_order(row, 2) or all(cell.isdigit() for cell in row if is_number(cell))
        if not below or not _in_order(row, 2):
            return False
        return _is_far_above(row, below) or _is_only_series(row, below) or _names_classes(row, below)

    def _is_full_header(self, row: list[str]) -> bool:
        return self._is_wide(row) and self._filled(row) >= len(self.used) - 1

    def _merit(self, index: int, lowest: int) -> tuple[int, ...]:
        """Names are many, different and mostly words, unlike units, metadata or a row with a stray word."""
        cells = [cell for cell in self.rows[index] if cell]
        units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells) * 2 > len(cells)
        set_apart = self.lines[lowest] - self.lines[index] > lowest - index  # by a blank line
        names = {cell for cell in cells if not re.match(r"[<>~]?[-+ .]*[0-9.,]+$", cell)}
        covered = len(self._in_number_columns(self.rows[index]))
        usual = _has_usual_name(cells)
        return not self._recurs(index), not units, not set_apart, len(names), covered, usual, index


def _is_remark(row: list[str]) -> bool:
    return row[0].endswith(":") or row[0].startswith("# ")


def _has_usual_name(row: list[str]) -> bool:
    return any(name_key(cell) in _USUAL_NAMES for cell in row)


def _values(row: list[str]) -> list[float]:
    return [float(cell.replace(",", ".")) for cell in row if re.fullmatch(r"-?[0-9]*[.,]?[0-9]+", cell)]


def _steps(row: list[str]) -> list[float]:
    return [round(after - before, 6) for before, after in pairwise(_values(row))]


def _in_order(row: list[str], least: int) -> bool:
    steps = _steps(row)
    if len(steps) + 1 < max(least, sum(map(is_number, row))) or min(_values(row)) < 0:
        return False
    return min(steps) > 0 or (len(steps) >= 10 and max(steps) < 0)


def _is_far_above(row: list[str], below: list[list[str]]) -> bool:
    """Wavelengths over reflectances."""
    largest = max((abs(value) for other in below for value in _values(other)), default=0)
    return min(_values(row)) > max(5 * largest, 100)


def _is_only_series(row: list[str], below: list[list[str]]) -> bool:
    """Equal steps, or a long run in order, where hardly any later row has the like."""
    even = len(set(_steps(row))) == 1 and (len(_steps(row)) > 2 or _values(row) == [0, 1, 2])
    if even:
        return sum(len(set(_steps(other))) == 1 for other in below) * 2 < len(below)
    return len(_steps(row)) >= 30 and not any(_in_order(other, 2) for other in below)


def _names_classes(row: list[str], below: list[list[str]]) -> bool:
    """A word over a column of a few other words that keep recurring, beside whole numbers in order."""
    columns = [index for index, cell in enumerate(row) if is_word(cell)]
    few = any(
        len({tuple(other[index : index + 1]) for other in below}) * 4 <= len(below) for index in columns
    )
    return few and _in_order(row, 3) and all(value.is_integer() for value in _values(row))
