"""Writes a Parquet file's rows as an Arrow stream. `isolated.py` says why it is a process of its own."""

import sys

import pyarrow as pa
import pyarrow.parquet as pq

from zayan_core.tables import limits
from zayan_core.tables.isolated import serve


def write_rows(data: bytes, name: str) -> None:
    """Repeated text is stored once, so its unpacked size shows only as it is read."""
    file, size = pq.ParquetFile(pa.BufferReader(data)), 0
    _check_limits(file.metadata, name)
    fields = [field.with_type(_plain(field.type)) for field in file.schema_arrow]
    with pa.ipc.new_stream(sys.stdout.buffer, schema := pa.schema(fields, file.schema_arrow.metadata)) as out:
        for stored in file.iter_batches(batch_size=8192, use_threads=False):
            stored.validate(full=True)
            batch = pa.record_batch(
                [each.cast(to) for each, to in zip(stored, schema.types, strict=True)], schema=schema
            )
            size += batch.nbytes
            limits.check_size(size, name)
            out.write_batch(batch)


def _check_limits(metadata: pq.FileMetaData, name: str) -> None:
    limits.check_width(metadata.num_columns, name)
    limits.check_rows(metadata.num_rows, name)
    limits.check_size(metadata.num_rows * metadata.num_columns * limits.CELL_BYTES, name)
    groups = (metadata.row_group(index) for index in range(metadata.num_row_groups))
    limits.check_size(sum(group.total_byte_size for group in groups), name)


def _plain(kind: pa.DataType) -> pa.DataType:
    """One type for all the ways in which Arrow holds text."""
    kind = kind.value_type if pa.types.is_dictionary(kind) else kind
    return pa.string() if kind in (pa.large_string(), pa.string_view(), pa.null()) else kind


if __name__ == "__main__":
    serve(write_rows)
