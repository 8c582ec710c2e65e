"""The error matrix, the spatial check, and doubtful samples. Their jobs run in this process."""

import numpy as np
import pandas as pd
import pytest

from zayan_core.analysis.doubts import doubtful_labels
from zayan_core.jobs import runner
from zayan_core.jobs.diagnose import ensure
from zayan_core.ui.corrections import Choices
from zayan_core.ui.doubts import OUT_OF_FOLD, UNLABELLED
from zayan_core.workspace import samples, versions
from zayan_core.workspace.datasets import add_dataset, list_datasets
from zayan_core.workspace.findings import load_finding
from zayan_core.workspace.partition import partition
from zayan_core.workspace.results import load_results
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.runs import get_run


@pytest.fixture(autouse=True)
def in_process(monkeypatch):
    monkeypatch.setattr(runner, "launch", runner.run_job)


def show(app, **state):
    for key, value in state.items():
        app.session_state[key.replace("_", "-")] = value
    assert not app.run().exception and not app.error
    return {metric.label: metric.value for metric in app.metric}


def click(app, label):
    assert not next(button for button in app.button if button.label == label).click().run().exception


def test_the_error_matrix_adds_up_and_the_report_is_offered(open_page, dataset_of, survey, train_run):
    train_run(dataset_of(survey.assign(cover=survey["cover"].replace({"crop": "Total"}))))
    app = open_page("results")
    numbers = show(app, results_tab="Error matrix")
    shares = [numbers[name] for name in numbers if name != "Kappa"]
    assert sum(float(share[:-1]) for share in shares) == pytest.approx(100, abs=0.15)
    show(app, results_tab="Report")
    assert "192 labelled rows" in app.code[0].value and app.get("download_button")


def test_most_of_the_top_doubts_on_landsat_are_the_flipped_labels(train_run):
    clean, rng = samples.landsat(), np.random.default_rng(0)
    split = partition(clean)
    flipped = rng.choice(len(split.train), len(split.train) // 20, replace=False)
    labels = {
        row: rng.choice([name for name in split.classes if name != split.train.labels[row]])
        for row in flipped
    }
    run = train_run(versions.corrected(clean, labels))
    ensure(run, OUT_OF_FOLD)
    rows = load_rows(run)
    found = doubtful_labels(rows.codes(rows.train), load_finding(run, OUT_OF_FOLD, "proba").to_numpy())
    assert found["row"][: len(flipped)].isin(flipped).mean() > 0.7


def test_correct_a_field_label_a_row_and_retrain(open_page, dataset_of, survey, train_run):
    frame = survey.sort_values("cover", ignore_index=True).assign(field=np.arange(240) // 8)
    frame.loc[::8, "cover"] = None
    frame.loc[1:7, "cover"] = "forêt"  # a field of crops
    run = train_run(dataset_of(frame, survey[:60].assign(red=0.2, field=np.arange(100, 160))))

    app = open_page("doubts")
    show(app, whole=True)
    first = app.dataframe[0].value.iloc[0]
    assert first[["Rows", "Label", "Suggested"]].tolist() == [7, "forêt", "crop"]

    rows = load_rows(run)
    show(app, doubts_tab="Rows to label")
    assert len(app.dataframe[0].value) == len(rows.unlabelled) == 30
    Choices(run).save({rows.unlabelled.positions[0]: "crop", rows.train.positions[0]: "(no label)"})
    app = open_page("doubts")
    assert show(app)["Your changes"] == "2"
    assert set(app.dataframe[0].value["Your label"].dropna()) == {"(no label)"}
    click(app, "Retrain with 2 changes")
    assert "of the same 60 test rows" in app.info[0].value
    assert load_results(get_run(2)).test_set == load_results(run).test_set

    assert "Download the corrected table" in [each.label for each in open_page("data").get("download_button")]

    show(app, doubts_tab="Your changes")
    assert app.dataframe[0].value.fillna("")[["Was", "Is now"]].to_numpy().tolist() == [
        ["", "crop"],
        ["forêt", ""],
    ]
    app.session_state["doubts-tab"] = "Your changes"
    click(app, "Undo all changes")
    assert list(list_datasets().values()) == [run.dataset]


def test_no_row_of_a_test_group_is_offered_for_labelling(dataset_of, survey, train_run):
    frame = survey.sort_values("cover", ignore_index=True).assign(field=np.arange(240) // 8)
    frame.loc[frame.index % 8 < 2, "cover"] = None
    ensure(run := train_run(dataset_of(frame)), UNLABELLED)
    rows = load_rows(run)
    offered = frame["field"][rows.unlabelled.positions[load_finding(run, UNLABELLED, "ranked")["row"]]]
    assert set(offered) == set(frame["field"]) - set(frame["field"][rows.test.positions])
    assert offered[:24].is_unique


def test_the_spatial_check_from_start_to_maps(open_page, dataset_of, survey):
    add_dataset(dataset_of(survey))
    assert "need coordinates" in open_page("spatial").info[0].value
    places = pd.DataFrame(np.random.default_rng(0).random((240, 2)) + 50, columns=["lon", "lat"])
    add_dataset(dataset_of(survey.join(places)))
    app = open_page("spatial")
    for label, value in {"Folds": 2, "Steps": 20}.items():
        next(field for field in app.number_input if field.label == label).set_value(value)
    assert "taken as degrees" in " ".join(each.value for each in app.run().caption)
    click(app, "Start the spatial check")
    for title in ("Errors", "Folds", "Samples", "Each class"):
        assert list(show(app, spatial_tab=title)) == ["Block folds", "Random folds", "Change"]
        assert len(app.get("plotly_chart")) == 1


@pytest.mark.parametrize("columns", [["soil", "cover"], ["nir", "cover"]])
def test_doubts_on_a_tiny_table_and_on_one_without_numbers(open_page, dataset_of, survey, train_run, columns):
    frame = survey[columns][: 60 if "soil" in columns else 7]
    train_run(dataset_of(frame), steps=10)
    app = open_page("doubts")
    assert app.metric[-1].value == "0" and all("guessing" in each.value for each in app.error)
