"""Parquet files, whose columns come with names and types."""

import numpy as np
import pyarrow as pa

from zayan_core.errors import ZayanError
from zayan_core.tables import limits
from zayan_core.tables.grid import Grid
from zayan_core.tables.isolated import unpack
from zayan_core.tables.options import ReadOptions


def read_parquet(data: bytes, options: ReadOptions, name: str) -> Grid:
    if (stream := unpack("parquet_worker", data, name, 4 * len(data))) is None:
        raise ZayanError(f"{name} is a damaged Parquet file; save or download it again.")
    table = pa.ipc.open_stream(stream).read_all()
    limits.check_size(table.nbytes, name)
    rows, width = table.shape
    return Grid(
        header=table.column_names,
        columns=table.columns,
        lines=np.arange(1, rows + 1),
        widths=np.full(rows, width),
        options=ReadOptions(decimal=options.decimal, nodata=options.nodata),
        unit="row",
        metadata={key: value for key, value in (table.schema.metadata or {}).items() if key == b"geo"},
    )
