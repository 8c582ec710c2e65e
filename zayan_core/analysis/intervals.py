"""95% intervals for scores on held-out rows. Rows of one group rise and fall together, so groups
are resampled."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

Statistic = Callable[[np.ndarray], np.ndarray]
"""Maps row weights (draws, rows) to one value a draw, or NaN where a draw cannot give one."""


@dataclass(frozen=True)
class Estimate:
    """A value with its interval; all NaN where the rows cannot give one."""

    value: float
    low: float
    high: float


_Z = special.ndtri(0.975)
NOT_ESTIMABLE = Estimate(np.nan, np.nan, np.nan)


def wilson(share: float, size: float) -> Estimate:
    spread = _Z**2 / size
    half = np.sqrt(spread * share * (1 - share) + spread**2 / 4)
    low, high = (np.clip((share + spread / 2 + side) / (1 + spread), 0, 1) for side in (-half, half))
    return Estimate(float(share), float(min(low, share)), float(max(high, share)))


def clopper_pearson(share: float, size: float) -> Estimate:
    hits, misses = share * size, (1 - share) * size
    low = special.betaincinv(hits, misses + 1, 0.025) if hits > 0 else 0
    high = special.betaincinv(hits + 1, misses, 0.975) if misses > 0 else 1
    return Estimate(float(share), float(low), float(high))


class Resampler:
    """Intervals for statistics of one set of rows.

    Resampling gives a score's variance, and so the number of independent rows that it is worth; the
    interval is a binomial one at that number, so it does not shrink to a point when every row is right.
    It is Wilson's for independent rows. For groups it is Clopper and Pearson's (Korn and Graubard's method),
    because errors bunch in a few groups and Wilson's then misses too often.
    """

    def __init__(self, groups: np.ndarray, draws: int = 1000, seed: int = 0) -> None:
        self.groups = pd.factorize(groups)[0]
        count, rng = self.groups.max() + 1, np.random.default_rng(seed)
        self.independent = count == len(groups)
        picks = (np.bincount(rng.integers(count, size=count), minlength=count) for _ in range(draws))
        self.weights = np.stack([pick.astype(np.float32)[self.groups] for pick in picks])

    def share(self, hits: np.ndarray, among: np.ndarray | None = None) -> Estimate:
        """The share of `hits` among the marked rows; with independent rows, the plain Wilson interval."""
        among = np.ones(len(hits), dtype=bool) if among is None else among
        if not among.any():
            return NOT_ESTIMABLE
        if self.independent:
            return wilson(hits[among].mean(), among.sum())
        return self.score(lambda weights: weighted_share(weights, hits, among), among, most=among.sum())

    def score(self, statistic: Statistic, among: np.ndarray | None = None, most: float = np.inf) -> Estimate:
        """Any statistic between 0 and 1. It is never taken to be worth more than `most` rows."""
        value = statistic(np.ones((1, len(self.groups))))[0]
        units = len(np.unique(self.groups if among is None else self.groups[among]))
        if np.isnan(value):
            return NOT_ESTIMABLE
        if units < 2:
            return Estimate(float(value), 0.0, 1.0)
        variance = np.nanvar(statistic(self.weights)) * units / (units - 1)
        size = value * (1 - value) / variance if variance > 1e-12 and 0 < value < 1 else units
        size = min(size, most) * (_Z / special.stdtrit(units - 1, 0.975)) ** 2  # few groups say less
        return wilson(value, size) if self.independent else clopper_pearson(value, size)

    def difference(self, hits: np.ndarray, other_hits: np.ndarray) -> Estimate:
        """One model's accuracy minus another's on the same rows."""
        halves = (1 + hits.astype(float) - other_hits) / 2
        everywhere = np.ones(len(hits), dtype=bool)
        half = self.score(lambda weights: weighted_share(weights, halves, everywhere))
        return Estimate(2 * half.value - 1, 2 * half.low - 1, 2 * half.high - 1)


def weighted_share(weights: np.ndarray, hits: np.ndarray, among: np.ndarray) -> np.ndarray:
    chosen = weights if among.all() else weights[:, among]
    with np.errstate(invalid="ignore"):
        return chosen @ hits[among].astype(weights.dtype) / chosen.sum(axis=1)
