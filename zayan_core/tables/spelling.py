"""How people spell numbers, missing values and names, one cell at a time."""

import re
import unicodedata

import numpy as np

# Missing in any column. The match is exact, because `Na`, `Nan` and `None` can be real classes.
MISSING = frozenset(
    {"", "NA", "na", "N/A", "n/a", "<NA>", "NaN", "nan", "NAN", "NULL", "null", "<Null>", "?"}
    | {"#N/A", "#n/a", "#NV", "#N/D", "#DIV/0!", "#VALUE!", "#NUM!", "#REF!", "#NAME?", "#NULL!"}
)
# Missing among numbers only, in any letter case.
NOT_A_NUMBER = frozenset(
    {text.lower() for text in MISSING}
    | {"-", "--", "---", "–", "—", ".", "..", "n.d.", "n.d", "nd", "n.a.", "nodata", "no data", "missing"}
    | {"inf", "-inf", "+inf", "infinity", "-infinity", "-nan", "1.#inf", "-1.#inf", "1.#qnan", "-1.#ind"}
)
NODATA_NUMBERS = (-999.0, -999.9, -9999.0, -9999.9, -99999.0, -999999.0, -32768.0, -2147483648.0)
NODATA_BEYOND = 1e30  # the float32 and float64 extremes and NetCDF's fill value, however rounded


def number_pattern(decimal: str) -> str:
    """A number with this decimal mark and, perhaps, thousands marks. Valid in both `re` and Arrow."""
    point, other = (r"\.", ",") if decimal == "." else (",", r"\.")
    whole = rf"(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{other} '’][0-9]{{3}})+)"
    return rf"^[+-]?(?:{whole}(?:{point}[0-9]*)?|{point}[0-9]+)(?:[eE][+-]?[0-9]+)?$"


_NUMBER = re.compile(f"{number_pattern('.')}|{number_pattern(',')}")
_DECIMAL = re.compile(r"([+-]?[0-9]+)([.,])([0-9]+)")
_DEFUSED = re.compile(r"^'(?=[=+@-])")  # what `write.py` puts before text that starts like a formula
_TOKEN = re.compile(r"[A-Z]+(?![a-zß-ÿ])|[A-Z]?[^\W\dA-Z_]+|\d+")


def tidy(text: str) -> str:
    """The text without stray spaces, and with accents in one Unicode form."""
    return " ".join(unicodedata.normalize("NFC", text).split())


def is_number(text: str) -> bool:
    return bool(_NUMBER.match(unicodedata.normalize("NFKC", text).replace("−", "-")))


def is_word(text: str) -> bool:
    """Whether a stripped cell is neither a number nor a way to write that one is missing."""
    return text.lower() not in NOT_A_NUMBER and not is_number(text)


def is_nodata(values: np.ndarray) -> np.ndarray:
    """Which numbers are the usual nodata values. No rule here looks at other rows, so a row reads
    the same alone as in its table."""
    found = np.abs(values) >= NODATA_BEYOND
    low = np.flatnonzero(values <= max(NODATA_NUMBERS))
    found[low] |= np.isin(values[low].round(3), NODATA_NUMBERS)
    return found


def is_missing(text: str) -> bool:
    """Whether a label or a category is blank, or spelled as a missing value."""
    code = plain_code(text)
    if code.startswith("-") and re.fullmatch(r"-[0-9]+(\.[0-9]+)?([eE]\+?[0-9]+)?", code):
        return bool(is_nodata(np.array([float(code)]))[0])
    return code in MISSING


def plain_code(text: str, decimal: str = ".") -> str:
    """A class or category without its formatting: `10.0` is `10`, but `1.10` and `007` stay."""
    text = _DEFUSED.sub("", tidy(text))
    match = _DECIMAL.fullmatch(text)
    if not match:
        return text
    whole, mark, fraction = match.groups()
    if mark != decimal and len(fraction) == 3 and whole.lstrip("+-")[0] != "0":
        return whole + fraction
    return f"{whole}.{fraction}" if fraction.strip("0") else whole


def code_key(text: str, decimal: str = ".") -> str:
    """What all the spellings of one class or category have in common."""
    return unicodedata.normalize("NFKC", plain_code(text, decimal)).casefold()


def name_key(name: str) -> str:
    """What all the spellings of one column name have in common."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", _DEFUSED.sub("", name))).casefold()


def name_words(name: str) -> list[str]:
    """`PolygonID_2` is `polygon`, `id`, `2`."""
    return [word.lower() for word in _TOKEN.findall(name)]
