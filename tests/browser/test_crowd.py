"""Ten browsers label at once while a model trains. It is heavy, so it runs only with ZAYAN_TEST_CROWD=1."""

import os
import random

import pytest

from tests.browser.test_labelling import wait_for
from tests.jobs.test_jobs import ENDLESS
from tests.jobs.test_jobs import wait_for as until
from tests.labelling.scripted import BRIEFLY, join
from zayan_core.jobs.runner import launch
from zayan_core.jobs.start import add_training
from zayan_core.labelling.setup import Draw, start_study
from zayan_core.ui.labelling.annotator import own_order
from zayan_core.workspace.answers import answer_log, standing_answers
from zayan_core.workspace.jobs import get_job
from zayan_core.workspace.studies import load_deck

PEOPLE, ROWS = 10, 40


@pytest.mark.skipif(not os.environ.get("ZAYAN_TEST_CROWD"), reason="set ZAYAN_TEST_CROWD=1 to run it")
def test_ten_browsers_label_while_a_model_trains(serve, tab, survey, dataset_of, train_run):
    study = start_study(train_run(dataset_of(survey), **BRIEFLY), Draw(rows=ROWS))
    people = [join(study, f"Script {number}") for number in range(PEOPLE)]
    app = serve(env={"ZAYAN_URL": "http://127.0.0.1"})  # shared, so that each passes the gate
    pages = [tab.context.browser.new_page() for _ in people]  # each in a context of its own
    for page, person in zip(pages, people, strict=True):
        page.goto(f"{app.url}/?annotator={person.token}")
        wait_for(page, f"Row 1 of {ROWS}")
    _, job_id = add_training(dataset_of(survey), ENDLESS)
    launch(job_id)
    until(lambda: get_job(job_id).seconds_left)
    before = get_job(job_id).done

    labels = [random.Random(person.id).choices(range(3), k=ROWS) for person in people]
    for row in range(ROWS):
        for page, given in zip(pages, labels, strict=True):
            page.keyboard.press(str(given[row] + 1))
    for page, person, given in zip(pages, people, labels, strict=True):
        wait_for(page, f"{ROWS} answered", "All answers are saved")
        assert not page.get_by_test_id("stAlert").count() + page.get_by_test_id("stException").count()
        standing = standing_answers(person.id)
        assert [standing[row]["label"] for row in own_order(load_deck(study), person).index] == given
    assert len(answer_log(study.id)) == PEOPLE * ROWS
    assert get_job(job_id).state == "running"
    assert get_job(job_id).done > before
