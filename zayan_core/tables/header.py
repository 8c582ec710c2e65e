"""Find the row of column names among titles, metadata and units."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

from zayan_core.errors import ZayanError
from zayan_core.tables.grid import Record
from zayan_core.tables.phrases import places, quote
from zayan_core.tables.spelling import is_number, is_word, name_words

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
    shape = _Shape([cells for _, cells in rows])
    index = [line for line, _ in rows].index(chosen) if chosen else shape.header()
    if chosen == 0 or index is None:
        start = shape.start() if index is None else index
        note = "The table has no header, so its columns were named column_1, column_2 and so on."
        return Header(0, [], rows[start][0], [*_skipped(rows[:start], unit), note])
    line = rows[index][0]
    names = _with_upper_row(dict(head)[line], dict(rows).get(line - 1, []))
    body = next((number for number, _ in head if number > line), line + 1)
    return Header(line, names, body, _skipped(rows[:index], unit))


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

    def __init__(self, rows: list[list[str]]) -> None:
        self.rows = rows
        later = rows[len(rows) // 2 :][-40:]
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
        return max(above, key=self._merit, default=None)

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
        """Wavelengths, years or 0, 1, 2: they pass for data, but run in order where data does not."""
        row = self.rows[index]
        if self._recurs(index) or any(self._is_full_header(other) for other in self.rows[:index]):
            return False
        if any(_USUAL_NAMES.intersection(name_words(cell)[-1:]) for cell in row):
            return True
        if any(map(is_word, self._in_number_columns(row))):
            return _in_order(row, 2) or all(cell.isdigit() for cell in row if is_number(cell))
        below = self.rows[index + 1 : index + 21]
        least = 3 if any(map(is_word, row)) or row[:2] == ["0", "1"] else 6
        return _in_order(row, least) and sum(_in_order(other, 2) for other in below) * 2 < len(below)

    def _is_full_header(self, row: list[str]) -> bool:
        return self._is_wide(row) and self._filled(row) >= len(self.used) - 1

    def _merit(self, index: int) -> tuple[bool, bool, int, int]:
        """Names are many and all different, unlike units or group titles. The lowest row wins a tie."""
        cells = [cell for cell in self.rows[index] if cell]
        units = sum(bool(_UNIT.fullmatch(cell)) for cell in cells) * 2 > len(cells)
        return not self._recurs(index), not units, len(set(cells)), index


def _is_remark(row: list[str]) -> bool:
    return row[0].endswith(":") or row[0].startswith("# ")


def _in_order(row: list[str], least: int) -> bool:
    plain = [cell.replace(",", ".") for cell in row if re.fullmatch(r"[0-9]+([.,][0-9]+)?", cell)]
    steps = [float(after) - float(before) for before, after in pairwise(plain)]
    if len(plain) < max(least, sum(map(is_number, row))):
        return False
    return min(steps) > 0 or (len(plain) >= 10 and max(steps) < 0)
