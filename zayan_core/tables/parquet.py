"""Parquet files, whose columns come with names and types."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

from zayan_core.errors import ZayanError
from zayan_core.tables import limits
from zayan_core.tables.grid import Grid
from zayan_core.tables.options import ReadOptions


def read_parquet(data: bytes, options: ReadOptions, name: str) -> Grid:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        _check_limits(file.metadata, name)
        table = _read_within_limit(file, name)
    except (pa.ArrowException, OSError, UnicodeDecodeError) as error:
        raise ZayanError(f"{name} is a damaged Parquet file; save or download it again.") from error
    rows, width = table.shape
    return Grid(
        header=table.column_names,
        columns=[_plain(column) for column in table.columns],
        lines=np.arange(1, rows + 1),
        widths=np.full(rows, width),
        options=ReadOptions(decimal=options.decimal, nodata=options.nodata),
        unit="row",
        metadata={key: value for key, value in (table.schema.metadata or {}).items() if key == b"geo"},
    )


def _check_limits(metadata: pq.FileMetaData, name: str) -> None:
    limits.check_width(metadata.num_columns, name)
    limits.check_size(metadata.num_rows * metadata.num_columns * limits.CELL_BYTES, name)
    groups = (metadata.row_group(index) for index in range(metadata.num_row_groups))
    limits.check_size(sum(group.total_byte_size for group in groups), name)


def _read_within_limit(file: pq.ParquetFile, name: str) -> pa.Table:
    """Repeated text is stored once, so its unpacked size shows only as it is read."""
    batches, size = [], 0
    for batch in file.iter_batches(batch_size=8192):
        size += batch.nbytes
        limits.check_size(size, name)
        batches.append(batch)
    return pa.Table.from_batches(batches, file.schema_arrow)


def _plain(column: pa.ChunkedArray) -> pa.ChunkedArray:
    """One type for all the ways in which Arrow holds text."""
    if pa.types.is_dictionary(column.type):
        column = column.cast(column.type.value_type)
    text = column.type in (pa.large_string(), pa.string_view(), pa.null())
    return column.cast(pa.string()) if text else column
