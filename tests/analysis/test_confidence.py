"""The diagnostics that need only probabilities."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from sklearn import metrics
from sklearn.calibration import calibration_curve

from zayan_core import ZayanError
from zayan_core.analysis import confidence, ranking, scores
from zayan_core.analysis.intervals import Resampler
from zayan_core.analysis.scores import HeldOut
from zayan_core.tables.splits import hold_out

FOUR = HeldOut(
    ["a", "b", "c"],
    np.array([0, 1, 1, 2]),
    np.array([[0.9, 0.06, 0.04], [0.1, 0.7, 0.2], [0.5, 0.4, 0.1], [0.6, 0.3, 0.1]]),
    np.arange(4),
)


@pytest.mark.parametrize("bins", [5, 10])
def test_reliability_and_ece_match_scikit_learn(calibrated, bins):
    held = calibrated(power=3)
    accuracy, stated = calibration_curve(held.hits, held.confidence, n_bins=bins)
    found = confidence.reliability(held, bins)
    np.testing.assert_allclose(found[["accuracy", "confidence"]].T, [accuracy, stated])
    line = confidence.calibration(held, bins).iloc[0]
    assert line["ece"] == pytest.approx(np.average(abs(accuracy - stated), weights=found["rows"]), abs=1e-6)
    assert line["ece_low"] > line["ece_by_chance"]
    assert line["overconfidence_low"] > 0


def test_ece_by_chance_is_what_calibrated_models_show(calibrated):
    lines = [confidence.calibration(calibrated(rows=300, seed=seed)).iloc[0] for seed in range(40)]
    shown, expected = (np.mean([line[name] for line in lines]) for name in ("ece", "ece_by_chance"))
    assert shown == pytest.approx(expected, rel=0.12)


def test_coverage_keeps_the_rows_that_reach_the_threshold():
    curve = confidence.coverage_curve(FOUR).set_index("threshold")[["coverage", "accuracy", "declined"]]
    expected = [[1, 0.5, np.nan], [0.75, 2 / 3, 0], [0.5, 1, 0], [0, np.nan, 0.5]]
    np.testing.assert_allclose(curve.loc[[0, 0.6, 0.61, 0.95]], expected)


def test_margins_by_hand():
    found = confidence.margins(FOUR)
    np.testing.assert_allclose(found["margin"], [0.84, 0.5, 0.1, 0.3])
    assert found.at[3, "signed_margin"] == pytest.approx(
        np.log(1 / 6) / np.linalg.norm(np.log(FOUR.proba[3]))
    )
    assert (found["signed_margin"] > 0).tolist() == [True, True, False, False]
    np.testing.assert_allclose(confidence.mean_margins(FOUR).loc["margin", ["right", "wrong"]], [0.67, 0.2])


def test_top_k_matches_scikit_learn(calibrated):
    held = calibrated(classes=5)
    expected = {k: metrics.top_k_accuracy_score(held.truth, held.proba, k=k) for k in (1, 2, 3)}
    assert ranking.top_k(held).set_index("k")["accuracy"].to_dict() == pytest.approx(expected)


@pytest.mark.parametrize(("rows", "slack"), [(200, 1e-9), (5000, 1e-3)])
def test_roc_and_auc_match_scikit_learn(calibrated, rows, slack):
    held = calibrated(rows)
    held = replace(held, proba=held.proba.round(1 if rows < 300 else 9))  # rounding makes ties
    curves, aucs = ranking.roc_curves(held), scores.class_auc(held)["auc"]
    for code, (_, curve) in enumerate(curves.groupby("class")):
        expected = metrics.roc_auc_score(held.truth == code, held.proba[:, code])
        assert aucs[code] == pytest.approx(expected)
        assert np.trapezoid(curve["found"], curve["false_alarms"]) == pytest.approx(expected, abs=slack)
        assert len(curve) <= 300


def test_a_class_without_test_rows_has_no_curve():
    held = FOUR.take(np.arange(3))
    assert set(ranking.roc_curves(held)["class"]) == {"a", "b"}
    assert scores.class_auc(held)["auc"].isna().tolist() == [False, False, True]


def test_triage_chooses_on_one_half_and_scores_on_the_other(calibrated):
    held = replace(calibrated(), groups=np.arange(2000) // 4)
    inside, score = held.truth == 1, held.proba[:, 1]
    scored = hold_out(inside, held.groups, 0.5, seed=0, every_class=True)
    alarms, found, cuts = metrics.roc_curve(inside[~scored], score[~scored])
    line = ranking.triage(held, "b").iloc[0]
    flagged = score >= line["threshold"]
    np.testing.assert_array_equal(flagged[~scored], score[~scored] >= cuts[np.argmax(found - alarms)])
    expected = metrics.precision_recall_fscore_support(inside[scored], flagged[scored])
    assert line[["precision", "specificity", "sensitivity"]].tolist() == pytest.approx(
        [expected[0][1], *expected[1]]
    )
    spoiled = replace(held, proba=np.where(scored[:, None], 1 - held.proba, held.proba))
    assert ranking.triage(spoiled, "b").at[0, "threshold"] == line["threshold"]
    aimed = ranking.triage(held, "b", find=0.95).at[0, "threshold"]
    assert np.mean(score[inside & ~scored] >= aimed) == pytest.approx(0.952, abs=0.003)


def test_triage_finds_no_skill_in_noise(calibrated):
    """A threshold that was scored where it was chosen would average a J of about 0.15 here."""
    noise = (replace(calibrated(80, 2, seed=seed), truth=np.arange(80) % 2) for seed in range(60))
    lines = [ranking.triage(held, "a").iloc[0] for held in noise]
    assert abs(np.mean([line["sensitivity"] + line["specificity"] - 1 for line in lines])) < 0.05


def test_triage_refuses_a_class_with_one_row():
    with pytest.raises(ZayanError, match="too few test rows"):
        ranking.triage(FOUR, "c")


def test_commonest_confusions_come_first():
    found = scores.commonest_confusions(FOUR.take(np.array([0, 1, 2, 3, 3])))
    assert found.iloc[:, :4].to_numpy().tolist() == [["c", "a", 2, 1.0], ["b", "a", 1, 0.5]]


def test_support_buckets_give_the_papers_means():
    """Table A.5: 31 rows, of which 26 are right."""
    support, right = np.array([5, 4, 4, *[3] * 6]), [4, 3, 4, 3, 3, 3, 2, 2, 2]
    truth = np.arange(9).repeat(support)
    hits = np.concatenate([np.arange(rows) < each for rows, each in zip(support, right, strict=True)])
    held = HeldOut(list("abcdefghi"), truth, np.eye(9)[np.where(hits, truth, truth - 1)], np.arange(31))
    found = scores.support_scores(held, support).set_index("support")["recall"]
    assert found.to_dict() == pytest.approx({"Common": 0.85, "Medium": 0.8333}, abs=1e-4)


def test_a_mean_gets_students_interval_over_its_groups():
    values = np.random.default_rng(0).normal(3, 2, 60)
    found = Resampler(np.arange(60).repeat(10)).mean(values.repeat(10))
    assert (found.low, found.high) == pytest.approx(
        stats.ttest_1samp(values, 0).confidence_interval(), abs=0.04
    )


def test_models_that_always_agree_get_the_exact_bound():
    hits = np.arange(500) < 400
    found, bound = (
        Resampler(np.arange(500)).difference(hits, hits),
        stats.binomtest(0, 500).proportion_ci().high,
    )
    assert (found.low, found.high) == pytest.approx((-bound, bound), rel=0.02)


def test_repeats_that_disagree_widen_the_interval():
    shares = np.array([0.5, 0.6, 0.7, 0.8, 0.9])
    hits = np.random.default_rng(0).random((5, 5000)) < shares[:, None]
    found = Resampler(np.arange(5000), draws=100).repeated(hits)
    expected = stats.ttest_1samp(shares, 0).confidence_interval()
    assert found.high - found.low == pytest.approx(expected.high - expected.low, rel=0.1)
