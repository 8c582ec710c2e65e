"""The pages that look inside a model. Their jobs run in this process."""

import re

import numpy as np
import pandas as pd
import pytest

from zayan_core.jobs import runner, subject
from zayan_core.ui import show
from zayan_core.workspace import jobs
from zayan_core.workspace.findings import DIAGNOSE, Task, load_finding
from zayan_core.workspace.results import FOREST, load_results
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.runs import Plan, get_run

PAGES = ("embeddings", "redundancy", "robustness", "results")


@pytest.fixture(autouse=True)
def launched(monkeypatch):
    """The tasks of the jobs that the pages started."""
    tasks = []

    def launch(job_id):
        tasks.append(jobs.get_job(job_id).task)
        runner.run_job(job_id)

    monkeypatch.setattr(runner, "launch", launch)
    monkeypatch.setattr("zayan_core.analysis.latency._MOST_CALLS", 10)
    return tasks


@pytest.fixture
def run(dataset_of, survey, train_run):
    return train_run(dataset_of(survey.assign(nir_copy=survey["nir"] * 100)))


def values(app):
    return {metric.label: metric.value for metric in app.metric}


def visit_every_tab(open_page):
    for page in PAGES:
        app = open_page(page)
        for title in [tab.label for tab in app.tabs]:
            visit(app, {f"{page}-tab": title})
            for views in [each for each in app.get("button_group") if (each.key or "").startswith("view-")]:
                for view in views.options:
                    visit(app, {f"{page}-tab": title, views.key: view})


def visit(app, state):
    for key, value in state.items():
        app.session_state[key] = value
    assert not app.run().exception, state
    assert not [error for error in app.error if "guessing" not in error.value], state
    assert app.get("download_button") or app.info, state


def test_every_tab_opens_and_nothing_is_computed_twice(open_page, run, launched):
    visit_every_tab(open_page)
    names = [Task(task).name for task in launched]
    assert sorted(names) == [
        "damage",
        "feature_map",
        "importance",
        "latency",
        "redundancy",
        "row_map",
        "stress",
    ]
    for page in PAGES:
        open_page(page)
    assert len(launched) == len(names)


def test_the_paper_preset_with_two_features_and_classes_on_one_side_only(open_page, dataset_of, survey):
    from zayan_core.jobs.start import add_training

    frame = survey[["slope", "soil", "cover"]].dropna()
    train, test = frame[:30].copy(), frame[30:42].copy()
    train.loc[train.index[:2], "cover"], test.loc[test.index[0], "cover"] = "<b>untested</b>", "untrained"
    test.loc[test.index[1], "soil"] = "peat"
    runner.run_job(
        add_training(dataset_of(train, test), Plan("paper", settings={"steps": 5, "cl_epochs": 2}))[1]
    )
    visit_every_tab(open_page)


def test_the_damage_slider_starts_from_the_runs_own_scores(open_page, run, launched):
    app, results = open_page("robustness"), load_results(run)
    intact = values(app.select_slider[0].set_value(0.0).run())
    assert intact["Accuracy"] == f"{results.accuracy['value']:.1%}"
    assert intact["Random forest"] == f"{results.rivals.at[FOREST, 'value']:.1%}"
    assert values(app.select_slider[0].set_value(1.0).run())["Accuracy"] == "33.3%"
    assert len(launched) == 1


def test_losing_named_features(open_page, run):
    app = open_page("robustness")
    for names, (least, most) in {("red", "slope"): (90, 100), ("nir", "nir_copy", "soil"): (25, 45)}.items():
        app.multiselect[0].set_value(list(names))
        next(button for button in app.button if button.label == "Damage these").click().run()
        assert least <= float(values(app)["Accuracy"][:-1]) <= most


def test_a_large_table_is_sampled_and_says_so(open_page, dataset_of, survey, train_run, monkeypatch):
    monkeypatch.setattr(subject, "_BUDGET", 1)
    train_run(dataset_of(survey[:90], survey[90:]))
    for page in ("embeddings", "robustness"):
        assert "a random 100 of the 150 test rows" in open_page(page).caption[1].value


def test_one_click_retrains_without_the_copy(open_page, run):
    app = open_page("redundancy")
    assert values(app)["Features kept"] == "4 of 5"
    next(button for button in app.button if button.label == "Retrain on 4 features").click().run()
    smaller = get_run(2)
    assert load_rows(smaller).train.schema.feature_names == ["red", "nir", "slope", "soil"]
    assert load_results(smaller).test_set == load_results(run).test_set
    change = load_results(smaller).accuracy["value"] - load_results(run).accuracy["value"]
    shown = values(open_page("redundancy", run="1"))["Change in accuracy"]
    assert float(shown.replace("−", "-").split()[0]) == pytest.approx(100 * change, abs=0.051)


def test_a_smaller_model_is_compared_on_the_rows_that_both_were_tested_on(open_page, dataset_of, train_run):
    """Without its finer twin, a test row's value may be one that training has seen."""
    rng = np.random.default_rng(0)
    fine = rng.normal(size=400)
    frame = pd.DataFrame({"coarse": fine.round(2), "fine": fine, "cover": np.where(fine > 0, "wet", "dry")})
    train_run(dataset_of(frame.assign(fine=frame["fine"].where(frame.index > 3))))
    app = open_page("redundancy")
    app.button[0].click().run()
    rows = load_results(get_run(2)).test_rows
    assert rows < load_results(get_run(1)).test_rows
    assert f"of {rows} test rows" in open_page("redundancy", run="1").markdown[0].value


def test_importance_by_redundant_group(open_page, run):
    app = open_page("results")
    app.session_state["results-tab"] = "Importance"
    app.session_state["shuffled"] = "Groups correlated at 0.9 or more"
    table = app.run().dataframe[0].value
    assert set(table["Members"][:2]) == {"nir, nir_copy", "soil"}


def test_chosen_points_show_their_own_rows(open_page, run, survey, monkeypatch):
    monkeypatch.setattr(show, "pick_points", lambda figure, name: [3, 7])
    app = open_page("embeddings")
    listed, nearest, against, *_ = (each.value for each in app.dataframe)
    by_id = survey.set_index("sample_id")
    ids, near = (
        [re.search(r"sample_id (\d+)", name)[1] for name in each.iloc[:, 0]] for each in (listed, nearest)
    )
    assert listed["Row"].tolist() == [f"Line {int(each) + 2}, sample_id {each}" for each in ids]
    assert listed["True class"].tolist() == by_id.loc[ids, "cover"].tolist()
    assert nearest["Class"].tolist() == by_id.loc[near, "cover"].tolist()
    assert set(map(int, near)) <= set(load_rows(run).train.positions)
    assert float(against.set_index("Feature").at["nir", "This row"]) == by_id.at[ids[0], "nir"]


def test_points_can_be_coloured_by_anything(open_page, run, launched):
    app = open_page("embeddings")
    legends = {
        "Errors": '"Right"',
        "Confidence": "coloraxis",
        "Column: soil": '"clay"',
        "Column: slope": "(none)",
    }
    for label, expected in legends.items():
        box = next(box for box in app.selectbox if box.label == "Colour by")
        box.set_value(box.options.index(label)).run()
        assert expected in app.get("plotly_chart")[0].proto.spec
    assert len(launched) == 1


def test_a_stopped_diagnostic_waits_to_be_asked_again(open_page, run, launched):
    task = Task.of("redundancy")
    jobs.end_job(jobs.add_task(run.id, DIAGNOSE, task.text), "stopped")
    app = open_page("redundancy")
    assert "stopped" in app.info[0].value and not launched
    app.button[0].click().run()
    assert load_finding(run, task, "spearman").at["nir", "nir_copy"] == 1
