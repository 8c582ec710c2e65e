"""The statistics on one table, against statsmodels, scikit-learn and the second paper's counts."""

from itertools import product

import numpy as np
import pytest
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from zayan_core.analysis import leaderboard as lb
from zayan_core.analysis.agreement import sign_flip
from zayan_core.analysis.scores import HeldOut
from zayan_core.analysis.standings import one_table


def answers(hits, groups=None, truth=None):
    truth = np.arange(len(hits)) % 2 if truth is None else truth
    proba = np.eye(2)[np.where(hits, truth, 1 - truth)]
    return HeldOut(["a", "b"], truth, proba, np.arange(len(hits)) if groups is None else groups)


def right_on(count, rows=507):
    return answers(np.arange(rows) < count)


def board_of(models):
    return lb.leaderboard({name: lb.score_line(held) for name, held in models.items()}, models)


def test_intervals_and_two_proportion_tests_of_the_second_papers_counts():
    line = lb.score_line(catboost := right_on(417))
    found = [line[name] for name in ("accuracy_low", "accuracy_high", "wald_low", "wald_high")]
    assert found == pytest.approx([0.7868, 0.8533, 0.7892, 0.8557], abs=1e-4)
    assert lb.two_proportions(catboost, right_on(414)) == pytest.approx((0.2450, 0.8065), abs=1e-4)
    assert lb.two_proportions(catboost, right_on(393)) == pytest.approx((1.8801, 0.0601), abs=1e-4)
    assert lb.two_proportions(right_on(507), right_on(507)) == (0, 1)


def test_mcnemar_is_corrected_over_all_pairs():
    rng = np.random.default_rng(0)
    shares = {"c": 0.7, "a": 0.9, "b": 0.88, "d": 0.8}
    models = {name: answers(rng.random(300) < share) for name, share in shares.items()}
    pairs = lb.mcnemar_pairs(models)
    exact = [mcnemar([[0, one], [other, 0]]).pvalue for one, other in pairs.iloc[:, 2:4].to_numpy()]
    assert len(pairs) == 6 and pairs["p_mcnemar"].tolist() == pytest.approx(exact)
    corrected = multipletests(exact, method="holm")[1]
    board = board_of(models).set_index("model")
    best = board.index[0]
    for (first, second), p in zip(pairs[["first", "second"]].to_numpy(), corrected, strict=True):
        if best in (first, second):
            assert board.at[second if first == best else first, "p_holm"] == pytest.approx(p)
    assert board["standing"].iloc[[0, 1, -1]].tolist() == [lb.BEST, lb.CLOSE, lb.BEHIND]


@pytest.mark.parametrize("seed", range(10))
def test_sign_flip_counts_every_choice_of_signs(seed):
    leads = np.random.default_rng(seed).integers(-4, 7, 9)
    sums = np.array(list(product([-1, 1], repeat=9))) @ leads
    assert sign_flip(leads) == pytest.approx(np.mean(abs(sums) >= abs(leads.sum())))


def test_copying_rows_within_groups_adds_no_evidence():
    one, other = np.arange(40) < 36, np.arange(40) < 32
    groups = np.repeat(np.arange(40), 20)
    copied = [answers(np.repeat(hits, 20), groups) for hits in (one, other)]
    assert lb.paired(*copied) == (80, 0, pytest.approx(0.125))
    assert lb.effective_rows(copied[0]) == pytest.approx(39)
    assert lb.two_proportions(*copied)[1] == pytest.approx(
        lb.two_proportions(answers(one), answers(other))[1], abs=0.01
    )


def test_equal_models_in_groups_are_rarely_told_apart():
    rng, groups = np.random.default_rng(0), np.repeat(np.arange(30), 15)

    def model():
        return answers(rng.random(450) < rng.beta(2, 0.5, 30)[groups], groups)

    trials = [(model(), model()) for _ in range(400)]
    assert np.mean([lb.paired(*pair)[2] < 0.05 for pair in trials]) < 0.07
    assert np.mean([lb.two_proportions(*pair)[1] < 0.05 for pair in trials]) < 0.08


def test_a_tie_is_shared_and_goes_by_name():
    board = board_of({"ZAYAN": right_on(400), "Forest": right_on(400), "Tree": right_on(300)})
    assert board["model"].tolist() == ["Forest", "ZAYAN", "Tree"]
    assert one_table(board).startswith("Forest and ZAYAN share the highest accuracy, 78.9%")
    assert one_table(board).endswith("Tree is clearly behind.")
    assert "no single winner" in one_table(board_of({"ZAYAN": right_on(401), "Forest": right_on(400)}))
    assert one_table(board_of({"Tree": right_on(300)})).startswith("Tree has an accuracy of 59.2%")


def test_the_effect_of_weighting_is_the_change_in_scikit_learns_scores():
    rng = np.random.default_rng(0)
    truth = (rng.random(400) < 0.15).astype(int)
    plain = answers(rng.random(400) < np.where(truth, 0.3, 0.97), truth=truth)
    weighted = answers(rng.random(400) < 0.8, truth=truth)
    effect = lb.weighting_effect(plain, weighted)
    for name, score in {
        "accuracy": metrics.accuracy_score,
        "recall": metrics.balanced_accuracy_score,
    }.items():
        assert effect[name] == pytest.approx(score(truth, weighted.predicted) - score(truth, plain.predicted))
    assert effect["recall_low"] > 0 > effect["accuracy"]


def test_no_model_is_behind_while_the_interval_of_its_gap_spans_zero():
    """Eight groups of 80 all favour one model, one of them by far the most."""
    groups = np.repeat(np.arange(80), 20)
    wrong = (groups == 0) | ((groups < 8) & (np.arange(1600) % 20 == 0))
    second = board_of({"first": answers(groups >= 0, groups), "second": answers(~wrong, groups)}).iloc[1]
    assert second["p_holm"] < 0.05 and second["lead_low"] < 0 and second["standing"] == lb.CLOSE
