import numpy as np
import pytest
from scipy import stats
from sklearn import metrics

from zayan_core.analysis import scores
from zayan_core.analysis.intervals import Resampler


def held_out(seed, rows=150, classes=4):
    rng = np.random.default_rng(seed)
    truth = rng.integers(classes, size=rows)
    proba = rng.integers(1, 6, size=(rows, classes)) + 2.0 * np.eye(classes)[truth]  # whole numbers make ties
    return scores.HeldOut(
        list("abcdef"[:classes]), truth, proba / proba.sum(axis=1, keepdims=True), np.arange(rows)
    )


@pytest.mark.parametrize("seed", range(6))
def test_scores_match_scikit_learn(seed):
    held = held_out(seed, classes=3 + seed % 3)
    overall, by_class = scores.overall_scores(held), scores.class_scores(held)
    expected = metrics.precision_recall_fscore_support(held.truth, held.predicted)
    np.testing.assert_allclose(by_class[["precision", "recall", "f1", "rows"]].T, expected)
    auc = metrics.roc_auc_score(held.truth, held.proba, multi_class="ovr")
    accuracy = metrics.accuracy_score(held.truth, held.predicted)
    np.testing.assert_allclose(overall["value"], [accuracy, *np.mean(expected[:3], axis=1), auc])
    assert ((overall["low"] < overall["value"]) & (overall["value"] < overall["high"])).all()
    np.testing.assert_array_equal(
        scores.confusion(held), metrics.confusion_matrix(held.truth, held.predicted)
    )


@pytest.mark.parametrize(("hits", "rows"), [(417, 507), (0, 5), (30, 30), (1, 2)])
def test_independent_rows_get_scipys_wilson_interval(hits, rows):
    ours = Resampler(np.arange(rows)).share(np.arange(rows) < hits)
    assert (ours.low, ours.high) == pytest.approx(stats.binomtest(hits, rows).proportion_ci(method="wilson"))


def test_copying_rows_within_groups_buys_no_certainty():
    hits = np.arange(80) < 60
    grouped = Resampler(np.repeat(np.arange(80), 25)).share(np.repeat(hits, 25))
    assert (grouped.low, grouped.high) == pytest.approx(stats.binomtest(60, 80).proportion_ci(), abs=0.01)


def test_grouped_intervals_cover_the_truth():
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):
        groups = np.repeat(np.arange(30), rng.integers(3, 30, size=30))
        hits = rng.random(len(groups)) < rng.beta(1.6, 0.4, size=30)[groups]
        estimate = Resampler(groups, draws=200).share(hits)
        covered += estimate.low <= 0.8 <= estimate.high
    assert 182 <= covered <= 199


def test_a_perfect_score_still_has_uncertainty():
    truth = np.arange(20) % 2
    overall = scores.overall_scores(scores.HeldOut(["a", "b"], truth, np.eye(2)[truth], np.arange(20)))
    assert (overall["value"] == 1).all()
    assert (overall["low"] < 0.9).all()


def test_a_paired_difference_matches_the_t_interval():
    ours, theirs = np.random.default_rng(0).random((2, 600)) < [[0.8], [0.7]]
    estimate = Resampler(np.arange(600)).difference(ours, theirs)
    expected = stats.ttest_rel(ours * 1.0, theirs * 1.0).confidence_interval()
    assert (estimate.low, estimate.high) == pytest.approx(expected, abs=0.004)


def test_a_class_absent_from_the_test_rows_is_not_estimable():
    held = scores.HeldOut(["a", "b", "c"], np.array([0, 0, 2, 2]), np.eye(3)[[0, 1, 2, 0]], np.arange(4))
    assert scores.class_scores(held).loc[1, ["precision", "recall", "f1"]].isna().all()
    assert scores.overall_scores(held)["value"].tolist()[:3] == [0.5, 0.75, 0.5]
    matrix = scores.confusion(held)
    assert (matrix.index.name, matrix.columns.name) == ("true", "predicted")
    assert matrix.to_numpy().tolist() == [[1, 1, 0], [0, 0, 0], [1, 0, 1]]
