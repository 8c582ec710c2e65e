"""The registry's entries, and what the estimators share."""

import json
import re
import subprocess
import sys
import tomllib
from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import pytest
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from zayan_core.baselines.forest import Forest
from zayan_core.baselines.registry import MODELS, NOT_IMPLEMENTED, Limits, default_models, get_model
from zayan_core.errors import ZayanError

ROOT = Path(__file__).parents[2]
PAGE = (ROOT / "docs/models.md").read_text("utf-8")


def test_listing_the_models_imports_none_of_them():
    code = """
import sys
from zayan_core.baselines.registry import MODELS
[model.refusal(100, 10, 3) for model in MODELS.values()]
print(*sys.modules)"""
    modules = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert not modules & {"torch", "sklearn", "numpy", *(model.library for model in MODELS.values())}


def test_each_of_the_papers_31_baselines_is_built_or_explained():
    assert len([model for model in MODELS.values() if model.family != "ZAYAN"]) + len(NOT_IMPLEMENTED) == 31
    assert all(f"| `{name}` | {model.label} |" in PAGE for name, model in MODELS.items())
    assert all(label in PAGE for label in NOT_IMPLEMENTED)


def test_entries_are_plain_data_and_name_real_extras():
    extras = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["optional-dependencies"]
    for model in MODELS.values():
        json.dumps(asdict(model))
        assert model.extra in (None, *extras) and (model.extra is None) == (model.library is None)


def test_the_pages_example_runs(manual, monkeypatch, capsys):
    monkeypatch.chdir(ROOT)
    exec(manual("models", "python"), {})
    assert float(capsys.readouterr().out) > 0.88


def test_a_missing_extra_gives_its_install_line(monkeypatch):
    monkeypatch.setitem(sys.modules, "xgboost", None)
    assert not MODELS["xgboost"].installed and "xgboost" not in default_models()
    with pytest.raises(ZayanError, match=re.escape(f'-m pip install -e "{ROOT}[boosting]"')):
        MODELS["xgboost"].build()


def test_bad_requests_get_a_sentence():
    with pytest.raises(ZayanError, match="no model called 'forest'"):
        get_model("forest")
    with pytest.raises(ZayanError, match="no class-weighted loss"):
        MODELS["knn"].build({"class_weighted": True})


def test_a_table_past_a_limit_is_refused_by_the_fit(monkeypatch):
    monkeypatch.setitem(MODELS, "svm", replace(MODELS["svm"], limits=Limits(rows=9)))
    X, y = np.arange(10.0)[:, None], np.arange(10) % 2
    MODELS["svm"].build().fit(X[:9], y[:9])
    with pytest.raises(ZayanError, match="SVM takes at most 9 rows, and this table has 10"):
        MODELS["svm"].build().fit(X, y)


def test_slow_models_leave_the_default_selection_of_a_long_table():
    assert {"zayan", "svm", "knn", "random_forest"} <= set(default_models(5000))
    assert set(default_models(5000)) - set(default_models(500_000)) == {"svm", "knn"}


def test_the_registrys_forest_is_the_one_beside_every_run():
    assert type(MODELS["random_forest"].build()) is Forest


@pytest.mark.parametrize("name", ["random_forest", "xgboost", "lightgbm", "catboost"])
def test_threaded_libraries_follow_the_processs_limit(name):
    if not MODELS[name].installed:
        pytest.skip("the extra boosting is not installed")
    model = MODELS[name].build()
    with threadpool_limits(1):
        params = model._estimator(100, 2).get_params()
    assert params.get("n_jobs", params.get("thread_count")) == 1


@pytest.mark.parametrize("classes", [2, 4])
def test_the_svms_likeliest_class_is_the_machines_answer_and_its_confidence_is_honest(classes):
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=2000)
    X = rng.normal(size=(2000, 4)) + 1.5 * np.eye(4)[y]
    z = (X - X[:1000].mean(axis=0)) / X[:1000].std(axis=0)
    proba = MODELS["svm"].build().fit(X[:1000], y[:1000]).predict_proba(X[1000:])
    answers = SVC(break_ties=True).fit(z[:1000], y[:1000]).predict(z[1000:])
    assert np.mean(proba.argmax(axis=1) == answers) > 0.995
    assert proba.max(axis=1).mean() == pytest.approx(np.mean(answers == y[1000:]), abs=0.07)


@pytest.mark.parametrize("name", ["svm", "dcn"])
def test_validation_rows_are_whole_groups(name, survey, monkeypatch):
    model, seen, groups = MODELS[name].build(), [], np.arange(240) // 8
    monkeypatch.setattr(type(model), "_learn", lambda self, matrix, codes, held: seen.append(held))
    model.fit(survey[["red", "nir"]], survey["cover"], groups=groups)
    assert seen[0].any() and not set(groups[seen[0]]) & set(groups[~seen[0]])
