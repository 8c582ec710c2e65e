import sqlite3
from contextlib import closing

import pytest

from zayan_core import ZayanError
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.schema import Role
from zayan_core.workspace import datasets, runs


def test_a_dataset_comes_back_as_it_was_stored(dataset_of, survey):
    dataset = (
        dataset_of(survey, survey[:9], left_out=("crop",)).with_role("red", Role.id).with_class("water", None)
    )
    first = datasets.add_dataset(dataset)
    assert datasets.add_dataset(dataset) == first
    assert datasets.list_datasets() == {first: dataset}


def test_a_run_keeps_its_dataset_as_it_was_and_files_go_with_their_last_user(dataset_of, survey, home):
    dataset = dataset_of(survey)
    dataset_id, run = datasets.add_dataset(dataset), runs.add_run("first", dataset, runs.Plan())
    datasets.update_dataset(dataset_id, dataset.with_target("soil"))
    datasets.delete_dataset(dataset_id)
    assert runs.get_run(run.id).dataset == dataset
    assert len(list((home / "files").iterdir())) == 1
    runs.delete_run(run.id)
    assert not list((home / "files").iterdir()) + list((home / "runs").iterdir())
    with pytest.raises(ZayanError, match="no run 1"):
        runs.get_run(run.id)
    assert runs.add_run("second", None, runs.Plan()).id == 2


def test_names_stay_text():
    run, name = runs.add_run("x", None, runs.Plan()), "'); DROP TABLE runs; -- ../<b>"
    runs.rename_run(run.id, name)
    assert runs.get_run(run.id).name == name


def test_choices_about_columns_go_when_the_columns_do(dataset_of, survey):
    dataset = dataset_of(survey).with_role("red", Role.ignored)
    same = dataset.with_source(datasets.Source(dataset.source.digest, "s", ReadOptions(nodata=["0"])))
    headless = dataset.with_source(datasets.Source(dataset.source.digest, "s", ReadOptions(header_row=0)))
    assert (same.roles, headless.roles, headless.target) == (dataset.roles, (), None)


def test_a_newer_workspace_is_refused(home):
    runs.list_runs()
    with closing(sqlite3.connect(home / "workspace.sqlite")) as connection:
        connection.execute("PRAGMA user_version = 99")
    with pytest.raises(ZayanError, match="newer ZAYAN Lab"):
        runs.list_runs()
