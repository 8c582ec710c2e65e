from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from zayan_core import ZayanError
from zayan_core.tables.schema import Role
from zayan_core.workspace.datasets import Dataset, Source
from zayan_core.workspace.partition import partition


def test_a_fifth_of_each_class_is_held_out(dataset_of, survey):
    split = partition(dataset_of(survey))
    assert pd.Series(split.test.labels).value_counts().tolist() == [16, 16, 16]
    assert sorted([*split.train.positions, *split.test.positions]) == list(range(240))
    assert list(split.train.features()) == ["red", "nir", "slope", "soil"]


def test_duplicates_do_not_straddle_the_split(dataset_of, survey):
    split = partition(dataset_of(pd.concat([survey.drop(columns="sample_id")] * 3)))
    assert len(split.test) == 144
    assert not set(split.train.positions % 240) & set(split.test.positions % 240)
    assert len(set(split.test.groups)) == 48


def test_groups_stay_whole_and_their_unlabelled_rows_stay_out_of_pretraining(dataset_of, survey):
    frame = survey.sort_values("cover", ignore_index=True).assign(field=np.arange(240) // 8)
    frame.loc[::8, "cover"] = None
    split = partition(dataset_of(frame))
    train, test, unlabelled = (
        set(frame["field"][rows.positions]) for rows in (split.train, split.test, split.unlabelled)
    )
    assert (len(train), len(test)) == (24, 6)
    assert not train & test
    assert unlabelled == train


def test_every_version_of_a_dataset_has_the_same_test_rows(dataset_of, survey):
    first = dataset_of(survey)
    frozen = partition(first).test.positions.tolist()
    for version in (first.with_role("red", Role.ignored), first.with_class("crop", "water")):
        assert partition(version).test.positions.tolist() == frozen
    fewer = partition(replace(first, left_out=("crop",)))
    assert fewer.test.positions.tolist() == [row for row in frozen if survey["cover"][row] != "crop"]
    assert fewer.classes == ["forêt", "water"]


def test_test_rows_that_training_saw_are_not_scored(dataset_of, survey):
    split = partition(dataset_of(survey[:200], survey[195:]))
    assert split.test.positions.tolist() == list(range(5, 45))
    assert split.warnings == ["The score leaves out 5 test rows with a training row's features."]
    with pytest.raises(ZayanError, match="Every test row has a training row's features"):
        partition(dataset_of(survey, survey[::-1]))


@pytest.mark.parametrize(("repeats", "scored", "verb"), [(1, 200, "includes 1"), (2, 199, "leaves out 2")])
def test_a_test_file_stays_whole_up_to_one_repeat_in_200(dataset_of, survey, repeats, scored, verb):
    split = partition(dataset_of(survey[:41], survey[41 - repeats :]))
    assert (len(split.train), len(split.test)) == (41, scored)
    assert [warning.startswith(f"The score {verb} test row") for warning in split.warnings] == [True]


def test_one_row_of_a_training_group_is_never_scored(dataset_of, survey):
    frame = survey.assign(field=np.r_[np.arange(31) // 4, 100 + np.arange(209) // 4])
    split = partition(dataset_of(frame[:30], frame[30:], roles=(("field", "group"),)))
    assert split.test.positions.tolist() == list(range(1, 210))


@pytest.mark.parametrize(("name", "sizes"), [("urban", (168, 507)), ("wilt", (4339, 500))])
def test_published_splits_are_whole(real_data, name, sizes):
    files = (
        Source.store((real_data / name / file).read_bytes(), file) for file in ("training.csv", "testing.csv")
    )
    split = partition(Dataset(name, *files))
    assert (len(split.train), len(split.test)) == sizes


def test_changing_the_features_given_out_leaves_the_next_ones_alone(dataset_of, survey):
    rows = partition(dataset_of(survey[:200], survey[200:])).train
    features = rows.features()
    features.loc[:, "red"] = 0.0
    assert rows.features()["red"].tolist() == survey["red"][:200].tolist()


def test_a_test_file_may_spell_classes_and_order_columns_its_own_way(dataset_of, survey):
    test = (
        survey[200:].iloc[:, ::-1].assign(cover=lambda rows: rows["cover"].str.upper().replace("CROP", "bog"))
    )
    split = partition(dataset_of(survey[:200], test))
    assert split.classes == ["crop", "forêt", "water", "bog"]
    assert [warning.split(": ")[1] for warning in split.warnings] == ["'crop'.", "'bog'."]


def test_rare_classes_train_and_are_named(dataset_of, train_run):
    run = train_run(dataset_of(pd.DataFrame({"b1": [0.1, 0.2, 0.6, 0.5, 0.9], "cover": list("aabbc")})))
    assert run.scored
    assert partition(run.dataset).warnings == [
        "These classes have no test rows, so they cannot be evaluated: 'c'."
    ]


def test_the_landsat_sample_has_its_publishers_split():
    from zayan_core.workspace.samples import landsat

    split = partition(landsat())
    assert (len(split.train), len(split.test), len(split.classes)) == (4435, 2000, 6)
    assert "flatters" in split.warnings[0]


def test_rows_without_a_group_are_unrelated_across_files(dataset_of, survey):
    fields = survey.assign(field=[None if row % 2 else f"f{row // 6}" for row in range(240)])
    split = partition(dataset_of(fields[:180], fields[180:], roles=(("field", "group"),)))
    assert (len(split.test), split.warnings) == (60, [])
