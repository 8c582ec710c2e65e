"""What every model of the registry promises. Those of missing extras skip; `make test-deep` has them."""

import warnings

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier

from zayan_core.baselines.registry import MODELS
from zayan_core.baselines.spaces import Choice
from zayan_core.errors import UnseenCategoryWarning, ZayanError

TRAINED = [name for name, model in MODELS.items() if model.family != "Pretrained"]
BASELINES = [name for name in TRAINED if MODELS[name].family != "ZAYAN"]
FEATURES = ["red", "nir", "slope", "soil"]


def build(name, seed=0, epochs=1, **params):
    """The model, made to stop early."""
    model = MODELS[name]
    if not model.installed:
        pytest.skip(f"the extra {model.extra} is not installed")
    brief = {
        "zayan": {"steps": 40, "cl_epochs": 2},
        "zayan_paper": {"epochs": 4, "cl_epochs": 2, "ff_dim": 32, "t_lr": 0.002},
        "catboost": {"iterations": 30},
    }.get(name, {"epochs": epochs} if model.class_weighted else {})
    return model.build(params | brief, seed, "cpu")


@pytest.fixture(autouse=True)
def silent(tmp_path, monkeypatch, capfd):
    """No fit in this file may print, warn or leave a file."""
    (folder := tmp_path / "working").mkdir()
    monkeypatch.chdir(folder)
    with warnings.catch_warnings(record=True) as caught:
        for category in (UnseenCategoryWarning, DeprecationWarning):
            warnings.simplefilter("ignore", category)
        yield
    assert [str(warning.message) for warning in caught] == []
    assert tuple(capfd.readouterr()) == ("", "")
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("name", TRAINED)
def test_it_learns_from_categories_and_gaps_and_answers_row_by_row(name, survey):
    train, test = survey[:180], survey[180:]
    model = clone(build(name, epochs=20))
    assert is_classifier(model)
    model.fit(train[FEATURES], train["cover"], groups=np.arange(180) // 6)
    proba = model.predict_proba(test[FEATURES])
    assert list(model.classes_) == ["crop", "forêt", "water"]
    assert proba.min() >= 0 and np.allclose(proba.sum(axis=1), 1)
    assert list(model.predict(test[FEATURES])) == list(model.classes_[proba.argmax(axis=1)])
    assert model.score(test[FEATURES], test["cover"]) > 0.8  # guessing gets a third

    few = test.iloc[[7, 3], ::-1]  # other company, other order, more columns
    assert np.allclose(model.predict_proba(few), proba[[7, 3]], atol=1e-4)
    strange = few.assign(soil="peat", red=np.nan, nir=1e30)
    assert np.allclose(model.predict_proba(strange).sum(axis=1), 1)
    with pytest.raises(ZayanError, match="lacks the column"):
        model.predict(few.drop(columns="nir"))


@pytest.mark.parametrize("name", BASELINES)
def test_a_seed_fixes_the_answers(name, survey):
    X, y = survey[FEATURES][:60], survey["cover"][:60]
    first, second = (build(name, seed=3).fit(X, y).predict_proba(survey) for _ in range(2))
    assert np.allclose(first, second, atol=1e-6)


@pytest.mark.parametrize("name", BASELINES)
def test_three_rows_of_one_feature_are_enough(name):
    model = build(name).fit(np.array([[0.0], [1.0], [5.0]]), [7, 7, 2])
    assert list(model.classes_) == [2, 7]
    assert model.predict_proba(np.array([[4.0]])).shape == (1, 2)


@pytest.mark.parametrize("end", [0, -1])
@pytest.mark.parametrize("name", BASELINES)
def test_both_ends_of_its_search_space_train(name, end, survey):
    params = {
        key: (each.values if isinstance(each, Choice) else (each.low, each.high))[end]
        for key, each in MODELS[name].space.items()
    }
    if "n_estimators" in params:
        params["n_estimators"] //= 10
    X, y = survey[FEATURES][:45], survey["cover"][:45]
    assert params and np.allclose(build(name, **params).fit(X, y).predict_proba(X).sum(axis=1), 1)


@pytest.mark.parametrize("name", [name for name in BASELINES if MODELS[name].class_weighted])
def test_weighting_favours_the_rare_class(name):
    X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3)))
    y = np.arange(200) % 10 == 0
    plain, weighted = (
        build(name, epochs=5, class_weighted=choice).fit(X, y).predict_proba(X)[:, 1].mean()
        for choice in (False, True)
    )
    assert weighted > plain + 0.05
