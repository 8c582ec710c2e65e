"""95% intervals for scores from cross-validation.

Folds share most of their training rows, so their scores spread less than independent ones would. Each
interval is the wider of two: Nadeau and Bengio's corrected t interval over the folds, and the usual one over
the rows or groups, which still holds where a few folds happen to agree.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import special

from zayan_core.analysis.intervals import Estimate, Resampler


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
        over_rows = self.resampler.share(hits[0]) if len(hits) == 1 else self.resampler.repeated(hits)
        return self._widened(over_rows, self.by_fold(hits), least=0)

    def difference(self, hits: np.ndarray, other_hits: np.ndarray) -> Estimate:
        """One model's accuracy minus another's, paired by row and by fold."""
        scores = self.by_fold(hits) - self.by_fold(other_hits)
        over_rows = self.resampler.difference(hits.mean(axis=0), other_hits.mean(axis=0))
        return self._widened(over_rows, scores, least=-1)

    def _widened(self, over_rows: Estimate, scores: np.ndarray, least: float) -> Estimate:
        value, margin = over_rows.value, corrected_margin(scores, self.numbers.max() + 1)
        low, high = min(over_rows.low, value - margin), max(over_rows.high, value + margin)
        return Estimate(value, max(low, least), min(high, 1.0))
