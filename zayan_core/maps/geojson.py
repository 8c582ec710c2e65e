"""A table's rows and their predictions as GeoJSON points (RFC 7946), which are always in WGS 84."""

import json
import math
import re
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from zayan_core.errors import ZayanError
from zayan_core.maps.extra import require_rasterio
from zayan_core.tables.phrases import quote
from zayan_core.tables.roles import guess_roles
from zayan_core.tables.schema import Schema
from zayan_core.tables.table import Table
from zayan_core.tables.write import typed_table

SUFFIX = ".geojson"
_WGS84 = "EPSG:4326"
_BATCH = 10_000


def coordinate_columns(table: Table, schema: Schema) -> tuple[str | None, str | None]:
    """The training table's x and y if this one has them too, or else those that look the part."""
    x, y = (name and table.find(name) for name in (schema.x, schema.y))
    if x and y:
        return x, y
    guessed = guess_roles(table)
    return guessed.x, guessed.y


def locate(table: Table, x: str, y: str, crs: str) -> np.ndarray:
    """Each row's longitude and latitude (n, 2), NaN where it lacks a coordinate."""
    code, x, y = _code(crs), table.column(x), table.column(y)
    if x == y:
        raise ZayanError(f"{quote(x)} cannot be both x and y.")
    points = np.column_stack([table.numbers(x), table.numbers(y)])
    if not (known := np.isfinite(points).all(axis=1)).any():
        raise ZayanError(f"No row of {table.name} has numbers in both {quote(x)} and {quote(y)}.")
    found = points[known] if code == _WGS84 else _reproject(points[known], code)
    if not _like_degrees(found):
        raise ZayanError(
            f"In {code}, some values of {quote(x)} and {quote(y)} are no place on Earth; check the "
            "coordinate system, and that x is the easting or longitude."
        )
    found[found[:, 0] > 180, 0] -= 360
    points[known], points[~known] = found.round(7), np.nan  # a centimetre
    return points


def write_points(table: Table, extra: pd.DataFrame, places: np.ndarray) -> bytes:
    """The rows at the positions `extra.index`, with the columns of `extra`. `places` is from `locate`."""
    rows = typed_table(table, extra)
    shapes = [
        field.name
        for field in rows.schema
        if pa.types.is_binary(field.type) or pa.types.is_large_binary(field.type)
    ]
    batches = rows.drop_columns(shapes).to_batches(_BATCH)
    properties = (row for batch in batches for row in batch.to_pylist())
    features = (
        _feature(row, place) for row, place in zip(properties, places[extra.index].tolist(), strict=True)
    )
    return b'{"type":"FeatureCollection","features":[\n' + b",\n".join(features) + b"\n]}\n"


def _code(crs: str) -> str:
    """Only a code is taken: GDAL would read other text as a file's name, or an address to fetch."""
    match = re.fullmatch(r"(?:(EPSG|ESRI) ?: ?)?([0-9]{4,6})", crs.strip().upper())
    if not match:
        raise ZayanError(f"Give the coordinate system by its code, such as EPSG:32633, not as {quote(crs)}.")
    return f"{match[1] or 'EPSG'}:{match[2]}"


def _reproject(points: np.ndarray, code: str) -> np.ndarray:
    require_rasterio(f"Converting from {code}")
    import rasterio
    from rasterio._err import CPLE_BaseError  # `transform` raises it, but it has no public name
    from rasterio.warp import transform

    with rasterio.Env():
        try:
            crs = rasterio.CRS.from_authority(*code.split(":"))
        except rasterio.errors.CRSError as error:
            raise ZayanError(f"There is no coordinate system {code}.") from error
        if not (crs.is_projected or crs.is_geographic):
            raise ZayanError(f"{code} is not a coordinate system for maps.")
        if crs.is_projected and _like_degrees(points):
            raise ZayanError(f"These coordinates look like degrees, which {code} does not use; try {_WGS84}.")
        try:
            return np.column_stack(transform(crs, _WGS84, *points.T))
        except CPLE_BaseError:
            return np.full_like(points, np.inf)


def _like_degrees(points: np.ndarray) -> bool:
    return bool(((points >= [-180, -90]) & (points <= [360, 90])).all())


def _feature(row: dict[str, Any], place: list[float]) -> bytes:
    point = None if math.isnan(place[0]) else {"type": "Point", "coordinates": place}
    feature = {"type": "Feature", "geometry": point, "properties": _finite(row)}
    return json.dumps(feature, ensure_ascii=False, separators=(",", ":"), default=str).encode()


def _finite(value: Any) -> Any:
    """JSON has no NaN or infinity."""
    if isinstance(value, dict):
        return {name: _finite(each) for name, each in value.items()}
    if isinstance(value, list):
        return [_finite(each) for each in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
