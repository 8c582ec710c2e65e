"""The labelling study in a browser, with scripted key presses for answers."""

import random
import re
import sys
from dataclasses import replace

import numpy as np
import pytest
from playwright.sync_api import expect
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg

from tests.labelling.scripted import BRIEFLY, join
from zayan_core.files import APP_FOLDER
from zayan_core.labelling import setup
from zayan_core.labelling.setup import Draw, start_study
from zayan_core.ui.labelling.annotator import own_order
from zayan_core.workspace.answers import answer_log, list_annotators, standing_answers
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.store import query
from zayan_core.workspace.studies import close_study, get_study, load_deck, load_key

# The product, with a mistake of the kind that a maintainer might make: data that is sent but never drawn.
LEAKY_APP = """
import streamlit as st
from zayan_core.ui.labelling import cards
from zayan_core.ui.shell import main
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.store import query
from zayan_core.workspace.studies import get_study, load_key

def sending_the_key(deck, rows, mount=cards._mount, **data):
    mount(deck, rows, unused=load_key(get_study(1)).rows["truth"].tolist(), **data)

cards._mount = sending_the_key
app = st.App(main)
"""


def press(tab, keys):
    for key in keys:
        tab.keyboard.press(key)


def wait_for(tab, *texts):
    for text in texts:
        expect(tab.get_by_text(text).first).to_be_visible()


def settle(tab, *texts):
    """Until the page is whole, so that two recordings of it hold the same elements."""
    wait_for(tab, *texts)
    tab.wait_for_selector("[data-test-script-state=notRunning]")


def stored(study):
    """The first annotator's labels, in their own order."""
    person = list_annotators(study.id)[0]
    standing = standing_answers(person.id)
    return [standing[row]["label"] for row in own_order(load_deck(study), person).index if row in standing]


def choose_in_sheet(tab, row, label):
    tab.get_by_label(f"Label of row {row}", exact=True).select_option(label=label)


def test_label_refresh_crash_resume_close_and_score(serve, tab, survey, dataset_of, train_run):
    train_run(dataset_of(survey.replace({"crop": "<b>a*b*c</b>"})), **BRIEFLY)
    app = serve()
    tab.goto(f"{app.url}/labelling")
    tab.get_by_role("spinbutton", name="Rows").fill("12")
    press(tab, ["Enter"])
    wait_for(tab, "a study of 12 rows")
    tab.get_by_role("button", name="Start the study").click()
    link = tab.get_by_role("link", name="Open").get_attribute("href")
    tab.goto(link)
    tab.get_by_label("Your name").fill("Script A")
    tab.get_by_text("No", exact=True).click()
    tab.get_by_role("button", name="Start").click()
    wait_for(tab, "Row 1 of 12")
    expect(tab.locator("a[href]:not([href^='#'])")).to_have_count(0)
    study = get_study(1)

    tab.get_by_role("button", name="<b>a*b*c</b>").dblclick()  # counts once
    press(tab, ["ArrowUp", "2", "3", "ArrowLeft", "?", "1"])  # faster than the server answers
    wait_for(tab, "4 answered", "All answers are saved")
    assert stored(study) == [0, 1, -1, 0]
    assert answer_log(1)["sure"].fillna(-1).tolist() == [-1, 0, -1, -1, -1]
    tab.reload()
    wait_for(tab, "Row 5 of 12")

    app.kill()
    press(tab, "23")
    wait_for(tab, "2 answers kept in this browser")
    tab.goto("about:blank")
    app.start()
    tab.goto(link)
    wait_for(tab, "Row 7 of 12", "All answers are saved")
    assert stored(study) == [0, 1, -1, 0, 1, 2]

    second = tab.context.browser.new_page()
    second.goto(link)
    second.get_by_role("tab", name="Sheet").click()
    wait_for(second, "6 of 12 answered")
    choose_in_sheet(second, 11, "water")
    choose_in_sheet(second, 12, "forêt")
    wait_for(second, "8 of 12 answered", "All answers are saved")
    query("CREATE TRIGGER refuse BEFORE INSERT ON answers BEGIN SELECT RAISE(FAIL, 'disk is full'); END")
    press(tab, "1111")
    wait_for(tab, "disk is full", "4 answers kept in this browser")
    query("DROP TRIGGER refuse")
    wait_for(tab, "All answers are saved")
    second.get_by_role("tab", name="Cards").click()
    wait_for(second, "That was all of them")
    labels = [0, 1, -1, 0, 1, 2, 0, 0, 0, 0, 2, 1]
    assert stored(study) == labels

    second.goto(f"{app.url}/labelling")
    second.get_by_role("button", name="Close and score").click()
    second.get_by_role("button", name="Close the study").click()
    truth = load_key(study).rows["truth"][own_order(load_deck(study), list_annotators(1)[0]).index]
    accuracy = (
        second.get_by_test_id("stMetric").filter(has_text="Human accuracy").get_by_test_id("stMetricValue")
    )
    expect(accuracy).to_have_text(f"{(truth == labels).sum() / 11:.0%}")
    press(tab, "2")  # in the tab that has not heard of the closing
    wait_for(tab, "This study is closed", "This answer is locked")
    assert stored(study) == labels


def test_an_edit_in_the_sheet_outlives_the_app_and_the_page(serve, tab, survey, dataset_of, train_run):
    study = start_study(train_run(dataset_of(survey), **BRIEFLY), Draw(rows=12))
    app = serve()
    link = f"{app.url}/?annotator={join(study).token}"
    tab.goto(link)
    tab.get_by_role("tab", name="Sheet").click()
    wait_for(tab, "0 of 12 answered")
    tab.get_by_label("Label of row 1", exact=True).focus()
    press(tab, ["w", "Enter", "c", "r", "Enter"])
    wait_for(tab, "2 of 12 answered", "All answers are saved")
    assert stored(study) == [2, 0]

    app.kill()
    choose_in_sheet(tab, 1, "")
    choose_in_sheet(tab, 3, "forêt")
    tab.get_by_label("How sure of row 3").select_option(label="certain")
    wait_for(tab, "3 answers kept in this browser")
    tab.goto("about:blank")
    app.start()
    tab.goto(link)
    wait_for(tab, "2 answered", "All answers are saved")
    assert stored(study) == [0, 1]
    assert answer_log(study.id).iloc[-1][["sure", "via"]].tolist() == [2, "sheet"]

    tab.get_by_role("tab", name="Sheet").click()
    tab.get_by_role("button", name="nir").click()
    rows = own_order(load_deck(study), list_annotators(study.id)[0])
    lowest = tab.locator("tbody select").first
    expect(lowest).to_have_accessible_name(f"Label of row {rows['nir'].argmin() + 1}")
    lowest.select_option(label="water")
    wait_for(tab, "All answers are saved")
    assert standing_answers(list_annotators(study.id)[0].id)[rows["nir"].idxmin()]["label"] == 2


def record(tab, url, visit):
    """Every element and every response that the browser is sent during a visit."""
    page, frames, fetched = tab.context.browser.new_page(), [], set()

    def keep(route):
        fetched.add(route.fetch().body())
        route.continue_()

    page.on("websocket", lambda socket: socket.on("framereceived", lambda frame: frames.append(frame)))
    page.route(re.compile(r"^http://[^/]+/(?!static/)"), keep)  # static files are Streamlit's own code
    page.goto(url)
    visit(page)
    page.unroute_all(behavior="wait")
    page.close()
    messages = [ForwardMsg.FromString(frame) for frame in frames]
    # Receipts are the browser's own random numbers, coming back.
    elements = {re.sub(r"received.*?\]", "", str(each.delta)) for each in messages if each.HasField("delta")}
    pages = {each.url_pathname for message in messages for each in message.navigation.app_pages}
    return elements | fetched, b"".join([*frames, *fetched]), pages


def first_card(page):
    settle(page, "Row 1 of", "All answers are saved")


def every_view(page):
    first_card(page)
    press(page, "1")
    settle(page, "1 answered", "All answers are saved")
    page.reload()
    settle(page, "Row 2 of")
    for title, sign in {
        "Sheet": "1 of 40 answered",
        "Training examples": "learned from",
        "Practice": "Practice row 1",
    }.items():
        page.get_by_role("tab", name=title).click()
        settle(page, sign)
    close_study(1)
    page.reload()
    settle(page, "This study is closed", "Row 2 of")


@pytest.fixture
def twins(survey, dataset_of, train_run, monkeypatch, tmp_path):
    """Yields two studies, each in its own workspace, with the same features under the same row ids. Their
    labels, predictions, source ids and source order differ, so whatever depends on those differs too."""

    def each_twin():
        for twin in (0, 1):
            monkeypatch.setenv("ZAYAN_HOME", str(tmp_path / f"twin-{twin}"))
            test = survey[200:].assign(
                cover=np.roll(survey["cover"][200:], twin), sample_id=[f"SECRET{twin}{n}" for n in range(40)]
            )
            order, ids = (
                np.roll(range(40), 7 * twin),
                [f"BCDFG-{n:02}" for n in random.Random(0).sample(range(40), 40)],
            )
            run = train_run(dataset_of(survey[:200], test.iloc[order]), **BRIEFLY)
            rows = load_rows(run)
            rows = replace(rows, proba=np.roll(rows.proba ** (1 + twin), twin, axis=1))
            monkeypatch.setattr(setup, "load_rows", lambda _, rows=rows: rows)
            monkeypatch.setattr(setup, "_letters", lambda: "BCDFG")
            monkeypatch.setattr(setup, "_row_ids", lambda *_, ids=[ids[n] for n in order]: ids)
            yield start_study(run, Draw(rows=40))

    return each_twin()


def test_nothing_that_an_annotator_receives_depends_on_the_answers(serve, tab, twins, tmp_path):
    (tmp_path / "leaky.py").write_text(LEAKY_APP)
    honest, leaky, keys = [], [], []
    for study in twins:
        app, token = serve(), join(study).token
        planted = serve(
            sys.executable,
            "-m",
            "streamlit",
            "run",
            tmp_path / "leaky.py",
            "--server.port={port}",
            "--server.address=127.0.0.1",
            "--browser.gatherUsageStats=false",
            env={"PYTHONPATH": str(APP_FOLDER)},
        )
        leaky.append(record(tab, f"{planted.url}/?annotator={token}", first_card)[0])
        received, raw, pages = record(tab, f"{app.url}/?annotator={token}", every_view)
        honest.append(received)
        keys.append(load_key(study).rows.sort_index())
        assert str(load_deck(study).rows["nir"].iloc[0]).encode() in raw  # the recording does see the rows
        assert b"SECRET" not in raw
        assert pages == {""}
    assert (keys[0] != keys[1]).any().all()
    assert honest[0] == honest[1]
    difference = leaky[0] ^ leaky[1]
    assert difference
    assert all("unused" in element for element in difference)
