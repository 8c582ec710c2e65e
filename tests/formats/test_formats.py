"""Workspaces and model files that earlier versions wrote must open whole, and give the results they gave."""

import json
import shutil
from pathlib import Path

import pandas as pd
import pytest

from tests.formats.make import zayan
from tests.pages.conftest import open_page  # noqa: F401
from zayan_core import load_model, modelfile
from zayan_core.cli import main
from zayan_core.ui.shell import PAGES
from zayan_core.workspace import store
from zayan_core.workspace.experiments import list_experiments
from zayan_core.workspace.results import load_results
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.runs import curves, get_run

HERE = Path(__file__).parent
MODELS = [HERE / f"model-{version + 1}" for version in range(modelfile.FORMAT_VERSION)]
WORKSPACES = [HERE / f"workspace-{version + 1}" for version in range(store.FORMAT_VERSION)]


def assert_predicts_as_it_did(model, table, expected, out):
    zayan(f"predict {model} {table} --out {out}")
    before = pd.read_csv(expected)
    pd.testing.assert_frame_equal(pd.read_csv(out)[before.columns], before, atol=2e-4, rtol=0)


@pytest.mark.parametrize("place", MODELS, ids=lambda place: place.name)
def test_a_model_file_predicts_as_it_did(place, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(place, tmp_path / "copy"))
    assert_predicts_as_it_did("model", "plots.csv", "predictions.csv", "now.csv")
    model = load_model("model")
    assert model.feature_embeddings_.shape == (3, 4)
    assert set(model.history_["stage"]) == {"pretraining", "training"}


@pytest.fixture(params=WORKSPACES, ids=lambda place: place.name)
def expected(request, home, tmp_path, monkeypatch):
    shutil.unpack_archive(request.param / "workspace.zip", home)
    shutil.copy(request.param / "predictions.csv", tmp_path)
    monkeypatch.chdir(tmp_path)
    return json.loads((request.param / "expected.json").read_text())


def test_a_workspace_keeps_its_run_study_and_experiments(expected):
    run = get_run(1)
    results, rows = load_results(run), load_rows(run)
    assert results.accuracy["value"] == expected["train"]["accuracy"]
    assert (len(rows.train), len(rows.test)) == (
        expected["train"]["train_rows"],
        expected["train"]["test_rows"],
    )
    assert len(curves(run.id)) == 22
    shutil.copy(store.file_path(run.dataset.source.digest), "plots.csv")
    shutil.copy(run.model_path, "model")
    assert_predicts_as_it_did("model", "plots.csv", "predictions.csv", "now.csv")

    study = zayan("score --study 1")
    assert all(
        study[name] == expected["score"][name] for name in ("human_accuracy", "model_accuracy", "agreement")
    )
    notes = {each.findings().note for each in list_experiments().values()}
    assert notes == {each["verdict"] for name, each in expected.items() if name not in ("train", "score")}

    again = get_run(zayan("train plots.csv --target cover --x east --y north --steps 2")["run"])
    assert load_results(again).test_set == results.test_set
    assert main(["report", "--run", "1", "--out", "report.html"]) == 0


def test_every_page_opens_on_it(expected, open_page, monkeypatch):  # noqa: F811
    from zayan_core.jobs import runner

    monkeypatch.setattr(runner, "launch", runner.run_job)
    for name in (name for pages in PAGES.values() for name in pages if name != "embeddings"):
        assert not open_page(name).error, name
