"""Read a column of text as numbers, whichever marks it uses."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from zayan_core.tables.grid import among, as_text, is_text, matching, stripped
from zayan_core.tables.spelling import MISSING, NOT_A_NUMBER, is_nodata, is_number, number_pattern

OTHER_MARK = {".": ",", ",": "."}
EITHER_WAY = r"^\s*[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}\s*$"  # 1.234 and 1,234
_UNIT = r"^(?P<number>.*[0-9])(?P<unit> ?(?:%|°[CF]?)| (?:[kcmn]?m[23]?|ha|k?g|dB|K|hPa|m/s|ppm))$"
_NONE = np.array([], dtype=int)


@dataclass(frozen=True, eq=False)
class Numbers:
    """A column's values, NaN wherever there is none, and the positions of the cells that need a word.

    Attributes:
        nodata: Cells that spell "missing", or hold a nodata value.
        words: Cells that hold any other text.
        other_mark: Numbers written with the decimal mark that the rest of the file does not use.
        thousands: Numbers such as 1,234 whose one mark was taken for a thousands mark.
        unit: What followed every number, such as "%".
    """

    values: np.ndarray
    nodata: np.ndarray
    words: np.ndarray
    other_mark: np.ndarray
    thousands: np.ndarray
    unit: str = ""


def find_decimal(cells: pa.ChunkedArray) -> str | None:
    """The decimal mark of most of the cells that can be read in only one way."""
    text = _normalised(stripped(cells))
    point, comma = matching(text, number_pattern(".")), matching(text, number_pattern(","))
    points, commas = (point & ~comma).sum(), (comma & ~point).sum()
    return None if points == commas == 0 else "." if points >= commas else ","


def parse_numbers(cells: pa.ChunkedArray, decimal: str) -> Numbers:
    """The numbers as typed: -9999 is still -9999."""
    return _read_plain(cells, decimal) or _read_untidy(cells, decimal)


def read_numbers(cells: pa.ChunkedArray, decimal: str, nodata: Sequence[str] = ()) -> Numbers:
    """The numbers, without the usual nodata values and those given."""
    numbers = parse_numbers(cells, decimal)
    flagged = is_nodata(numbers.values)
    if nodata:
        flagged |= np.isin(numbers.values, _nodata_numbers(nodata, decimal))
        if len(numbers.words):
            flagged |= among(pc.utf8_lower(stripped(cells)), map(str.lower, nodata))
    if not flagged.any():
        return numbers
    return replace(
        numbers,
        values=np.where(flagged, np.nan, numbers.values),
        nodata=np.union1d(numbers.nodata, np.flatnonzero(flagged)),
        words=numbers.words[~flagged[numbers.words]],
    )


def _nodata_numbers(nodata: Sequence[str], decimal: str) -> np.ndarray:
    texts = pa.chunked_array([[text for text in nodata if is_number(text)]], pa.string())
    return _read_untidy(texts, decimal).values


def _read_plain(cells: pa.ChunkedArray, decimal: str) -> Numbers | None:
    """The fast way, for a column of bare numbers and the common spellings of missing."""
    if not is_text(cells):
        typed = pa.types.is_integer(cells.type) or pa.types.is_floating(cells.type)
        if not typed:
            return _read_untidy(as_text(cells), ".")
        return Numbers(np.asarray(cells.cast(pa.float64(), safe=False)), _NONE, _NONE, _NONE, _NONE)
    # A cast is slow to fail, so each attempt is first made on a few cells.
    for attempt in (_cast, _cast_around_missing):
        if attempt(cells[:200], decimal) is not None and (values := attempt(cells, decimal)) is not None:
            gaps = np.flatnonzero(np.isnan(values))
            spelled = (
                gaps[~among(stripped(cells.take(gaps)), [""])] if len(gaps) > cells.null_count else _NONE
            )
            return Numbers(values, spelled, _NONE, _NONE, _NONE)
    return None


def _cast(cells: pa.ChunkedArray, decimal: str) -> np.ndarray | None:
    if decimal == ",":
        if pc.any(pc.match_substring(cells, ".")).as_py():
            return None
        cells = pc.replace_substring(cells, ",", ".")
    try:
        return np.asarray(cells.cast(pa.float64()))
    except pa.ArrowInvalid:
        return None


def _cast_around_missing(cells: pa.ChunkedArray, decimal: str) -> np.ndarray | None:
    text = pc.ascii_trim_whitespace(cells)
    return _cast(pc.if_else(pc.is_in(text, pa.array(MISSING)), None, text), decimal)


def _normalised(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """No-break spaces, full-width digits and the typographic minus as their plain forms."""
    if pc.all(pc.string_is_ascii(text)).as_py():
        return text
    return pc.replace_substring(pc.utf8_normalize(text, "NFKC"), "−", "-")


def _read_untidy(cells: pa.ChunkedArray, decimal: str) -> Numbers:
    text = _normalised(stripped(cells))
    blank, missing = among(text, [""]), among(pc.utf8_lower(text), NOT_A_NUMBER)
    text, unit = _without_unit(text, missing)
    fits = {mark: matching(text, number_pattern(mark)) for mark in OTHER_MARK}
    other = OTHER_MARK[decimal]
    only_other = fits[other] & ~fits[decimal]
    # A cell that can be read either way follows its own column first, and the file second.
    mark = other if only_other.sum() > (fits[decimal] & ~fits[other]).sum() else decimal
    values = np.full(len(text), np.nan)
    for each in (OTHER_MARK[mark], mark):
        values[fits[each]] = _convert(text.filter(fits[each]), each)
    thousands = matching(text, EITHER_WAY) & np.asarray(pc.match_substring(text, OTHER_MARK[mark]))
    found = (missing & ~blank, np.isnan(values) & ~missing, only_other, thousands)
    nodata, words, other_mark, grouped = map(np.flatnonzero, found)
    return Numbers(values, nodata, words, other_mark, grouped, unit)


def _convert(text: pa.ChunkedArray, decimal: str) -> np.ndarray:
    bare = pc.replace_substring_regex(text, f"[{OTHER_MARK[decimal]} '’+]", "")
    return np.asarray(pc.replace_substring(bare, ",", ".").cast(pa.float64()))


def _without_unit(text: pa.ChunkedArray, missing: np.ndarray) -> tuple[pa.ChunkedArray, str]:
    """`45%` is 45, provided that every number in the column has the same unit."""
    filled = text.filter(~missing)
    if not len(filled) or not matching(filled[:1], _UNIT).all() or not matching(filled, _UNIT).all():
        return text, ""
    units = pc.unique(pc.utf8_trim_whitespace(pc.replace_substring_regex(filled, _UNIT, r"\2")))
    return (
        (pc.replace_substring_regex(text, _UNIT, r"\1"), units[0].as_py()) if len(units) == 1 else (text, "")
    )
