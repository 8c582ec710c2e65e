"""Published tables, as their authors saved them."""

import pandas as pd
import pytest

from zayan_core.errors import ZayanError
from zayan_core.tables import profile
from zayan_core.tables.read import load_table
from zayan_core.tables.roles import check_trainable, guess_schema, guess_target

# File: target, rows, features, classes, and every column that is neither the target nor a numeric feature.
TABLES = {
    "urban/training.csv": ("class", 168, 147, 9, {}),
    "urban/testing.csv": ("class", 507, 147, 9, {}),
    "forest/training.csv": ("class", 198, 27, 4, {}),
    "forest/testing.csv": ("class", 325, 27, 4, {}),
    "wilt/training.csv": ("class", 4339, 5, 2, {}),
    "wilt/testing.csv": ("class", 500, 5, 2, {}),
    "landsat.csv": ("classes", 6435, 36, 6, {}),
    "covertype.csv": (
        "Cover_Type", 15120, 52, 7, {"Id": "id", "Soil_Type7": "ignored", "Soil_Type15": "ignored"},
    ),
    "maipo.csv": ("croptype", 7713, 64, 4, {"field": "group", "utmx": "x", "utmy": "y"}),
    "landslides.csv": ("LS", 5185, 8, 2, {"Geology": "category", "LandCover": "category"}),
    "ndvi_series.csv": ("class", 8000, 27, 6, {"Unnamed: 0": "id", "ID": "id"}),
    "flood_india.csv": (
        "Flood Occurred", 10000, 11, 2,
        {"Latitude": "y", "Longitude": "x", "Land Cover": "category", "Soil Type": "category"},
    ),
    "exports/earth_engine_samples.csv": ("class", 600, 6, 2, {"system:index": "id", ".geo": "ignored"}),
}  # fmt: skip


@pytest.mark.parametrize("file", TABLES)
def test_tidy_tables(real_data, file):
    target, rows, features, classes, others = TABLES[file]
    table = load_table(real_data / file)
    schema = guess_schema(table, guess_target(table))
    check_trainable(table, schema)
    assert (schema.target, schema.features(table).shape) == (target, (rows, features))
    assert schema.labels(table).nunique() == classes
    assert {name: role for name, role in schema.roles.items() if role not in ("numeric", "target")} == others
    assert table.notes == []
    assert profile.giveaways(table, schema).empty
    numbers = pd.read_csv(real_data / file).select_dtypes("number")
    pd.testing.assert_frame_equal(table.frame[list(numbers)], numbers, check_dtype=False)


@pytest.fixture
def export(real_data):
    return lambda name: load_table(real_data / "exports" / name)


def test_earth_engine_without_features(export):
    table = export("earth_engine_no_features.csv")
    with pytest.raises(ZayanError, match=r"only one class.*no features"):
        check_trainable(table, guess_schema(table, "class"))


def test_arcgis(export):
    table = export("arcgis_semicolons.csv")
    schema = guess_schema(table, "Corine_Slide")
    assert table.frame.shape == (4493, 15)
    assert table.frame["X"][0] == pytest.approx(7239844.6978, abs=1e-6)
    assert schema.named("id") == ["OBJECTID", "OBJECTID_1", "OBJECTID_12"]
    assert schema.feature_names == ["Elev_slidee", "Elev_slidee_1", "Slope_slide", "Slope_slide_1"]
    assert "copy of the target" in schema.reasons["Corine_Slide_1"]


def test_r(export):
    table = export("r_write_csv.csv")
    schema = guess_schema(table, "ffreq")
    assert (len(table), schema.x, schema.y, schema.named("id")) == (155, "x", "y", ["Unnamed: 0"])
    assert schema.features(table)[["om", "landuse"]].isna().sum().tolist() == [2, 1]
    assert set(schema.labels(table)) == {"1", "2", "3"}


def test_titles_in_a_workbook(export):
    table = export("title_rows.xlsx")
    counts = profile.class_counts(table, guess_schema(table, "Classes"))
    assert table.frame.shape == (244, 14)
    assert counts[["class", "rows"]].to_numpy().tolist() == [["fire", 137], ["not fire", 106]]
    assert "row 171" in table.doubts[0]


def test_weather_station(export):
    table = export("station_latin1_nodata.csv")
    assert table.frame.shape == (8760, 19)
    assert table.frame.columns[2] == "PRECIPITAÇÃO TOTAL, HORÁRIO (mm)"
    assert table.frame.iloc[0, 3] == 909.9
    assert table.frame.iloc[:, 2:].min().min() > -100
    assert table.options.header_row == 9


def test_a_leaky_column(export):
    table = export("weather_leaky_column.csv")
    schema = guess_schema(table, "RainTomorrow")
    assert list(profile.giveaways(table, schema)["column"]) == ["RISK_MM"]
    assert (schema.roles["Date"], schema.roles["WindGustDir"]) == ("ignored", "category")


def test_no_header(export):
    table = export("no_header.csv")
    assert (table.frame.shape, guess_target(table)) == ((937, 50), "column_50")
