"""Give the user's rows back as they came, with new columns after them."""

import codecs
import io
from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from zayan_core.errors import ZayanError
from zayan_core.tables.grid import as_text, matching
from zayan_core.tables.numbers import parse_numbers
from zayan_core.tables.sheet_writer import write_sheet
from zayan_core.tables.spelling import name_key, number_pattern
from zayan_core.tables.table import Table

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet")
_FORMULA = r"^\s*[=+@-]|^[\t\r]"
_HARMLESS = "|".join(
    [
        number_pattern("."),
        number_pattern(","),
        r"^-*$|^[+-](?i:inf|infinity|nan)$|^[+-][0-9.,]+ ?[%°]?[a-zA-Z]{0,3}$",
    ]
)


def default_suffix(table: Table) -> str:
    """The suffix of the format that the table came in."""
    if table.format == "csv":
        return ".tsv" if table.options.separator == "\t" else ".csv"
    return ".xlsx" if table.format == "excel" else ".parquet"


def write_table(table: Table, extra: pd.DataFrame, suffix: str) -> bytes:
    """The rows at the positions `extra.index`, as typed, followed by the columns of `extra`."""
    suffix = suffix.lower()
    if suffix not in SUFFIXES:
        raise ZayanError(f"Tables are written as .csv, .tsv, .xlsx or .parquet, not as '{suffix}'.")
    if suffix == ".parquet":
        return _parquet(typed_table(table, extra))
    rows = extra.index.to_numpy(dtype=int)
    added = _free_names(table, [str(name) for name in extra.columns])
    new = [_to_arrow(values) for _, values in extra.items()]
    header = [*(table.header if table.options.header_row == 0 else table.header.values()), *added]
    if suffix == ".xlsx":
        return write_sheet(table, rows, header, new)
    return _delimited(table, rows, header, new, suffix)


def typed_table(table: Table, extra: pd.DataFrame) -> pa.Table:
    """What `write_table` writes, for formats that tell numbers from text."""
    rows = extra.index.to_numpy(dtype=int)
    names = [*table.cells, *_free_names(table, [str(name) for name in extra.columns])]
    columns = [_typed(table, name, rows) for name in table.cells]
    columns += [_to_arrow(values) for _, values in extra.items()]
    return pa.table(columns, names=names, metadata=table.metadata)


def frame_to_csv(frame: pd.DataFrame) -> bytes:
    """A CSV file that Excel opens with the right accents. The index is written if it holds names."""
    if any(frame.index.names) or frame.index.dtype.kind not in "iu":
        frame = frame.reset_index(allow_duplicates=True, names=[name or "" for name in frame.index.names])
    columns = [_to_arrow(values) for _, values in frame.items()]
    header = [str(name) for name in frame.columns]
    return b"".join(
        codecs.iterencode(_lines(header, columns, np.arange(len(frame)), [], ",", "."), "utf-8-sig")
    )


def _free_names(table: Table, names: list[str]) -> list[str]:
    """`prediction_2` if the user has a `prediction`. A GIS tells no upper case from lower."""
    taken = {name_key(name) for name in table.cells}
    free: list[str] = []
    for name in names:
        candidate, copy = name, 1
        while name_key(candidate) in taken or candidate in free or (copy > 1 and candidate in names):
            copy += 1
            candidate = f"{name}_{copy}"
        free.append(candidate)
    return free


def _to_arrow(values: pd.Series) -> pa.ChunkedArray:
    if values.dtype.kind in "iufb":
        return pa.chunked_array([pa.array(values, from_pandas=True)])
    texts = [None if gone else str(value) for value, gone in zip(values, values.isna(), strict=True)]
    return pa.chunked_array([texts], pa.string())


def _typed(table: Table, name: str, rows: np.ndarray) -> pa.ChunkedArray:
    """Numbers where that loses nothing; a column with a stray word stays text, and -9999 stays -9999."""
    cells = table.cells[name].take(rows)
    if table.format == "parquet" or not table.is_numeric(name):
        return cells
    values = table.frame[name].to_numpy()[rows]
    if table.nodata[name] or np.isnan(values).sum() > cells.null_count:
        values = values.astype(float)
        gaps = np.flatnonzero(np.isnan(values))
        typed = parse_numbers(cells.take(gaps), table.decimal)
        if len(typed.words):
            return cells
        values[gaps] = typed.values
    return pa.chunked_array([pa.array(values, from_pandas=True)])


def _parquet(table: pa.Table) -> bytes:
    buffer = io.BytesIO()
    pq.write_table(table, buffer)
    return buffer.getvalue()


def _delimited(
    table: Table, rows: np.ndarray, header: list[str], new: list[pa.ChunkedArray], suffix: str
) -> bytes:
    usual = ";" if table.decimal == "," else ","
    separator = "\t" if suffix == ".tsv" else table.options.separator or usual

    def encode(encoding: str) -> bytes:
        lines = _lines(header, list(table.cells.values()), rows, new, separator, table.decimal)
        return b"".join(codecs.iterencode(lines, encoding))

    try:
        return encode(table.options.encoding or "utf-8-sig")
    except UnicodeEncodeError:  # a class name from another script
        return encode("utf-8-sig")


def _lines(
    header: list[str],
    columns: Sequence[pa.ChunkedArray],
    rows: np.ndarray,
    new: Sequence[pa.ChunkedArray],
    separator: str,
    decimal: str,
) -> Iterator[str]:
    """The file in pieces, so that a large table is never held twice over as text."""
    yield _join(
        [_spell(pa.chunked_array([[name]], pa.string()), separator, decimal) for name in header], separator
    )
    step = max(1, 4_000_000 // max(len(header), 1))
    for start in range(0, len(rows), step):
        part = rows[start : start + step]
        first = int(part.min())
        cells = [column[first : int(part.max()) + 1].take(part - first) for column in columns]
        cells += [column[start : start + step] for column in new]
        yield _join([_spell(column, separator, decimal) for column in cells], separator)


def _join(columns: list[pa.ChunkedArray], separator: str) -> str:
    lines = pc.binary_join_element_wise(*columns, separator).to_pylist() if columns else []
    return "".join((line or '""') + "\n" for line in lines)


def _spell(column: pa.ChunkedArray, separator: str, decimal: str) -> pa.ChunkedArray:
    text = as_text(column)
    if pa.types.is_floating(column.type) and decimal == ",":
        text = pc.replace_substring(text, ".", ",")
    if decimal == "." and separator in ",;\t|" and _all_numbers(column):
        return text
    text = _defuse(text)
    special = matching(text, f'["\\r\\n\\x{ord(separator):02x}]') | (
        (separator == " ") & matching(text, "^$")
    )
    if not special.any():
        return text
    return pc.if_else(
        special, pc.binary_join_element_wise('"', pc.replace_substring(text, '"', '""'), '"', ""), text
    )


def _all_numbers(column: pa.ChunkedArray) -> bool:
    """A quick way past the checks for quotes and formulas."""
    try:
        column[:50].cast(pa.float64())
        column.cast(pa.float64())
    except (pa.ArrowInvalid, pa.ArrowNotImplementedError):
        return False
    return True


def _defuse(text: pa.ChunkedArray) -> pa.ChunkedArray:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    risky = matching(text, _FORMULA)
    risky[risky] = ~matching(pc.utf8_trim_whitespace(text.filter(risky)), _HARMLESS)
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text) if risky.any() else text
