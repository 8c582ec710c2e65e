"""The one reader behind uploads, prediction, the labelling sheet, the command line and `read_table`."""

import warnings
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from zayan_core.errors import ZayanError
from zayan_core.tables.body import tidy_body
from zayan_core.tables.columns import Column, choose_decimal, note_columns, read_column, shifted_rows
from zayan_core.tables.delimited import read_delimited
from zayan_core.tables.grid import Grid
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.parquet import read_parquet
from zayan_core.tables.phrases import quote, quoted
from zayan_core.tables.source import not_a_table, open_source
from zayan_core.tables.spelling import tidy
from zayan_core.tables.table import Table
from zayan_core.tables.workbook import read_workbook

__all__ = ["Table", "load_table", "read_table"]

_READERS = {"csv": read_delimited, "excel": read_workbook, "parquet": read_parquet}
_DETECT = ReadOptions()


def read_table(path: Path | str, **options: Any) -> pd.DataFrame:
    """Read a CSV, TSV, Excel or Parquet file, zipped or not, as the app reads it.

    Numbers come back as numbers, with NaN for missing and nodata cells. Text stays text: the id `007`
    keeps its zeros and the label `None` is a label. Anything that may have been misread raises a
    `UserWarning`. The options are the fields of `ReadOptions`:

        read_table("samples.csv")
        read_table("survey.xlsx", sheet="2024", header_row=3, nodata=["0"])
    """
    table = load_table(path, ReadOptions(**options))
    for doubt in table.doubts:
        warnings.warn(f"{table.name}: {doubt}", stacklevel=2)
    return table.frame.copy()


def load_table(
    source: Path | str | bytes, options: ReadOptions = _DETECT, *, name: str | None = None
) -> Table:
    """Read a path or a file's bytes. The format is told from the content; `name` is for messages."""
    name = name or ("The file" if isinstance(source, bytes) else Path(source).name)
    try:
        return _load(source, options, name)
    except MemoryError as error:
        raise ZayanError(
            f"{name} does not fit in this computer's memory; use a sample of its rows."
        ) from error
    finally:
        pa.default_memory_pool().release_unused()


def _load(source: Path | str | bytes, options: ReadOptions, name: str) -> Table:
    grid, kind = _read_grid(source, options, name)
    if kind != "parquet":
        tidy_body(grid, name)
    if not len(grid) or not grid.columns:
        raise ZayanError(f"{name} has no rows of data, only a header or a title.")
    table = _understand(grid, name, kind)
    if kind == "csv" and _is_prose(table):
        raise not_a_table(name, "plain text")
    return table


def _is_prose(table: Table) -> bool:
    words = sum(len(name.split()) for name in table.header.values())
    return words >= 3 * len(table.header) and not any(map(table.is_numeric, table.cells))


def _read_grid(source: Path | str | bytes, options: ReadOptions, name: str) -> tuple[Grid, str]:
    """A function of its own, so that the file's bytes are freed before its numbers are read."""
    opened = open_source(source, name, options.sheet)
    if opened.member is None:
        return _READERS[opened.format](opened.data, options, name), opened.format
    grid = _READERS[opened.format](opened.data, replace(options, sheet=None), name)
    grid.options, grid.sheets = replace(grid.options, sheet=opened.member), opened.members
    if others := [member for member in opened.members if member != opened.member]:
        grid.doubt(f"Read {quote(opened.member)}; the archive also holds {quoted(others)}.")
    return grid, opened.format


def _understand(grid: Grid, name: str, kind: str) -> Table:
    names, repeated = _name_columns(grid)
    decimal, nodata = choose_decimal(grid), grid.options.nodata
    with ThreadPoolExecutor(min(pa.cpu_count(), 4)) as pool:
        columns = list(pool.map(partial(read_column, decimal=decimal, nodata=nodata), names, grid.columns))
    frame = _to_frame(columns, shifted_rows(grid, columns))
    note_columns(grid, columns, decimal)
    return Table(
        name=name,
        frame=frame,
        format=kind,
        options=replace(grid.options, decimal=decimal),
        sheets=grid.sheets,
        notes=grid.notes,
        doubts=grid.doubts,
        nodata={column.name: len(column.nodata) for column in columns},
        lines=grid.lines,
        cells=dict(zip(names, grid.columns, strict=True)),
        header=dict(zip(names, grid.header, strict=True)),
        repeated=repeated,
        metadata=grid.metadata,
    )


def _to_frame(columns: list[Column], shifted: np.ndarray) -> pd.DataFrame:
    values = {column.name: column.values for column in columns}
    if len(shifted):
        lost = np.isin(np.arange(len(columns[0].values)), shifted)
        values |= {column.name: np.where(lost, np.nan, column.values) for column in columns if column.numbers}
    return pd.DataFrame(values, copy=False)


def _name_columns(grid: Grid) -> tuple[list[str], dict[str, list[str]]]:
    """A different name for every column, and the names that had to be changed for that."""
    if grid.options.header_row == 0:
        return [f"column_{index + 1}" for index in range(len(grid.header))], {}
    typed = [tidy(name) or f"Unnamed: {index}" for index, name in enumerate(grid.header)]
    names: dict[str, None] = {}
    repeated: dict[str, list[str]] = {}
    for name in typed:
        unique, copy = name, len(repeated.get(name, [])) + 1
        while unique in names or (unique != name and unique in typed):
            copy += 1
            unique = f"{name} ({copy})"
        names[unique] = None
        if unique != name:
            repeated.setdefault(name, []).append(unique)
    if repeated:
        later = [name for copies in repeated.values() for name in copies]
        grid.doubt(f"The header repeats {quoted(repeated)}; the later columns were named {quoted(later)}.")
    return list(names), repeated
