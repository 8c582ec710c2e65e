"""The largest tables that are taken, and the refusals that name each limit."""

from zayan_core.errors import ZayanError

MAX_BYTES = 2**30
MAX_ROWS = 20_000_000
MAX_COLUMNS = 5_000
MAX_CLASSES = 200
CELL_BYTES = 8  # what a cell of a workbook or a Parquet file counts for once unpacked
TEXT_CELL_BYTES = 4  # the least that one of a text file counts for, even where a short row leaves it out


def check_size(size: int, name: str) -> None:
    if size > MAX_BYTES:
        raise too_large(name)


def too_large(name: str) -> ZayanError:
    return ZayanError(f"{name} is larger than the limit of 1 GB unpacked; use a sample of its rows.")


def check_rows(rows: int, name: str) -> None:
    if rows > MAX_ROWS:
        raise ZayanError(f"{name} has {rows:,} rows, more than the limit of {MAX_ROWS:,}; use a sample.")


def check_width(columns: int, name: str) -> None:
    if columns > MAX_COLUMNS:
        raise ZayanError(f"{name} has {columns:,} columns, more than the limit of {MAX_COLUMNS:,}.")
