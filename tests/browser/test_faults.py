"""The real app on a disk that fills up, killed in mid-write, and with a run deleted under an open tab."""

import os
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.test_journey import upload
from tests.browser.test_labelling import press, wait_for
from tests.jobs.test_faults import LIMIT, dying_in_mid_write
from tests.labelling.scripted import BRIEFLY, join
from zayan_core.labelling.setup import Draw, start_study
from zayan_core.workspace.answers import answer_log
from zayan_core.workspace.datasets import list_datasets
from zayan_core.workspace.runs import delete_run, list_runs
from zayan_core.workspace.store import query

ROOT = Path(__file__).parents[2]
APP = "streamlit", "run", ROOT / "app.py", "--server.port={port}"


@pytest.fixture
def large(survey, tmp_path):
    """A table of 24,000 rows, in more than `LIMIT` bytes and less than Starlette would put on disk."""
    pd.concat([survey] * 100).to_csv(path := tmp_path / "large.csv", index=False)
    assert LIMIT < path.stat().st_size < 2**20
    return path


def test_an_app_killed_while_it_stores_an_upload(serve, tab, large, home):
    app = serve(*dying_in_mid_write(*APP))
    tab.goto(app.url)
    upload(tab, "Upload your samples", large)
    tab.get_by_test_id("stConnectionStatus").wait_for()
    assert app.process.wait(60) == -signal.SIGXFSZ
    assert [path.suffix for path in (home / "files").iterdir()] == [".partial"]
    assert not list_datasets()
    tab.goto(serve().url)
    upload(tab, "Upload your samples", large)
    wait_for(tab, "of 24,000 rows")


def fill(path, leave=0):
    with suppress(OSError), path.open("ab", buffering=0) as file:
        while file.write(bytes(2**20)):
            pass
    os.truncate(path, path.stat().st_size - leave)


def test_a_disk_that_fills_up(serve, tab, survey, dataset_of, train_run, home, large, tmp_path, monkeypatch):
    if subprocess.run("unshare -rm true", shell=True).returncode:
        pytest.skip("needs unshare, and the right to make a mount namespace")
    run = train_run(dataset_of(survey), **BRIEFLY)
    person, model = join(start_study(run, Draw(rows=10))), run.model_path.read_bytes()
    (disk := tmp_path / "disk").mkdir()
    mount = 'mount -t tmpfs -o size=16m small "$ZAYAN_HOME" && cp -a "$0"/. "$ZAYAN_HOME" && exec "$@"'
    command = "unshare", "-rm", "sh", "-c", mount, home, sys.executable, "-m", *APP
    app = serve(*command, env={"ZAYAN_HOME": str(disk)})
    inside = Path(f"/proc/{app.process.pid}/root{disk}")
    annotator = tab.context.browser.new_page()
    annotator.goto(f"{app.url}/?annotator={person.token}")
    wait_for(annotator, "Row 1 of 10")

    fill(inside / "filler", leave=200_000)  # room for the database, but not for a table or a model
    tab.goto(f"{app.url}/data")
    tab.get_by_role("button", name="Add a table").click()
    upload(tab, "Upload your samples", large)
    wait_for(tab, "No space left on device")
    tab.goto(f"{app.url}/train")
    tab.get_by_role("button", name="Start training").click()
    expect(tab.get_by_test_id("stAlertContentError")).to_contain_text("space")

    tab.goto("about:blank")
    for _ in range(3):  # SQLite gives its working files back a moment after each use
        fill(inside / "filler")
        tab.wait_for_timeout(200)
    press(annotator, "12")
    wait_for(annotator, "2 answers kept in this browser")
    tab.goto(f"{app.url}/results?run=1")
    expect(tab.get_by_test_id("stAlertContentError")).to_contain_text("disk is full")

    (inside / "filler").unlink()
    wait_for(annotator, "2 answered", "All answers are saved")
    tab.reload()
    wait_for(tab, "Macro AUC")
    for page in (tab, annotator):
        expect(page.get_by_test_id("stException")).to_have_count(0)
        page.goto("about:blank")
    monkeypatch.setenv("ZAYAN_HOME", str(after := shutil.copytree(inside, tmp_path / "after")))
    assert answer_log(1)["label"].tolist() == [0, 1]
    assert [each.job.state for each in list_runs().values()] == ["failed", "done"]
    assert (list_runs()[1].model_path.read_bytes(), len(list_datasets())) == (model, 1)
    assert query("PRAGMA integrity_check")[0][0] == "ok"
    assert not list(after.rglob("*.partial"))


def test_a_run_is_deleted_under_a_slider_and_a_download(serve, tab, survey, dataset_of, train_run):
    run, app = train_run(dataset_of(survey), **BRIEFLY), serve()
    second = tab.context.browser.new_page()
    second.goto(f"{app.url}/predict")
    second.get_by_role("button", name="Download model").click()
    download = second.get_by_role("button", name="Download without training rows")
    download.wait_for()
    tab.goto(f"{app.url}/robustness")
    tab.get_by_role("slider").wait_for()
    delete_run(run.id)
    tab.get_by_role("slider").press("End")
    wait_for(tab, "No model has been trained yet")
    download.click()
    wait_for(second, "Failed to generate file")
    for page in (tab, second):
        expect(page.get_by_test_id("stException")).to_have_count(0)
