"""Which features of new rows are distributed unlike the training rows'."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from zayan_core.applicability.area import Area

_MOST_ROWS = 10_000
_LARGE = 0.25  # a smaller gap between two distributions is no cause for alarm, however sure
_FAR_BEYOND = 0.1  # the same, for the share of rows outside the training rows' middle 99%
_CHANCE = 0.01  # that any feature is called shifted in a table drawn like the training rows
_SHARES = {"low": 0.05, "median": 0.5, "high": 0.95}
_SIDES = ("training", "new")
COLUMNS = [
    *("feature", "shifted", "gap", "importance", "beyond"),
    *(f"{side}_{name}" for name in (*_SHARES, "missing") for side in _SIDES),
    *("mean", "deviation"),
]


def feature_shifts(area: Area, frame: pd.DataFrame) -> pd.DataFrame:
    """One line a `feature`: the shifted ones first, then by `gap` times `importance`.

    `gap` runs from 0, distributed alike, to 1, with no overlap: the Kolmogorov–Smirnov distance for a
    number, and for a category or for missing cells the largest change in one share. A number also has each
    side's `low` (5%), `median` and `high` (95%), the training rows' `mean` and `deviation`, and the share
    of new rows `beyond` their middle 99%. `shifted` means that `gap` or `beyond` is large, and no accident.
    `missing` counts unseen categories too.
    """
    scaling = area.scaling
    new = area.values(scaling.transform(frame.sample(min(len(frame), _MOST_ROWS), random_state=0)))
    known = area.values(area.rows[: area.typical])
    varied = np.isfinite(scaling.spreads)  # the model ignores a constant
    lines = [_line(area, at, known[:, at], new[:, at]) for at in np.flatnonzero(varied).tolist()]
    found = pd.DataFrame(lines, columns=COLUMNS)
    order = np.lexsort([-found["gap"] * found["importance"], ~found["shifted"].astype(bool)])
    return found.iloc[order].reset_index(drop=True)


def _line(area: Area, at: int, old: np.ndarray, new: np.ndarray) -> dict[str, Any]:
    scaling = area.scaling
    numeric = scaling.names[at] not in scaling.levels
    missing = [float(np.isnan(side).mean()) for side in (old, new)]
    gaps = [_Gap(abs(missing[0] - missing[1]), len(old), len(new)), *_value_gap(old, new, numeric)]
    line = {"feature": scaling.names[at], "importance": area.weights[at], "gap": max(gaps).size}
    line |= {f"{side}_missing": share for side, share in zip(_SIDES, missing, strict=True)}
    if numeric:
        line |= _ranges(old, new, scaling.centres[at], scaling.spreads[at])
        least, most = pd.Series(old).quantile([0.005, 0.995])  # one wild training row must not hide a shift
        line["beyond"] = np.mean((new < least) | (new > most))
        gaps.append(_Gap(line["beyond"], len(old), len(new), _FAR_BEYOND))
    return line | {"shifted": any(gap.counts(len(scaling.names)) for gap in gaps)}


class _Gap(NamedTuple):
    """A difference between shares of `old` and of `new` rows."""

    size: float
    old: int
    new: int
    large: float = _LARGE

    def counts(self, features: int) -> bool:
        """Whether it is large, and beyond Smirnov's limit with Bonferroni's correction."""
        limit = np.sqrt(-np.log(_CHANCE / features / 2) / 2 * (1 / self.old + 1 / self.new))
        return bool(self.size > max(self.large, limit))


def _value_gap(old: np.ndarray, new: np.ndarray, numeric: bool) -> list[_Gap]:
    old, new = (np.sort(side[~np.isnan(side)]) for side in (old, new))
    if not (len(old) and len(new)):
        return []
    values = np.union1d(old, new)
    ahead = old.searchsorted(values, "right") / len(old) - new.searchsorted(values, "right") / len(new)
    return [_Gap(np.abs(ahead if numeric else np.diff(ahead, prepend=0)).max(), len(old), len(new))]


def _ranges(old: np.ndarray, new: np.ndarray, mean: float, deviation: float) -> dict[str, float]:
    found = {"mean": mean, "deviation": deviation}
    for side, values in zip(_SIDES, (old, new), strict=True):
        quantiles = pd.Series(values, dtype=float).quantile(list(_SHARES.values())) * deviation + mean
        found |= {f"{side}_{name}": value for name, value in zip(_SHARES, quantiles, strict=True)}
    return found
