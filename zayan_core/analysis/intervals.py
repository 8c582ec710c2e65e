"""95% intervals for scores on held-out rows. Rows of one group rise and fall together, so groups
are resampled."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import special

Statistic = Callable[[np.ndarray], np.ndarray]
"""Maps row weights (draws, rows) to one value a draw, or NaN where a draw cannot give one."""
ENDS = ("", "_low", "_high")
"""A table gives each score three columns: its name, with these endings."""


@dataclass(frozen=True)
class Estimate:
    """A value with its interval; all NaN where the rows cannot give one."""

    value: float
    low: float
    high: float

    def columns(self, name: str) -> dict[str, float]:
        """The three columns that a table gives to one score."""
        return dict(zip((name + end for end in ENDS), (self.value, self.low, self.high), strict=True))


Z95 = special.ndtri(0.975)
_UNSEEN = -np.log(0.025)  # what never happened in n trials may still happen this often in n
NOT_ESTIMABLE = Estimate(np.nan, np.nan, np.nan)


def wilson(share: float, size: float) -> Estimate:
    spread = Z95**2 / size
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
        return self._binomial(*self._resample(statistic, among), most)

    def coefficient(self, statistic: Statistic) -> Estimate:
        """Any statistic between −1 and 1."""
        return _signed(self.score(lambda weights: (1 + statistic(weights)) / 2))

    def repeated(self, hits: np.ndarray) -> Estimate:
        """The mean share of `hits` (repeats, rows), allowing for the luck of the repeats as well."""
        value, variance, units = self._resample_repeats(hits)
        return self._binomial(value, variance, units, most=hits.shape[1])

    def difference(self, hits: np.ndarray, other_hits: np.ndarray) -> Estimate:
        """One model's accuracy minus another's on the same rows. Either may be (repeats, rows)."""
        halves = np.atleast_2d((1 + hits.astype(float) - other_hits) / 2)
        value, variance, units = self._resample_repeats(halves)
        # Models that agree on every row are close, but not known to be equal.
        least = (_UNSEEN / Z95 / units / 2) ** 2
        half = self._binomial(value, max(variance, least), units, most=np.inf)
        return _signed(half)

    def mean(self, values: np.ndarray, among: np.ndarray | None = None) -> Estimate:
        """The mean of any quantity, with Student's interval. One row or group cannot give an interval."""
        marked = np.ones(len(values), dtype=bool) if among is None else among
        value, variance, units = self._resample(lambda w: weighted_share(w, values, marked), marked)
        half = float(special.stdtrit(units - 1, 0.975) * np.sqrt(variance))
        return Estimate(value, value - half, value + half)

    def _resample(self, statistic: Statistic, among: np.ndarray | None = None) -> tuple[float, float, int]:
        """A statistic's value, its variance, and the number of groups that it rests on."""
        value = float(statistic(np.ones((1, len(self.groups))))[0])
        units = int(np.count_nonzero(np.bincount(self.groups if among is None else self.groups[among])))
        if np.isnan(value) or units < 2:
            return value, np.nan, units
        return value, float(np.nanvar(statistic(self.weights))) * units / (units - 1), units

    def _resample_repeats(self, values: np.ndarray) -> tuple[float, float, int]:
        means, everywhere = values.mean(axis=0), np.ones(values.shape[1], dtype=bool)
        value, variance, units = self._resample(lambda weights: weighted_share(weights, means, everywhere))
        if (repeats := len(values)) > 1:
            widening = (special.stdtrit(repeats - 1, 0.975) / Z95) ** 2  # few repeats say less
            variance += values.mean(axis=1).var(ddof=1) / repeats * widening
        return value, variance, units

    def _binomial(self, value: float, variance: float, units: int, most: float) -> Estimate:
        if np.isnan(value):
            return NOT_ESTIMABLE
        if units < 2:
            return Estimate(value, 0.0, 1.0)
        size = value * (1 - value) / variance if variance > 1e-14 and 0 < value < 1 else units
        size = min(size, most) * (Z95 / special.stdtrit(units - 1, 0.975)) ** 2  # few groups say less
        return wilson(value, size) if self.independent else clopper_pearson(value, size)


def _signed(half: Estimate) -> Estimate:
    """From the scale of 0 to 1, on which intervals are binomial, back to that of −1 to 1."""
    return Estimate(2 * half.value - 1, 2 * half.low - 1, 2 * half.high - 1)


def weighted_share(weights: np.ndarray, hits: np.ndarray, among: np.ndarray) -> np.ndarray:
    # Not `@`: on products this small, BLAS's threads gain nothing, and stall when a job shares the cores.
    found, total = (
        np.einsum("dr,r->d", weights, each.astype(weights.dtype))
        for each in (np.where(among, hits, 0), among)
    )
    with np.errstate(invalid="ignore"):
        return found / total
