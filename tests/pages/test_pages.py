import re

import numpy as np
import pytest

from zayan_core.jobs import runner
from zayan_core.workspace.datasets import add_dataset, list_datasets
from zayan_core.workspace.runs import get_run, list_runs


def text(elements):
    """As the reader sees it, without Markdown's escapes."""
    return re.sub(r"\\(.)|\u2060", r"\1", " ".join(element.value for element in elements))


def click(app, label):
    assert not next(button for button in app.button if button.label == label).click().run().exception


def upload(app, label, name, data):
    assert (
        not next(each for each in app.file_uploader if label in each.label).upload(name, data).run().exception
    )


def open_tab(app, key, title):
    app.session_state[key] = title
    assert not app.run().exception


def metrics(app):
    return {metric.label: metric.value for metric in app.metric}


@pytest.fixture
def in_process(monkeypatch):
    monkeypatch.setattr(runner, "launch", runner.run_job)


@pytest.mark.parametrize(
    "name", ["train", "results", "predict", "runs", "embeddings", "redundancy", "robustness"]
)
def test_an_empty_page_says_what_to_do_next(open_page, name):
    app = open_page(name)
    assert "yet" in text(app.info)
    assert app.get("page_link")


def test_three_clicks_train_the_sample(open_page, in_process):
    app = open_page("data")
    click(app, "Use the Landsat sample")
    click(app, "Train a model")
    click(app, "Start training")
    assert re.search(r"right on (89|9\d)\.\d% of 2,000 test rows", text(app.success))
    assert "flatters" in text(open_page("results").warning)


def test_an_upload_is_shown_on_every_tab(open_page, survey):
    app = open_page("data")
    frame = survey.assign(lon=np.linspace(5, 6, 240), lat=np.linspace(46, 47, 240) ** 1.01)
    upload(app, "Upload your samples", "plots.csv", frame.to_csv(index=False, sep=";", decimal=",").encode())
    assert metrics(app) == {"Training rows": "192", "Features": "4", "Classes": "3"}
    for title, charts in {
        "Columns": 1,
        "Classes": 1,
        "Profiles": 2,
        "Map": 2,
        "Gaps and duplicates": 1,
    }.items():
        open_tab(app, "data-tab", title)
        assert len(app.get("plotly_chart")) == charts
    assert "22 missing cells" in text(app.markdown)
    open_tab(app, "data-tab", "How it was read")
    assert "Detected: semicolon" in [box.options[0] for box in app.selectbox]


def test_a_test_file_and_another_target(open_page, dataset_of, survey):
    add_dataset(dataset_of(survey[:200]))
    app = open_page("data")
    open_tab(app, "data-tab", "Test file")
    app.session_state["data-tab"] = "Test file"
    upload(app, "Upload a test file", "later.csv", survey[200:].to_csv(index=False).encode())
    assert "40 rows of later.csv" in text(app.markdown)
    next(box for box in app.selectbox if box.label.startswith("Target")).select("red").run()
    assert "continuous" in text(app.error)
    assert list_datasets()[1].target == "red"


def test_a_file_that_is_no_table_gets_one_sentence(open_page):
    app = open_page("data")
    upload(app, "Upload your samples", "scene.png", b"\x89PNG\r\n\x1a\n" + bytes(100))
    assert len(app.error) == 1
    assert "scene.png" in text(app.error)


def test_the_form_passes_on_only_what_was_changed(open_page, dataset_of, survey, in_process):
    add_dataset(dataset_of(survey))
    app = open_page("train")
    assert all(widget.help for widget in (*app.number_input, *app.toggle))
    next(field for field in app.number_input if field.label == "Steps").set_value(20).run()
    click(app, "Start training")
    assert get_run(1).plan.settings == {"steps": 20}


def test_results_has_every_score_with_its_interval(open_page, dataset_of, survey, train_run):
    train_run(dataset_of(survey))
    app = open_page("results")
    assert list(metrics(app)) == ["Accuracy", "Macro precision", "Macro recall", "Macro F1", "Macro AUC"]
    assert all(" to " in metric.delta for metric in app.metric)
    for title, firsts in {
        "Each class": ["crop", "Common"],
        "Details": ["ZAYAN: Accuracy", "General"],
    }.items():
        open_tab(app, "results-tab", title)
        assert [table.value.iloc[0, 0] for table in app.dataframe] == firsts


def test_a_useless_model_is_called_that(open_page, dataset_of, survey, train_run, in_process):
    train_run(dataset_of(survey.assign(cover=survey["cover"].sample(frac=1, random_state=0).to_numpy())))
    for name in ("results", "predict", "redundancy"):
        assert "no better than guessing" in text(open_page(name).error)


def test_rows_without_a_label_are_predicted(open_page, dataset_of, survey, train_run):
    train_run(dataset_of(survey.assign(cover=survey["cover"].where(survey.index >= 12))))
    app = open_page("predict")
    assert metrics(app)["Rows classified"] == "12"
    assert (app.dataframe[0].value["prediction"] == survey["cover"][:12]).mean() > 0.8


def test_an_uploaded_model_predicts_uploaded_rows_also_after_a_refresh(
    open_page, dataset_of, survey, train_run
):
    model, app = train_run(dataset_of(survey)).model_path.read_bytes(), open_page("predict")
    upload(app, "Model file", "cut.safetensors", model[:500])
    assert "cut short" in text(app.error)
    app = open_page("predict")
    upload(app, "Model file", "theirs.safetensors", model)
    upload(app, "Upload rows to classify", "new.csv", survey[["red", "soil"]].to_csv().encode())
    assert "lacks the columns 'nir' and 'slope'" in text(app.error)
    upload(app, "Upload rows to classify", "new.csv", survey[:30].to_csv().encode())
    assert metrics(open_page("predict", run="2"))["Rows classified"] == "30"
    assert "uploaded" in text(open_page("results", run="2").info)


def test_runs_are_listed_compared_renamed_and_deleted(open_page, dataset_of, survey, train_run):
    for gamma in (0, 1):
        train_run(dataset_of(survey), gamma=gamma)
    app = open_page("runs")
    assert app.dataframe[0].value["Test set"].tolist() == [1, 1]
    assert app.multiselect[0].value == [2, 1]
    app.text_input[0].set_value("With γ")
    click(app, "Save")
    assert get_run(2).name == "With γ"
    click(app, "Delete this run")
    assert list(list_runs()) == [1]
    assert "not available" in text(open_page("results", run="2").warning)
