"""Each statistic against statsmodels, scikit-learn, the krippendorff package, or plain enumeration."""

import itertools

import krippendorff
import numpy as np
import pytest
from scipy import stats
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from zayan_core.analysis import agreement


def raters(rng, rows, count, classes, skill=0.6):
    """Each copies one hidden label `skill` of the time, and otherwise guesses."""
    truth = rng.integers(classes, size=(rows, 1))
    return np.where(rng.random((rows, count)) < skill, truth, rng.integers(classes, size=(rows, count)))


@pytest.mark.parametrize(("hits", "rows"), [(0, 7), (26, 31), (417, 507), (60, 60)])
def test_shares_have_wilsons_interval(hits, rows):
    found = agreement.share(np.arange(rows) < hits)
    assert (found.low, found.high) == pytest.approx(proportion_confint(hits, rows, method="wilson"))


def test_mcnemar_is_the_exact_test():
    for first, second in itertools.product(range(0, 40, 3), range(12)):
        expected = mcnemar([[5, first], [second, 5]], exact=True).pvalue
        assert agreement.mcnemar(first, second) == pytest.approx(expected)


@pytest.mark.parametrize("seed", range(12))
def test_holm_kappa_and_alpha_match_their_oracles(seed):
    rng = np.random.default_rng(seed)
    p_values = (rng.random(rng.integers(1, 8)) ** 3).round(2)
    assert agreement.holm(p_values) == pytest.approx(multipletests(p_values, method="holm")[1])
    labels = raters(rng, rng.integers(12, 80), rng.integers(2, 6), rng.integers(2, 9))
    assert agreement.cohen_kappa(*labels.T[:2]).value == pytest.approx(cohen_kappa_score(*labels.T[:2]))
    labels[rng.random(labels.shape) < 0.25] = -1
    expected = krippendorff.alpha(np.where(labels < 0, np.nan, labels).T, level_of_measurement="nominal")
    assert agreement.krippendorff_alpha(labels).value == pytest.approx(expected)


@pytest.mark.parametrize(("count", "classes"), [(2, 2), (2, 9), (4, 3)])
def test_the_intervals_of_kappa_and_alpha_hold_the_truth(count, classes):
    """For these raters, both coefficients are the square of the skill."""
    rng, found = np.random.default_rng(0), []
    for _ in range(100):
        labels = raters(rng, 60, count, classes, skill=0.8)
        found.append(agreement.cohen_kappa(*labels.T) if count == 2 else agreement.krippendorff_alpha(labels))
    assert np.mean([each.low < 0.64 < each.high for each in found]) >= 0.89
    assert np.mean([each.high - each.low for each in found]) < 0.45


def test_what_the_rows_cannot_show_is_not_estimable_and_perfect_agreement_is_not_certain():
    same, varied = np.zeros(20, int), np.arange(20) % 2
    assert np.isnan(agreement.cohen_kappa(same, same).value)
    assert np.isnan(agreement.cohen_kappa(same[:0], same[:0]).value)
    assert np.isnan(agreement.krippendorff_alpha(np.array([[0, -1], [-1, 1]])).value)
    perfect = agreement.cohen_kappa(varied, varied)
    assert perfect.value == 1
    assert perfect.low < 0.8


def test_a_tie_or_no_label_is_no_majority():
    labels = np.array([[0, 0, 1], [2, -1, -1], [0, 1, -1], [-1, -2, -1], [1, 2, 2]])
    assert agreement.majority(labels).tolist() == [0, 2, -1, -1, 2]
    assert agreement.majority(np.array([[-1, -1], [0, 0]])).tolist() == [-1, 0]


def test_equally_confident_rows_share_the_last_places():
    hits, confidence = np.array([1, 1, 0, 0, 1], bool), np.array([0.9, 0.7, 0.7, 0.7, 0.1])
    shares = [agreement.share_of_surest(hits, confidence, rows).value for rows in (1, 2, 4, 5)]
    assert shares == pytest.approx([1, (1 + 1 / 3) / 2, 1 / 2, 3 / 5])


@pytest.mark.parametrize(
    ("first", "second", "level"), [(0.8, 0.4, 0.05), (0.6, 0.95, 0.01), (0.7, 0.7, 0.05), (1, 0.7, 0.05)]
)
def test_power_is_the_chance_of_the_tables_that_the_test_rejects(first, second, level):
    rows, chances = 25, [first * (1 - second), (1 - first) * second]
    expected = sum(
        stats.multinomial.pmf([b, c, rows - b - c], rows, [*chances, 1 - sum(chances)])
        for b in range(rows + 1)
        for c in range(rows + 1 - b)
        if mcnemar([[0, b], [c, 0]], exact=True).pvalue < level
    )
    assert agreement.mcnemar_power(rows, first, np.array([second]), level)[0] == pytest.approx(expected)
