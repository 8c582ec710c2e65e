import numpy as np
import pandas as pd
import pytest
from scipy import stats

from zayan_core import ZayanError
from zayan_core.analysis.cross_validation import Folding, corrected_margin
from zayan_core.experiments.preparation import Preparation
from zayan_core.experiments.rounds import Rounds
from zayan_core.experiments.samples import Samples
from zayan_core.tables.splits import fold_numbers
from zayan_core.workspace.partition import partition


@pytest.mark.parametrize("seed", range(20))
def test_folds_share_out_each_class_evenly(seed):
    rng = np.random.default_rng(seed)
    count, labels = rng.integers(2, 8), rng.choice(5, rng.integers(20, 200), p=[0.5, 0.3, 0.1, 0.08, 0.02])
    table = pd.crosstab(labels, fold_numbers(labels, np.arange(len(labels)), count, seed))
    assert table.shape[1] == count
    assert np.ptp(table.to_numpy(), axis=1).max() <= 1
    assert np.ptp(table.sum().to_numpy()) <= 1


@pytest.mark.parametrize("seed", range(20))
def test_groups_stay_whole_and_no_fold_is_empty(seed):
    rng = np.random.default_rng(seed)
    count = rng.integers(2, 7)
    groups = np.repeat(np.arange(size := count + rng.integers(12)), rng.integers(1, 40, size))
    labels = groups % 3 if seed % 2 else rng.integers(3, size=len(groups))
    folds = fold_numbers(labels, groups, count, seed)
    assert pd.Series(folds).groupby(groups).nunique().max() == 1
    assert len(set(folds)) == count


def test_folds_cover_the_training_rows_and_never_touch_the_test_set(samples):
    splits = samples.folds(4, seed=1)
    assert sorted(np.concatenate([split.test for split in splits])) == list(range(192))
    assert all(sorted([*split.train, *split.test]) == list(range(192)) for split in splits)
    assert list(samples.test_split.test) == list(range(192, 240))
    inner = samples.folds(3, seed=1, within=splits[0].train)
    assert sorted(np.concatenate([split.test for split in inner])) == list(splits[0].train)


def test_unlabelled_rows_of_a_scored_group_are_withheld(dataset_of, survey):
    frame = survey.assign(plot=np.arange(240) // 8, red=np.arange(240) // 8)
    frame.loc[::8, "cover"] = None
    samples = Samples.of(partition(dataset_of(frame, roles=(("plot", "group"), ("red", "numeric")))))
    fold = samples.fold(samples.folds(3, seed=0)[0])
    assert set(fold.X_unlabelled["red"]) == set(fold.X["red"])
    assert not set(fold.X_test["red"]) & set(fold.X["red"])


def test_too_few_groups_for_the_folds_are_refused(samples):
    with pytest.raises(ZayanError, match="only 3 separate groups, too few for 5 folds"):
        samples.folds(5, 0, blocks=np.arange(192) % 3)


def test_out_of_fold_values_come_back_in_the_rows_order(samples):
    rounds = Rounds(samples, 3, seed=0, repeats=2)
    assert (rounds.in_order([split.test for split in rounds.splits]) == np.arange(192)).all()
    assert (rounds.folding.numbers[0] != rounds.folding.numbers[1]).any()


def test_the_corrected_interval_is_nadeau_and_bengios():
    scores = np.array([25 / 31, 28 / 30, 28 / 30, 24 / 30, 23 / 30])  # the paper's Table A.14
    plain = np.ptp(stats.t.interval(0.95, 4, scores.mean(), stats.sem(scores))) / 2
    assert plain == pytest.approx((0.946 - 0.749) / 2, abs=1e-3)
    assert corrected_margin(scores, 5) == pytest.approx(plain * np.sqrt(1 + 5 / 4))


def test_equally_good_models_are_seldom_told_apart_and_a_clearly_worse_one_is():
    rng, folding = np.random.default_rng(0), Folding(np.arange(400)[None] % 5, np.arange(400))

    def differs(share):
        change = folding.difference(rng.random((1, 400)) < share, rng.random((1, 400)) < 0.8)
        return not change.low < 0 < change.high

    assert np.mean([differs(0.8) for _ in range(200)]) <= 0.05
    assert np.mean([differs(0.55) for _ in range(50)]) >= 0.8


def test_folds_that_happen_to_agree_do_not_give_a_point_for_an_interval():
    hits = np.arange(100)[None] >= 20
    accuracy = Folding(np.arange(100)[None] % 5, np.arange(100)).accuracy(hits)
    wilson = stats.binomtest(80, 100).proportion_ci(method="wilson")
    assert (accuracy.low, accuracy.high) == pytest.approx(tuple(wilson))


def test_folds_that_differ_widen_the_interval_without_reaching_certainty():
    hits = np.concatenate([np.arange(100) >= errors for errors in (0, 1, 2, 3, 24)])[None]
    accuracy = Folding(np.arange(500)[None] // 100, np.arange(500)).accuracy(hits)
    wilson = stats.binomtest(470, 500).proportion_ci(method="wilson")
    assert accuracy.low < 0.7 < wilson.low < accuracy.value < wilson.high < accuracy.high < 1


def test_scarcity_and_noise_touch_the_training_rows_only(samples):
    fold = samples.fold(samples.test_split)
    few, more = (Preparation(labels_a_class=count).apply(fold, 0) for count in (3, 9))
    assert pd.Series(few.y).value_counts().tolist() == [3, 3, 3]
    assert set(few.X.index) < set(more.X.index)
    assert sorted([*few.X.index, *few.X_unlabelled.index]) == list(range(192))

    blurred = Preparation(feature_noise=0.5).apply(fold, 0)
    assert (blurred.X["nir"] - fold.X["nir"]).std() == pytest.approx(0.5 * fold.X["nir"].std(), rel=0.2)
    assert blurred.X["soil"].equals(fold.X["soil"])
    assert blurred.X["slope"].isna().equals(fold.X["slope"].isna())

    flipped = Preparation(label_noise=0.25).apply(fold, 0)
    assert (flipped.y != fold.y).sum() == 48
    assert all(each.X_test is fold.X_test for each in (few, blurred, flipped))
