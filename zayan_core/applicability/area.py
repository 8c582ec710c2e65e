"""The area of applicability (Meyer and Pebesma 2021, doi:10.1111/2041-210X.13650).

Features are standardised and weighted by importance. A row is inside the area if it is no farther from its
nearest training row than training rows usually are from those of the other folds.
"""

from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from zayan_core.tables.preprocess import Preprocessor
from zayan_core.tables.splits import group_ids, repeat_ids

MOST_ROWS = 10_000  # the time for each new row grows with the training rows that are kept
_MOST_CELLS = 4 * 10**6
_FOLDS = 10
_COVERED = 0.96  # the least share of the cross-fold distances that the threshold takes in
_LEAST_THRESHOLD = 1e-3  # in a coarse table every row has copies, and all distances are 0
_RARE = 0.005  # what fewer training rows than this look like is not ordinary
_FILLER = 0.15  # standard deviations from the centre, as a root mean square over the features
_BLOCK = 2**18  # distances at a time, so that they stay in the CPU's cache


@dataclass(frozen=True, eq=False)
class Area:
    """`rows` are training rows as `scaling` transforms them, and the first `typical` of them are a uniform
    sample. `threshold` is the distance at the area's edge."""

    scaling: Preprocessor
    weights: np.ndarray
    rows: np.ndarray
    typical: int
    threshold: float = 1.0

    @classmethod
    def fit(cls, frame: pd.DataFrame, labels: np.ndarray, weights: np.ndarray, groups: Any = None) -> Self:
        """`weights` has one importance a feature. A group, and all copies of a row, stay in one fold."""
        scaling = Preprocessor.fit(frame, np.arange(len(frame)), robust=False)
        scaling = replace(scaling, gaps=list(range(frame.shape[1])))
        kept, typical = _sample(labels, int(np.clip(_MOST_CELLS // len(scaling.owners), 500, MOST_ROWS)))
        area = cls(scaling, np.asarray(weights, np.float32), scaling.transform(frame.iloc[kept]), typical)
        copies = repeat_ids(frame.iloc[kept])
        folds = _folds(copies if groups is None else group_ids(groups)[kept])
        return replace(area, threshold=max(whisker(area._cross_fold(folds, copies)), _LEAST_THRESHOLD))

    def assess(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Each row's `dissimilarity`, its distance over the threshold, and whether the model is `applicable`:
        that is at most 1, and the row is not mere filler."""
        rows = self.scaling.transform(frame)
        columns, gains = self._columns
        apart = self._nearest(rows[:, columns] * gains) ** 2 + np.square(rows[:, ~columns]) @ self._penalties
        ratio = np.sqrt(apart) / self.threshold
        return pd.DataFrame(
            {"dissimilarity": ratio, "applicable": (ratio <= 1) & ~self._filler(rows)}, frame.index
        )

    def values(self, rows: np.ndarray) -> np.ndarray:
        """Transformed rows as one standardised value a feature, NaN where it is missing or unseen."""
        features = len(self.weights)
        return np.where(rows[:, -features:] > 0, np.nan, rows[:, :features])

    @cached_property
    def _gains(self) -> np.ndarray:
        """Two categories, or a value and a gap, lie √2 apart, as two random rows do on a number."""
        gains, features = self.weights[self.scaling.owners], len(self.weights)
        gains[self.scaling.flags[0]] = 0  # the flags stand for such a category, and not its rank
        gains[-features:] *= np.sqrt(2)
        return gains

    @cached_property
    def _columns(self) -> tuple[np.ndarray, np.ndarray]:
        """Those that tell training rows apart, and their gains. The rest add the same to every distance."""
        used = self.rows.any(axis=0) & (self._gains > 0)
        return used, self._gains[used]

    @cached_property
    def _penalties(self) -> np.ndarray:
        return self._gains[~self._columns[0]] ** 2

    @cached_property
    def _points(self) -> np.ndarray:
        return np.ascontiguousarray(self.rows[:, self._columns[0]] * self._columns[1])

    @cached_property
    def _search(self) -> np.ndarray:
        """[x, 1] times this is |x − p|² − |x|² for each point p."""
        return np.vstack([-2 * self._points.T, np.square(self._points).sum(axis=1)])

    def _nearest(self, points: np.ndarray, *kinds: np.ndarray) -> np.ndarray:
        """The distance to the nearest training row. With `kinds`, `points` are the first training rows, and
        each passes over those of its own kind."""
        padded, step = np.pad(points, ((0, 0), (0, 1)), constant_values=1), max(32, _BLOCK // len(self.rows))
        nearest = np.zeros(len(points), int)
        for start in range(0, len(points), step):
            part = slice(start, min(start + step, len(points)))
            scores = padded[part] @ self._search
            for kind in kinds:
                scores[kind[part, None] == kind] = np.inf
            nearest[part] = scores.argmin(axis=1)
        return np.linalg.norm(points - self._points[nearest], axis=1)  # the product is too coarse for this

    def _cross_fold(self, folds: np.ndarray, copies: np.ndarray) -> np.ndarray:
        kinds = [kind for kind in (folds, copies) if np.ptp(kind)]
        return self._nearest(self._points[: self.typical], *kinds)

    def _filler(self, rows: np.ndarray) -> np.ndarray:
        """Rows that measure nothing, however near they lie: all gaps, one number throughout, or every
        feature's mean or median. A kind that is ordinary among the training rows does not count."""
        empty = np.asarray(rows[:, -len(self.weights) :].all(axis=1))
        if len(self._numbers) < 3:
            return empty
        return empty | (self._plainness(rows) < self._ordinary[:, None]).any(axis=0)

    @cached_property
    def _numbers(self) -> np.ndarray:
        quantities = self.scaling.quantities
        return quantities[np.isfinite(np.take(self.scaling.spreads, quantities))]

    @cached_property
    def _medians(self) -> np.ndarray:
        return np.nan_to_num(pd.DataFrame(self.values(self.rows[: self.typical])[:, self._numbers]).median())

    @cached_property
    def _ordinary(self) -> np.ndarray:
        least = np.quantile(self._plainness(self.rows[: self.typical]), _RARE, axis=1, method="lower")
        return np.minimum(least / 2, [1e-3, _FILLER, _FILLER]) * (least > 1e-3)

    def _plainness(self, rows: np.ndarray) -> np.ndarray:
        """(3, n): how far each row is from one number throughout, from the means, and from the medians."""
        z = np.ascontiguousarray(rows[:, self._numbers].T)
        centres, spreads = (
            np.take(each, self._numbers)[:, None] for each in (self.scaling.centres, self.scaling.spreads)
        )
        flat = np.ptp(z * spreads + centres, axis=0) / np.median(spreads)
        return np.stack(
            [flat, *(np.sqrt(np.square(z - at).mean(axis=0)) for at in (0, self._medians[:, None]))]
        )

    def to_parts(self) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
        """Arrays and JSON, for a model file."""
        about = {"typical": self.typical, "threshold": self.threshold, "scaling": asdict(self.scaling)}
        return {"weights": self.weights, "rows": self.rows}, about

    @classmethod
    def from_parts(cls, arrays: dict[str, np.ndarray], about: dict[str, Any]) -> Self:
        """Parts that do not fit together raise a `ValueError`, `TypeError` or `LookupError`."""
        weights, rows = (arrays[name].astype(np.float32) for name in ("weights", "rows"))
        numbers = int(about["typical"]), float(about["threshold"])
        area = cls(Preprocessor(**about["scaling"]), weights, rows, *numbers)
        names = area.scaling.names
        if area.scaling.gaps != list(range(len(weights))) or len(names) != len(weights):
            raise ValueError("every feature has a weight and a flag for gaps")
        if not (
            0 < area.typical <= len(rows) <= 2 * MOST_ROWS and area.threshold > 0 and np.isfinite(rows).all()
        ):
            raise ValueError("the rows or the threshold are out of range")
        area.assess(pd.DataFrame(np.nan, [0], names))
        return area


def whisker(distances: np.ndarray) -> float:
    """The published threshold: the upper quartile plus 1.5 interquartile ranges, or the largest distance if
    that is less. Where distances have a long tail, that flags too many ordinary rows, so it is raised."""
    lower, upper, covered = np.quantile(distances, [0.25, 0.75, _COVERED])
    return float(max(min(upper + 1.5 * (upper - lower), distances.max()), covered))


def _sample(labels: np.ndarray, most: int) -> tuple[np.ndarray, int]:
    """A uniform sample and its size, followed by further rows of the classes that it leaves short."""
    order = np.random.default_rng(0).permutation(len(labels))
    if len(labels) <= most:
        return order, len(order)
    classes, typical = pd.Series(labels[order]), most * 3 // 4
    short = classes.groupby(classes).cumcount().to_numpy() < (most - typical) // classes.nunique()
    return order[short | (np.arange(len(order)) < typical)], typical


def _folds(groups: np.ndarray) -> np.ndarray:
    """The rows come shuffled, so dealing groups out as they first appear is random."""
    return pd.factorize(groups)[0] % _FOLDS
