import io
import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from zayan_core import ZayanError
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.schema import Role
from zayan_core.workspace import versions
from zayan_core.workspace.datasets import Dataset, Source, add_dataset, list_datasets
from zayan_core.workspace.partition import partition


@pytest.fixture
def dataset(dataset_of, survey):
    """A quarter of its rows have no label."""
    add_dataset(made := dataset_of(survey.assign(cover=survey["cover"].where(survey.index % 4 > 0))))
    return made


def scored(dataset):
    test = partition(dataset).test
    return test.positions.tolist(), test.labels.tolist(), test.groups.tolist()


def test_a_version_keeps_the_test_set_whatever_is_relabelled(dataset):
    split = partition(dataset)
    labels = dict.fromkeys([*split.unlabelled.positions, *split.train.positions[:50]], "water")
    version = versions.corrected(dataset, labels | dict.fromkeys(split.train.positions[50:60]))
    after = partition(version)
    assert scored(version) == scored(dataset)
    assert len(after.train) == len(split.train) + 60 - 10
    assert after.unlabelled.positions.tolist() == split.train.positions[50:60].tolist()
    assert set(after.train.labels[np.isin(after.train.positions, list(labels))]) == {"water"}


def test_unlabelling_a_copy_of_a_test_row_does_not_bring_that_row_back(dataset_of, survey):
    dataset = dataset_of(survey[:200], survey[195:])
    assert scored(versions.corrected(dataset, {199: None})) == scored(dataset)


def test_no_corrected_label_is_ever_scored(dataset_of, survey):
    """Taking the test file away makes test rows of some that were corrected."""
    version = versions.corrected(
        dataset_of(survey[:200], survey[200:]), dict.fromkeys(range(0, 200, 2), "crop")
    )
    test = partition(replace(version, test=None)).test
    assert test.labels.tolist() == survey["cover"][test.positions].tolist()


def test_test_rows_and_unknown_classes_are_refused(dataset):
    split = partition(dataset)
    with pytest.raises(ZayanError, match="no test row"):
        versions.save_corrections(dataset, {split.test.positions[0]: "crop"})
    with pytest.raises(ZayanError, match="no class 'bog'"):
        versions.save_corrections(dataset, {split.train.positions[0]: "bog"})
    assert len(list_datasets()) == 1


def test_corrections_gather_in_one_version_and_can_be_undone(dataset):
    rows = partition(dataset).unlabelled.positions[:8]
    with ThreadPoolExecutor(4) as tabs:
        list(tabs.map(lambda row: versions.save_corrections(dataset, {row: "crop"}), rows))
    _, version = versions.next_version(dataset)
    assert list(list_datasets().values()) == [version, dataset]
    assert version.name == "survey v2"
    assert versions.changes(dataset, version)["after"].to_dict() == dict.fromkeys(rows, "crop")

    versions.save_corrections(version, {rows[0]: "water", rows[1]: None})
    third = versions.next_version(version)[1]
    assert (third.name, len(third.source.edits)) == ("survey v3", 7)
    assert versions.changes(version, third).fillna("").to_numpy().tolist() == [
        ["crop", "water"],
        ["crop", ""],
    ]

    versions.save_corrections(dataset, dict.fromkeys(rows))
    assert versions.next_version(dataset) is None


def test_a_copy_of_the_target_does_not_become_a_feature(dataset_of, survey):
    dataset = dataset_of(survey.assign(code=pd.factorize(survey["cover"])[0]))
    version = versions.corrected(dataset, dict.fromkeys(partition(dataset).train.positions[:30], "crop"))
    assert version.schema().roles["code"] == Role.ignored


def test_the_corrected_file_keeps_a_copy_of_the_target_in_step(dataset_of, survey):
    codes = {"forêt": 10, "crop": 20, "water": 30}
    dataset = dataset_of(survey.assign(code=survey["cover"].map(codes), season="wet"))
    rows = partition(dataset).train.positions
    version = versions.corrected(dataset, dict.fromkeys(rows[:30], "crop") | {rows[30]: None})
    back = Dataset("back", Source.store(versions.corrected_file(version), "back.csv"), target="cover")
    frame = back.source.load().frame
    np.testing.assert_array_equal(frame["code"], frame["cover"].map(codes))
    assert (frame["cover"][rows[:30]] == "crop").all() and (frame["season"] == "wet").all()
    assert back.schema().roles["code"] == Role.ignored


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_the_corrected_file_differs_only_in_those_cells(survey, suffix):
    frame = survey.assign(cover=survey["cover"].map({"forêt": 10, "crop": 20, "water": 30}))
    write = {"csv": frame.to_csv, "xlsx": frame.to_excel, "parquet": frame.to_parquet}[suffix]
    write(buffer := io.BytesIO(), index=False)
    dataset = Dataset("survey", Source.store(buffer.getvalue(), f"survey.{suffix}"), target="cover")
    dataset = dataset.with_class("30", "lake")
    train = partition(dataset).train
    first, second = train.positions[train.labels == "10"][:2]
    data = versions.corrected_file(versions.corrected(dataset, {first: "lake", second: None}))
    expected = dataset.source.load().frame.astype({"cover": float})
    expected.loc[[first, second], "cover"] = 30, np.nan
    pd.testing.assert_frame_equal(Source.store(data, f"back.{suffix}").load().frame, expected)
    assert dataset.source.load().frame["cover"].tolist() == frame["cover"].tolist()


def test_a_version_cannot_be_read_so_that_its_rows_move(dataset):
    version = versions.corrected(dataset, {0: "crop"})
    with pytest.raises(ZayanError, match="would move the rows"):
        version.with_source(replace(version.source, options=ReadOptions(header_row=0)))
    kept = version.with_source(replace(version.source, options=ReadOptions(nodata=("0",))))
    assert kept.source.load().frame["cover"][0] == "crop"


def test_datasets_stored_without_edits_still_open(dataset):
    values = json.loads(dataset.to_json())
    del values["parent"], values["source"]["edits"]
    assert Dataset.from_json(json.dumps(values)) == dataset
