"""Links and tabs that have gone out of date, and files that cannot be opened, on every page."""

import pickle
import sqlite3
from contextlib import closing

import pytest

from tests.labelling.scripted import BRIEFLY
from tests.pages.test_pages import click, text, upload
from zayan_core.cli import main
from zayan_core.jobs import runner
from zayan_core.labelling.setup import Draw, start_study
from zayan_core.ui.shell import PAGES
from zayan_core.workspace.datasets import delete_dataset, list_datasets
from zayan_core.workspace.runs import delete_run, list_runs
from zayan_core.workspace.studies import delete_study, list_studies

NAMES = [name for section in PAGES.values() for name in section]


@pytest.fixture(autouse=True)
def no_workers(monkeypatch):
    monkeypatch.setattr(runner, "launch", lambda job_id: None)


@pytest.fixture
def run(dataset_of, survey, train_run):
    return train_run(dataset_of(survey), **BRIEFLY)


def test_a_stale_link_says_so_and_shows_what_there_is(open_page, run):
    start_study(run, Draw(rows=10))
    for name in NAMES:
        for stale in ("999", "../<b>"):
            app = open_page(name, **dict.fromkeys(("run", "dataset", "study", "experiment"), stale))
            assert "not available" in text(app.warning), name


def test_a_run_is_deleted_while_every_page_shows_it(open_page, run, dataset_of, survey, train_run):
    newer = train_run(dataset_of(survey), **BRIEFLY)
    tabs = {name: open_page(name) for name in NAMES}
    showing = [name for name, app in tabs.items() if app.query_params.get("run") in ("2", ["2"])]
    assert {"results", "predict", "runs"} <= set(showing)
    delete_run(newer.id)
    for name, app in tabs.items():
        assert not app.run().exception, name
        assert ("not available" in text(app.warning)) == (name in showing), name
    delete_run(run.id)
    for name, app in tabs.items():
        assert not app.run().exception, name


@pytest.mark.parametrize(
    ("name", "button", "delete", "kept"),
    [
        ("runs", "Delete this run", delete_run, list_runs),
        ("labelling", "Delete this study", delete_study, list_studies),
        ("data", "Remove this table", delete_dataset, list_datasets),
    ],
)
def test_a_click_meant_for_what_is_gone_falls_on_nothing_else(
    open_page, dataset_of, survey, train_run, name, button, delete, kept
):
    for rows in (200, 240):
        start_study(train_run(dataset_of(survey[:rows]), **BRIEFLY), Draw(rows=10))
    app = open_page(name)
    delete(2)
    click(app, button)
    assert list(kept()) == [1]
    assert "not available" in text(app.warning)


def test_a_newer_workspace_is_left_as_it_is(open_page, run, home, survey, tmp_path, capsys):
    with closing(sqlite3.connect(home / "workspace.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")

    def contents():
        return {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}

    before = contents()
    for name in NAMES:
        assert "newer ZAYAN Lab" in text(open_page(name).error), name
    survey[:100].to_csv(tmp_path / "new.csv")
    assert main(["train", str(tmp_path / "new.csv"), "--target", "cover"]) == 2
    assert "newer ZAYAN Lab" in capsys.readouterr().err
    assert before.items() <= contents().items()


def test_a_bad_model_file_is_one_sentence_and_adds_no_run(open_page, run, survey, tmp_path, capsys):
    whole, marker = run.model_path.read_bytes(), tmp_path / "executed"

    class Trap:
        def __reduce__(self):
            return open, (str(marker), "w")

    survey.to_csv(tmp_path / "rows.csv")
    for data, sentence in [
        (whole[:-1], "cut short"),
        (pickle.dumps(Trap()), "not a ZAYAN Lab model"),
        (whole.replace(b'format_version\\": 1', b'format_version\\": 9'), "newer ZAYAN Lab"),
    ]:
        upload(app := open_page("predict"), "Model file", "model.safetensors", data)
        assert sentence in text(app.error)
        (tmp_path / "model").write_bytes(data)
        assert (
            main(
                ["predict", *(str(tmp_path / each) for each in ("model", "rows.csv")), f"--out={marker}.csv"]
            )
            == 2
        )
        assert sentence in capsys.readouterr().err
    assert list(list_runs()) == [run.id]
    assert not list(tmp_path.glob("executed*"))
