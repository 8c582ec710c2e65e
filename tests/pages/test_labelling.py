import subprocess
import sys

import pytest

from tests.labelling.scripted import BRIEFLY, answer, filled, join
from tests.pages.test_pages import click, metrics, open_tab, text, upload
from zayan_core.labelling.setup import Draw, start_study
from zayan_core.workspace.answers import answer_log, invite, list_annotators
from zayan_core.workspace.studies import close_study, get_study, list_studies, load_key


@pytest.fixture
def study(train_run, dataset_of, survey):
    return start_study(train_run(dataset_of(survey), **BRIEFLY), Draw(rows=30))


def test_without_a_model_the_page_says_what_to_do(open_page):
    app = open_page("labelling")
    assert "yet" in text(app.info)
    assert app.get("page_link")


def test_set_up_shows_what_can_be_detected_and_makes_a_link_each(open_page, study):
    app = open_page("labelling")
    click(app, "New study")
    assert "a study of 48 rows can detect" in text(app.info)
    app.number_input[0].set_value(20)
    app.number_input[1].set_value(2).run()
    click(app, "Start the study")
    assert get_study(2).design.rows == 20
    assert [code.value.partition("=")[2] for code in app.code] == [each.token for each in list_annotators(2)]
    assert len(app.code) == 2


def test_an_open_study_shows_no_score_and_a_closed_one_all(open_page, study):
    truth = load_key(study).rows["truth"]
    answer(study, "Script *A*", truth)
    answer(study, "row_id", [-1, *truth[1:20]])
    answer(study, "Script C", [-1] * 30)
    app = open_page("labelling")
    assert not [*app.metric, *app.dataframe]
    close_study(study.id)
    assert metrics(app.run())["Majority vote"] == "100%"
    assert all(" to " in each.delta for each in app.metric)
    for title, charts in {
        "Scores": 1,
        "Confusions": 3,
        "Each class": 2,
        "Rows to check": 1,
        "Method and history": 1,
    }.items():
        open_tab(app, "closed-study-tab", title)
        assert len(app.get("plotly_chart")) == charts
    assert len(app.dataframe[0].value) == 80


def test_import_lists_problems_and_asks_before_replacing(open_page, study):
    answer(study, "Script A", [-1] * 30)
    sheet, app = filled(study), open_page("labelling")
    sheet.loc[0, "human_label"] = "wter"

    def stay():
        app.session_state["open-study-tab"] = "Offline sheets"
        return app

    upload(stay().run() and stay(), "Filled sheet", "a.csv", sheet.to_csv(index=False).encode())
    assert app.dataframe[0].value["Found"].tolist() == ["wter"]
    stay().text_input[0].set_value("Script A").run()
    assert next(each for each in app.button if each.label == "Import 0 answers").disabled
    stay().checkbox[1].check().run()
    click(stay(), "Import 29 answers")
    assert (answer_log(study.id).query("stands")["label"] >= 0).sum() == 29


def test_an_annotator_must_answer_both_questions(open_page, study):
    app = open_page("labelling", annotator=invite(study.id).token)
    app.text_input[0].set_value("Script A")
    click(app, "Start")
    assert "Say whether" in text(app.error)
    app.radio[0].set_value("Yes, or I may have")
    click(app, "Start")
    assert [(each.name, each.seen) for each in list_annotators(study.id)] == [("Script A", True)]
    assert "no longer in use" in text(open_page("labelling", annotator="guess").error)


def test_deleting_a_run_keeps_its_study_and_deleting_a_study_counts_its_answers(open_page, study):
    answer(study, "Script A", [0] * 7)
    app = open_page("runs")
    assert "studies stay" in text(app.markdown)
    click(app, "Delete this run")
    app = open_page("labelling")
    assert "its 7 answers will be gone" in text(app.markdown)
    click(app, "Delete this study")
    assert not list_studies()


def test_no_view_needs_torch(study):
    answer(study, "Script B", [0] * 30)
    close_study(study.id)
    code = f"""
import sys
from streamlit.testing.v1 import AppTest
from zayan_core.ui.shell import page
app = AppTest.from_string("from zayan_core.ui.shell import main; main()", default_timeout=60).run()
assert app.switch_page(str(page("labelling"))).run().metric
app.query_params["new"] = "1"
assert app.run().number_input
app.query_params["annotator"] = {join(study).token!r}
assert app.run().tabs and not app.exception
assert "torch" not in sys.modules"""
    subprocess.run([sys.executable, "-c", code], check=True)
