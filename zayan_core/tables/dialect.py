"""The encoding and the separator of a text file."""

import codecs
import csv
import io
import re
from collections import Counter
from contextlib import suppress
from itertools import islice

import charset_normalizer

from zayan_core.errors import ZayanError
from zayan_core.tables.header import HEAD_ROWS
from zayan_core.tables.source import not_a_table
from zayan_core.tables.spelling import is_number

_CANDIDATES = "\t;|,"  # a comma is last, because it also turns up in numbers and in prose
_DECLARED = re.compile(r'"?sep=(.)"?[ ,;\t]*[\r\n]', re.I)
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19]")
_NOT_TABLES = {
    r'\s*(\[\s*)?\{\s*"': "JSON",
    r"\s*<(\?xml|!doctype|html|kml)": "a web page or XML",
}


def to_utf8(data: bytes, encoding: str | None, name: str) -> tuple[bytes, str]:
    """The text as UTF-8 without a byte-order mark, and the encoding that it came in."""
    plain = data.isascii()  # then its start says all, and a large file is spared being decoded
    encoding = encoding or _detect_encoding(data[: 2**16] if plain else data, name)
    try:
        known = codecs.lookup(encoding).name
        if known == "utf-8" and plain:
            return data, encoding
        return data.decode(encoding).removeprefix("\ufeff").encode(), encoding
    except LookupError as error:
        raise ZayanError(f"'{encoding}' is not an encoding; try utf-8, utf-16 or cp1252.") from error
    except UnicodeError as error:
        raise ZayanError(f"{name} is not {encoding} text; choose another encoding.") from error


def _detect_encoding(data: bytes, name: str) -> str:
    # A table is mostly digits and punctuation, which the default threshold can reject as noise. Its few
    # words are too few to rank by, but bytes are not valid UTF-8 by accident, so that reading goes first.
    matches = charset_normalizer.from_bytes(data, cp_isolation=["utf_8", "utf_16", "cp1252"], threshold=100)
    best = min(matches, key=lambda match: match.encoding != "utf_8", default=None)
    if best is None:
        raise ZayanError(f"{name} is not a table in UTF-8, UTF-16 or Western text; choose its encoding.")
    return "utf-8-sig" if best.encoding == "utf_8" and best.bom else codecs.lookup(best.encoding).name


def check_is_table(head: str, name: str) -> None:
    start = head[:4096]
    if start.count("\0") * 3 > len(start):
        raise ZayanError(f"{name} is not a table, or is UTF-16 text; if so, choose the encoding utf-16-le.")
    if len(_CONTROL.findall(start)) * 50 > len(start):
        raise not_a_table(name)
    for pattern, kind in _NOT_TABLES.items():
        if re.match(pattern, start, re.I):
            raise not_a_table(name, kind)


def find_separator(head: str) -> str:
    """The separator that cuts the first lines into rows of one width and into clean cells."""
    if declared := _DECLARED.match(head):
        return declared[1]
    first, *others = head.splitlines()[:HEAD_ROWS] or [""]
    if others and "," not in first and all(is_number(line.strip()) for line in others):
        return ";" if "," in "".join(others) else ","  # one column, perhaps with decimal commas
    scores = {separator: _score(head, separator) for separator in _CANDIDATES}
    best = max(scores, key=scores.__getitem__)
    if scores[best] < 0.9 and _is_spaced(head):
        return " "
    return best if scores[best] else ","


def is_padded(head: str, separator: str) -> bool:
    """Whether spaces come between a separator and an opening quote, where they are no part of the cell."""
    mark = re.escape(separator)
    return separator == " " or bool(re.search(rf'{mark} +"[^"{mark}\r\n]', head))


def _sample(head: str, separator: str) -> list[list[str]]:
    text = io.StringIO(head, newline="")
    rows: list[list[str]] = []
    with suppress(csv.Error):  # a wrong separator can leave a quote open to the end
        rows.extend(islice(csv.reader(text, delimiter=separator, skipinitialspace=True), HEAD_ROWS))
    return [row for row in rows if "".join(row).strip()]


def _score(head: str, separator: str) -> float:
    rows = _sample(head, separator)
    widths = Counter(len(row) for row in rows if len(row) > 1)
    if not widths or (widths.total() * 2 < len(rows) and len(rows[-1]) == 1):
        return 0.0
    width, regular = widths.most_common(1)[0]
    cells = [cell for row in [row for row in rows if len(row) == width][-20:] for cell in row]
    clean = sum(map(_is_clean, cells)) / len(cells)
    return (regular + widths.total()) / (2 * len(rows)) * (0.1 + 0.9 * clean)


def _is_clean(cell: str) -> bool:
    """Whether a cell is free of the signs that it is really several."""
    if re.search(r"[\t;|]|[0-9] +-?[0-9]+$", cell) and not is_number(cell.strip()):
        return False
    return "," not in cell or is_number(cell.strip()) or not re.search(r",\S|, [-0-9]", cell)


def _is_spaced(head: str) -> bool:
    """Columns of numbers lined up with spaces, as opposed to prose."""
    rows = [[cell for cell in row if cell] for row in _sample(head, " ")][-20:]
    numbers = sum(is_number(cell) for row in rows[1:] for cell in row)
    widths = {len(row) for row in rows[1:]}
    if len(widths) != 1 or re.search(r"[\t;|]", head):
        return False
    return min(widths) > 1 and numbers * 2 >= sum(map(len, rows[1:]))
