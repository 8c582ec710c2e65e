"""The Compare page, with its jobs run in the test's own process."""

import subprocess
import sys

import numpy as np
import pytest

from zayan_core.jobs import runner
from zayan_core.workspace.datasets import add_dataset
from zayan_core.workspace.experiments import list_experiments

MODELS = ["knn", "logistic", "naive_bayes"]


@pytest.fixture(autouse=True)
def jobs_run_at_once(monkeypatch):
    monkeypatch.setattr(runner, "launch", runner.run_job)


@pytest.fixture
def tables(dataset_of, survey):
    def noisy(seed):
        noise = np.random.default_rng(seed).normal(0, 0.2, len(survey))
        return survey.assign(nir=(survey["nir"] + noise).round(4)).replace({"crop": "<b>*crop*"})

    return [add_dataset(dataset_of(noisy(seed))) for seed in range(3)]


def labelled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def compare(app, models=MODELS):
    labelled(app.multiselect, "Models").set_value(models).run()
    assert any("roughly" in caption.value for caption in app.caption)
    assert not labelled(app.button, "Start the comparison").click().run().exception
    return app


def charts_in(app, key, tab):
    app.session_state[key] = tab
    assert not app.run().exception and not app.error
    return len(app.get("plotly_chart"))


def test_an_empty_workspace_says_what_to_do(open_page):
    assert "no table yet" in open_page("compare").info[0].value
    assert "two or more tables" in open_page("compare", on="Several tables").info[0].value


def test_one_table(open_page, tables):
    app = open_page("compare")
    listed = app.dataframe[0].value.set_index("Model")["State"]
    assert listed["TANDEM"] == "Not implemented" and listed["kNN"] == "Ready"
    compare(app)
    (experiment,) = list_experiments().values()
    board = experiment.findings().tables["leaderboard"]
    assert app.metric[0].value == f"{board['accuracy'].max():.1%}"
    assert app.dataframe[-1].value["Model"].tolist() == board["model"].tolist()
    tabs = {"Leaderboard": 1, "Metrics": 2, "Time": 1, "Tests": 1, "Each model": 2, "Class weights": 0}
    assert {tab: charts_in(app, "compare-tab", tab) for tab in tabs} == tabs


def test_both_losses_and_folds(open_page, tables):
    app = open_page("compare")
    labelled(app.selectbox, "Loss").set_value("both")
    labelled(app.multiselect, "Models").set_value(["knn"]).run()
    assert "class" in app.error[0].value and not [
        each for each in app.button if each.label == "Start the comparison"
    ]
    assert charts_in(compare(app, ["zayan"]), "compare-tab", "Class weights") == 2
    labelled(app.selectbox, "Loss").set_value("plain")
    labelled(app.selectbox, "Score on").set_value(5)
    charts_in(compare(app), "compare-tab", "Leaderboard")
    assert "Folds (mean ± std)" in app.dataframe[-1].value


def test_tuning(open_page, tables):
    app = open_page("compare")
    labelled(app.number_input, "Tuning trials").set_value(2)
    charts_in(compare(app, ["knn"]), "compare-tab", "Tuning")
    assert app.dataframe[-1].value["Model"].tolist() == ["kNN"]
    assert charts_in(app, "compare-tab", "Tests") == 0


def test_several_tables(open_page, tables):
    app = open_page("compare", on="Several tables")
    labelled(app.multiselect, "Tables").set_value(tables).run()
    compare(app)
    assert len(list_experiments()) == 3 and "cannot find a difference" in app.warning[0].value
    assert app.dataframe[-1].value.shape == (3, 5)
    tabs = {"Ranks": 1, "Tests": 1, "Profiles": 1, "Spread": 2, "Gains": 2}
    assert {tab: charts_in(app, "series-tab", tab) for tab in tabs} == tabs


def test_showing_results_imports_no_model_library(open_page, tables):
    app = open_page("compare", on="Several tables")
    compare(labelled(app.multiselect, "Tables").set_value(tables[1:]).run())
    code = """
import sys
from streamlit.testing.v1 import AppTest
from zayan_core.ui.shell import page
app = AppTest.from_string("from zayan_core.ui.shell import main; main()", default_timeout=60).run()
assert app.switch_page(str(page("compare"))).run().get("plotly_chart")
assert app.button_group(key="on").set_value("Several tables").run().get("plotly_chart")
assert not {"torch", "sklearn", "optuna", "xgboost"} & set(sys.modules)"""
    subprocess.run([sys.executable, "-c", code], check=True)
