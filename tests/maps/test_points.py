import json

import numpy as np
import pandas as pd
import pytest

from zayan_core import ZayanError
from zayan_core.maps.geojson import locate, write_points
from zayan_core.tables.read import load_table


@pytest.fixture
def table_of(tmp_path):
    def read(text):
        (tmp_path / "points.csv").write_text(text, "utf-8")
        return load_table(tmp_path / "points.csv")

    return read


def test_points_are_reprojected_to_longitude_and_latitude(table_of):
    pytest.importorskip("rasterio")
    # Zone 33's meridian is 15° east, and 45° north is 4,984,944.378 m along it, times the zone's 0.9996.
    table = table_of(f"x,y\n500000,0\n500000,{4_984_944.378 * 0.9996:.3f}\n")
    np.testing.assert_allclose(locate(table, "x", "y", "epsg:32633"), [[15, 0], [15, 45]], atol=1e-6)


def test_rows_keep_their_cells_and_a_row_without_a_place_has_no_geometry(table_of):
    table = table_of("id;lon;lat;prediction\n007;350,5;-3,25;é\n008;;1,5;b\n009;2;3;\n")
    added = pd.DataFrame({"prediction": ["a", None], "confidence": [0.5, np.nan]}, [0, 1])
    written = json.loads(
        write_points(table, added, locate(table, "lon", "lat", "4326")), parse_constant=pytest.fail
    )
    first, second = written["features"]
    assert first["geometry"] == {"type": "Point", "coordinates": [-9.5, -3.25]}
    assert first["properties"] == {
        "id": "007",
        "lon": 350.5,
        "lat": -3.25,
        "prediction": "é",
        "prediction_2": "a",
        "confidence": 0.5,
    }
    assert second["geometry"] is second["properties"]["confidence"] is None


@pytest.mark.parametrize(
    ("x", "y", "crs", "message"),
    [
        ("east", "north", "EPSG:4326", "no place on Earth"),
        ("lat", "lon", "EPSG:4326", "no place on Earth"),
        ("lon", "lat", "EPSG:32633", "look like degrees"),
        ("far", "north", "EPSG:32633", "no place on Earth"),
        ("east", "north", "EPSG:999999", "no coordinate system"),
        ("east", "north", "EPSG:5703", "not a coordinate system for maps"),
        ("east", "north", "zone.prj", "by its code"),
        ("east", "east", "EPSG:32633", "both x and y"),
    ],
)
def test_coordinates_that_cannot_be_right_are_refused(table_of, x, y, crs, message):
    pytest.importorskip("rasterio")
    table = table_of(
        "east,north,lon,lat,far\n500000,4000000,120.5,30.5,1e12\n500100,4000100,121.5,31.5,1e12\n"
    )
    with pytest.raises(ZayanError, match=message):
        locate(table, x, y, crs)
