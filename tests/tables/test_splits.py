import numpy as np
import pandas as pd
import pytest

from zayan_core.tables.splits import group_ids, hold_out, repeat_ids


@pytest.mark.parametrize("seed", range(40))
def test_groups_stay_whole_and_every_class_keeps_training_rows(seed):
    rng = np.random.default_rng(seed)
    groups = rng.integers(rng.integers(1, 40), size=rng.integers(2, 300))
    labels = np.where(rng.random(len(groups)) < rng.random(), groups % 5, rng.integers(7, size=len(groups)))
    held = hold_out(labels, groups, 0.2, seed, every_class=True)
    assert not set(groups[held]) & set(groups[~held])
    assert set(labels[~held]) == set(labels)


def test_each_class_gives_its_share():
    labels = np.repeat(["a", "b", "c", "d"], [100, 20, 2, 1])
    held = hold_out(labels, np.arange(123), 0.2, 0, every_class=True)
    assert pd.Series(labels[held]).value_counts().to_dict() == {"a": 20, "b": 4, "c": 1}


def test_sites_that_hold_every_class_are_held_out_whole():
    labels, sites = np.random.default_rng(0).integers(6, size=500), np.arange(500) // 100
    assert hold_out(labels, sites, 0.2, 0, every_class=True).sum() == 100


def test_copies_share_an_id_unless_the_columns_are_too_coarse_to_differ():
    rows = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)))
    assert repeat_ids(pd.concat([rows] * 12)).tolist() == list(range(20)) * 12
    coarse = pd.DataFrame({"soil": np.arange(120) % 3, "aspect": np.arange(120) % 4})
    assert len(set(repeat_ids(coarse))) == 120


def test_rows_without_a_group_stand_alone():
    ids = group_ids(pd.Series(["a", None, "a", None]))
    assert ids[0] == ids[2]
    assert len(set(ids)) == 3
