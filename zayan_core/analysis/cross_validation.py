"""95% intervals for scores from cross-validation.

Folds share most of their training rows, so their scores spread less than independent ones would. Each
interval is the wider of two: Nadeau and Bengio's corrected t interval over the folds, and the usual one over
the rows or groups, which still holds where a few folds happen to agree.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from zayan_core.analysis.intervals import Z95, Estimate, Resampler, wilson


def corrected_margin(scores: np.ndarray, folds: int) -> float:
    """Half the corrected interval for the mean of `scores`, from one or more rounds of `folds` folds."""
    variance = np.var(scores, ddof=1) * (1 / len(scores) + 1 / (folds - 1))
    return float(special.stdtrit(len(scores) - 1, 0.975) * np.sqrt(variance))


@dataclass(frozen=True, eq=False)
class Folding:
    """Each row's fold in each round (rounds, rows), and its group. All `hits` have the shape of `numbers`."""

    numbers: np.ndarray
    groups: np.ndarray

    @cached_property
    def resampler(self) -> Resampler:
        return Resampler(self.groups, draws=int(np.clip(2e7 / len(self.groups), 100, 1000)))

    def by_fold(self, hits: np.ndarray) -> np.ndarray:
        pairs = zip(self.numbers, hits, strict=True)
        return np.concatenate([np.bincount(folds, right) / np.bincount(folds) for folds, right in pairs])

    def accuracy(self, hits: np.ndarray) -> Estimate:
        """The folds' margin is read as a number of rows, so that near 100% the interval leans downwards."""
        over_rows = self.resampler.share(hits[0]) if len(hits) == 1 else self.resampler.repeated(hits)
        value, margin = over_rows.value, self._margin(self.by_fold(hits))
        if margin < 1e-9:
            return over_rows
        over_folds = wilson(value, value * (1 - value) * (Z95 / margin) ** 2)
        return _wider(over_rows, over_folds.low, over_folds.high)

    def difference(self, hits: np.ndarray, other_hits: np.ndarray) -> Estimate:
        """One model's accuracy minus another's, paired by row and by fold."""
        over_rows = self.resampler.difference(hits.mean(axis=0), other_hits.mean(axis=0))
        margin = self._margin(self.by_fold(hits) - self.by_fold(other_hits))
        return _wider(over_rows, max(over_rows.value - margin, -1), min(over_rows.value + margin, 1))

    def _margin(self, scores: np.ndarray) -> float:
        return corrected_margin(scores, self.numbers.max() + 1)


def _wider(estimate: Estimate, low: float, high: float) -> Estimate:
    return Estimate(estimate.value, min(estimate.low, low), max(estimate.high, high))
