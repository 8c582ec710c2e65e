import numpy as np
import pandas as pd
import pytest
from sklearn.preprocessing import RobustScaler, StandardScaler

from zayan_core import ZayanError
from zayan_core.tables.preprocess import Preprocessor


def fit(frame, robust=False):
    return Preprocessor.fit(frame, np.arange(len(frame)), robust=robust)


def test_scaling_matches_scikit_learn():
    frame = pd.DataFrame(np.random.default_rng(0).gamma(2, size=(101, 3)) + np.array([0, 1e3, 6e6]))
    np.testing.assert_allclose(fit(frame).transform(frame), StandardScaler().fit_transform(frame), atol=1e-5)
    z = RobustScaler().fit_transform(frame)
    np.testing.assert_allclose(
        fit(frame, robust=True).transform(frame), z / np.sqrt(1 + z**2 / 16), atol=1e-5
    )


def test_only_the_given_rows_are_learned_from():
    learned = Preprocessor.fit(
        pd.DataFrame({"a": [1, 3, 1000], "b": ["x", "y", "z"]}), np.array([0, 1]), robust=False
    )
    assert (learned.centres[0], learned.levels) == (2, {"b": ["x", "y"]})


def test_levels_and_gaps_get_flags():
    learned = fit(
        pd.DataFrame({"soil": pd.Categorical([1, 1, 1, 2, 2, 5]), "b": [0, 2, np.nan, np.inf, 0, 2]})
    )
    matrix = learned.transform(pd.DataFrame({"b": [2, None, 0], "soil": ["1.0", " 5", "3"]}))
    assert learned.owners.tolist() == [0, 1, 0, 0, 0, 1]
    assert matrix[:, 1:].tolist() == [[1, 1, 0, 0, 0], [0, 0, 0, 1, 1], [-1, 0, 0, 0, 0]]


@pytest.mark.parametrize("robust", [False, True])
def test_constant_and_empty_columns_count_for_nothing(robust):
    learned = fit(
        pd.DataFrame({"flat": [0.1] * 7, "empty": np.nan, "none": pd.Categorical([None] * 7)}), robust
    )
    assert learned.transform(pd.DataFrame({"flat": [1e300], "empty": [5], "none": ["a"]}))[
        0, :3
    ].tolist() == [0, 0, 0]


def test_text_and_dates_among_numbers_are_named():
    with pytest.raises(ZayanError, match="'b' should hold numbers, not 'high'"):
        fit(pd.DataFrame({"b": [1, 2]})).transform(pd.DataFrame({"b": ["1", "high"]}))
    with pytest.raises(ZayanError, match="'day' holds datetime"):
        fit(pd.DataFrame({"day": pd.to_datetime(["2020-01-01"])}))
