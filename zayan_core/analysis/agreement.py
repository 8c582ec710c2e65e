"""Statistics for raters who label the same independent rows. Labels are codes from 0; below 0 is none."""

from collections.abc import Sequence

import numpy as np
from scipy import special

from zayan_core.analysis.intervals import NOT_ESTIMABLE, Estimate, Resampler, Statistic, wilson

LEVEL = 0.05
NO_LABEL = -1
_FINEST_P = 1e-12  # rounding in a Fourier transform hides anything smaller


def share(hits: np.ndarray) -> Estimate:
    """With Wilson's interval."""
    return wilson(hits.mean(), len(hits)) if len(hits) else NOT_ESTIMABLE


def share_of_surest(hits: np.ndarray, confidence: np.ndarray, rows: int) -> Estimate:
    """The accuracy on the `rows` most confident rows. Those that tie for the last places share them."""
    if not rows:
        return NOT_ESTIMABLE
    cut = np.sort(confidence)[-rows]
    above = confidence > cut
    right = hits[above].sum() + hits[confidence == cut].mean() * (rows - above.sum())
    return wilson(right / rows, rows)


def mcnemar(only_first: np.ndarray | int, only_second: np.ndarray | int) -> np.ndarray:
    """The exact two-sided p, from the numbers of rows that only one of two raters got right."""
    fewer, both = np.minimum(only_first, only_second), np.add(only_first, only_second)
    return np.minimum(1, 2 * special.bdtr(fewer, both, 0.5))


def sign_flip(leads: np.ndarray) -> float:
    """The exact two-sided p that whole numbers add up so far from 0, if each could have either sign.

    With each group's rows that only one rater got right, less those that only the other did, this is
    McNemar's test for groups. With signed ranks it is Wilcoxon's.
    """
    sizes, times = np.unique(abs(leads[leads != 0]), return_counts=True)
    if len(sizes) < 2:
        return float(mcnemar(int(np.sum(leads > 0)), int(np.sum(leads < 0))))
    total = int(sizes @ times)
    # The positive ones add up to a sum of scaled binomials, whose Fourier transforms multiply.
    turns = np.exp(-2j * np.pi * np.fft.rfftfreq(total + 1))
    transform = np.prod([((1 + turns**size) / 2) ** n for size, n in zip(sizes, times, strict=True)], axis=0)
    lesser = (total - abs(int(leads.sum()))) // 2
    return float(np.clip(2 * np.fft.irfft(transform, total + 1)[: lesser + 1].sum(), _FINEST_P, 1))


def holm(p_values: Sequence[float]) -> np.ndarray:
    order = np.argsort(p_values)
    stepped = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(1, stepped)[np.argsort(order)]


def mcnemar_power(rows: int, first: float, seconds: np.ndarray, level: float = LEVEL) -> np.ndarray:
    """The chance that the exact test tells an accuracy of `first` from each of `seconds`.

    The raters are taken to err independently. Raters who trip over the same rows are easier to tell apart.
    """
    split = np.arange(rows + 1)  # how many rows only one of them gets right
    lopsided = (mcnemar(split[:, None], np.maximum(split - split[:, None], 0)) < level) & (
        2 * split[:, None] < split
    )
    most = lopsided.sum(axis=0) - 1  # the most of those that the loser may have
    only_first, only_second = first * (1 - seconds[:, None]), (1 - first) * seconds[:, None]
    either = np.clip(only_first + only_second, 0, 1)
    chance = np.diff(special.bdtr(split, rows, either), prepend=0)
    lean = np.clip(only_first / np.maximum(either, 1e-12), 0, 1)
    rejected = sum(special.bdtr(np.maximum(most, 0), split, side) for side in (lean, 1 - lean))
    return (chance * rejected * (most >= 0)).sum(axis=1)


def cohen_kappa(first: np.ndarray, second: np.ndarray) -> Estimate:
    one, other = (_votes(labels[:, None], max([0, *first, *second]) + 1) for labels in (first, second))

    def statistic(weights: np.ndarray) -> np.ndarray:
        total = weights.sum(axis=1)
        by_chance = total**2 - ((weights @ one) * (weights @ other)).sum(axis=1)
        return _beyond_chance(total * (weights @ (first != second)), by_chance)

    return _coefficient(statistic, len(first))


def krippendorff_alpha(labels: np.ndarray) -> Estimate:
    """For nominal labels, (rows, raters). A row counts if two or more raters labelled it."""
    votes = _votes(labels, labels.max(initial=0) + 1)
    votes = votes[votes.sum(axis=1) > 1]
    given = votes.sum(axis=1)
    differing = (given**2 - (votes**2).sum(axis=1)) / (given - 1)

    def statistic(weights: np.ndarray) -> np.ndarray:
        total = weights @ given
        return _beyond_chance(
            (total - 1) * (weights @ differing), total**2 - ((weights @ votes) ** 2).sum(axis=1)
        )

    return _coefficient(statistic, len(votes))


def majority(labels: np.ndarray) -> np.ndarray:
    """Each row's commonest label, from (rows, raters); `NO_LABEL` for a tie, or if it has none."""
    votes = _votes(labels, labels.max(initial=1) + 1)
    alone = (votes == votes.max(axis=1, keepdims=True)).sum(axis=1) == 1
    return np.where(alone, votes.argmax(axis=1), NO_LABEL)


def _votes(labels: np.ndarray, classes: int) -> np.ndarray:
    """(rows, raters) to (rows, classes)."""
    return (labels[:, :, None] == np.arange(classes)).sum(axis=1).astype(float)


def _beyond_chance(disagreement: np.ndarray, by_chance: np.ndarray) -> np.ndarray:
    return 1 - disagreement / np.where(by_chance > 0, by_chance, np.nan)


def _coefficient(statistic: Statistic, rows: int) -> Estimate:
    """A statistic between −1 and 1, with a resampled interval that keeps a width at perfect agreement."""
    if not rows:
        return NOT_ESTIMABLE
    return Resampler(np.arange(rows)).coefficient(lambda weights: statistic(weights.astype(float)))
