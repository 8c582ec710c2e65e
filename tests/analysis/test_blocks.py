import numpy as np
import pandas as pd
import pytest
from sklearn.metrics.pairwise import euclidean_distances, haversine_distances

from zayan_core import ZayanError
from zayan_core.analysis.blocks import NOWHERE, Places, length, spatial_blocks

EARTH = 6_371_008.8


def scattered(west, south, span, rows=400):
    return np.random.default_rng(0).random((2, rows)) * span + [[west], [south]]


def apart(x, y, units):
    if units == "metres":
        return euclidean_distances(np.column_stack([x - x.min(), y - y.min()]))
    return EARTH * haversine_distances(np.radians(np.column_stack([y, x])))


CASES = {
    "UTM": (*scattered(350_000, 6_250_000, 40_000), "metres"),
    "equator": (*scattered(30, -0.2, 0.4), "degrees"),
    "arctic": (*scattered(20, 70, 0.5), "degrees"),
    "antimeridian": ((scattered(179.8, 0, 0.4)[0] + 180) % 360 - 180, scattered(0, -17, 0.4)[1], "degrees"),
}


@pytest.mark.parametrize(("x", "y", "units"), CASES.values(), ids=CASES)
def test_blocks_are_squares_on_the_ground(x, y, units):
    places = Places.of(x, y)
    blocks, distances = places.blocks(10_000), apart(x, y, units)
    assert places.units == units
    assert 11_000 < distances[blocks[:, None] == blocks].max() < 10_000 * np.sqrt(2) * 1.01
    assert len(set(blocks)) <= 25
    edges = places.outlines(10_000).set_index("block").loc[blocks]
    assert ((edges["west"] <= places.x) & (places.x < edges["east"])).all()
    assert ((edges["south"] <= places.y) & (places.y < edges["north"])).all()


@pytest.mark.parametrize(("x", "y", "units"), CASES.values(), ids=CASES)
def test_distances_to_other_folds_match_scikit_learn(x, y, units):
    folds = np.arange(len(x)) % 3
    expected = np.where(folds[:, None] != folds, apart(x, y, units), np.inf).min(axis=1)
    assert Places.of(x, y).distances(folds) == pytest.approx(expected, rel=1e-5)


def test_a_group_goes_where_most_of_it_lies_and_lends_its_place_to_rows_without_one():
    x = [1000, 1990, 2010, 2020, np.nan, 2900, np.nan]
    blocks = Places.of(x, [5000] * 7, ["a", "b", "b", "b", "b", "c", "d"]).blocks(1000)
    assert blocks.tolist() == [0, 1, 1, 1, 1, 1, NOWHERE]


def test_the_usual_size_is_the_largest_round_one_with_five_blocks_a_fold():
    x, y = (each.ravel() + 1e5 for each in np.mgrid[0:10_000:100, 0:10_000:100])
    assert [Places.of(x, y).usual_size(folds) for folds in (2, 5, 10)] == [3000, 2000, 1000]


def test_a_dense_cluster_is_divided_between_folds():
    x, y = np.hstack([scattered(1e5, 1e5, 1e5, 100), scattered(1.5e5, 1.5e5, 1000, 900)])
    assert np.bincount(spatial_blocks(x, y)).max() <= 200


def test_the_fields_of_maipo_stay_whole(real_data):
    table = pd.read_csv(real_data / "maipo.csv")
    blocks = pd.Series(spatial_blocks(table["utmx"], table["utmy"], groups=table["field"]))
    assert blocks.groupby(table["field"]).nunique().max() == 1
    assert 25 <= blocks.nunique() <= 50


def test_small_numbers_can_be_called_metres():
    x, y = scattered(0, 0, 50)
    assert len(set(spatial_blocks(x, y, 10, units="metres"))) == 25


@pytest.mark.parametrize(
    ("x", "options", "reason"),
    [
        ([np.nan] * 9 + [1], {}, "Most rows have no coordinates"),
        ([1e5] * 10, {}, "only 1 block .* no size"),
        (np.arange(10) * 1e3, {"size": 5000}, "only 2 blocks of 5 km.*smaller"),
        (np.arange(10) * 1e3, {"size": np.nan}, "A block must be"),
        (np.arange(10) * 1e3, {"size": 0}, "A block must be"),
        (np.arange(10) * 1e3, {"units": "degrees"}, "not longitudes"),
        (np.arange(10) * 1e3, {"units": "feet"}, "degrees or metres"),
    ],
)
def test_what_cannot_be_put_in_blocks_is_refused(x, options, reason):
    with pytest.raises(ZayanError, match=reason):
        spatial_blocks(x, np.zeros(10), **options)


def test_lengths_read_well():
    assert list(map(length, (0.5, 30, 999.9, 1500, 1_234_567))) == [
        "0.5 m",
        "30 m",
        "1 km",
        "1.5 km",
        "1,230 km",
    ]
