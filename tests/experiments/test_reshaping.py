"""Subsampling, PCA and synthetic balancing."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from zayan_core.errors import ZayanError
from zayan_core.experiments import reshaping
from zayan_core.experiments.folds import Fold
from zayan_core.inputs import validation_rows


def rng():
    return np.random.default_rng(0)


@pytest.fixture
def fold():
    """Classes of 160, 30, 9 and 1 rows. Each row has a `site` of its own, which tells a parent."""
    y = np.repeat(np.array(["wood", "grass", "bog", "rock"], dtype=object), [160, 30, 9, 1])
    X = pd.DataFrame(rng().normal(size=(200, 3)) * [1, 10, 100], columns=list("abc"))
    X["count"], X["site"] = np.arange(200), pd.Categorical([f"s{row}" for row in range(200)])
    X.loc[::7, "b"] = np.nan
    return Fold(X, y, X.iloc[:20], ["bog", "grass", "rock", "wood"], np.arange(200) // 2, X.iloc[:0])


def test_a_subsample_keeps_the_proportions_and_every_class(fold):
    small = reshaping.subsample(fold, 41, rng())
    assert pd.Series(small.y).value_counts().to_dict() == {"wood": 32, "grass": 6, "bog": 2, "rock": 1}
    assert (small.groups == small.X["count"] // 2).all() and (small.y == fold.y[small.X["count"]]).all()
    assert small.X_test is fold.X_test and reshaping.subsample(fold, 200, rng()) is fold
    with pytest.raises(ZayanError, match="all 4 classes"):
        reshaping.subsample(fold, 3, rng())


def test_components_are_scikit_learns_and_come_from_the_training_rows(fold):
    X = pd.DataFrame(rng().normal(size=(200, 6)) @ rng().normal(size=(6, 6)), columns=list("abcdef"))
    found = reshaping.project(replace(fold, X=X, X_test=X[:20] * 3 + 5, X_unlabelled=X[:4]), 2)
    expected = make_pipeline(StandardScaler(), PCA(2)).fit(X)
    np.testing.assert_allclose(found.X_test, expected.transform(X[:20] * 3 + 5), atol=1e-4)
    np.testing.assert_allclose(found.X_unlabelled, found.X[:4])


def test_components_stop_at_the_rank_and_take_categories_and_gaps(fold):
    X = fold.X[["a", "c"]].assign(total=fold.X["a"] + fold.X["c"])
    assert reshaping.project(replace(fold, X=X, X_test=X, X_unlabelled=None), 512).X.shape == (200, 2)
    mixed = reshaping.project(fold, 8)
    assert mixed.X_test.shape == (20, 8) and np.isfinite(mixed.X).all(axis=None)


def test_balancing_fills_each_class_from_its_own_rows(fold):
    found = reshaping.balance(fold, rng())
    assert set(pd.Series(found.y).value_counts()) == {160} and found.X_test is fold.X_test
    pd.testing.assert_frame_equal(found.X[:200], fold.X, check_dtype=False)
    for name, rows in found.X[["a", "b", "c"]].groupby(found.y):
        real = fold.X.loc[fold.y == name, ["a", "b", "c"]]
        assert (rows.min() >= real.min()).all() and (rows.max() <= real.max()).all()
    assert found.X.loc[found.y == "bog", "a"].nunique() == 160 and found.X["site"].dtype == "category"
    assert reshaping.balance(found, rng()) is found


def test_a_synthetic_row_lies_between_neighbours_and_nearer_its_parent():
    X = pd.DataFrame({"x": [*range(0, 200, 10), *range(1000, 1500)]})
    found = reshaping.balance(Fold(X, np.repeat(["rare", "common"], [20, 500]), X, []), rng())
    steps = abs(found.X["x"][520:].to_numpy() - X["x"].to_numpy()[found.groups[520:]])
    assert 15 < steps.max() <= 25  # half way to the fifth neighbour of a row at the end


@pytest.mark.parametrize("grouped", [True, False])
def test_a_models_validation_never_parts_a_synthetic_row_from_its_parent(fold, grouped):
    found = reshaping.balance(fold if grouped else replace(fold, groups=None), rng())
    held = validation_rows(found.X, pd.factorize(found.y)[0], found.groups, 0.3, seed=0)
    assert held[200:].any() and pd.Series(held).groupby(found.X["site"].astype(str)).nunique().max() == 1


def test_balancing_refuses_to_make_a_huge_table(fold, monkeypatch):
    monkeypatch.setattr(reshaping, "_MOST_CELLS", 1000)
    with pytest.raises(ZayanError, match="640 rows"):
        reshaping.balance(fold, rng())
