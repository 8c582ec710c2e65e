"""Which features of new rows are distributed unlike the training rows'."""

import numpy as np
import pandas as pd

from zayan_core.applicability.area import Area

_MOST_ROWS = 10_000
_LARGE = 0.25  # a smaller gap between two distributions is no cause for alarm, however sure
_CHANCE = 0.01  # that any feature is called shifted in a table drawn like the training rows
_SHARES = {"low": 0.05, "median": 0.5, "high": 0.95}


def feature_shifts(area: Area, frame: pd.DataFrame) -> pd.DataFrame:
    """One line a `feature`: the shifted ones first, then by `gap` times `importance`.

    `gap` runs from 0, distributed alike, to 1, with no overlap: the Kolmogorov–Smirnov distance for a
    number, and for a category or for missing cells the largest change in one share. `shifted` means that it
    is large and beyond chance. A number also has each side's `low` (5%), `median` and `high` (95%), the
    training rows' `mean` and `deviation`, and the share of new rows `beyond` their range. `missing` counts
    unseen categories.
    """
    scaling = area.scaling
    new = area.values(scaling.transform(frame.sample(min(len(frame), _MOST_ROWS), random_state=0)))
    known = area.values(area.rows)
    lines = []
    for at, name in enumerate(scaling.names):
        if np.isfinite(scaling.spreads[at]):  # the model ignores a feature that never varied
            sides, numeric = (known[: area.typical, at], new[:, at]), name not in scaling.levels
            line = {"feature": name, "importance": area.weights[at]} | _compare(
                *sides, numeric, len(scaling.names)
            )
            if numeric:
                line |= _ranges(*sides, scaling.centres[at], scaling.spreads[at])
                line["beyond"] = np.mean(
                    (new[:, at] < np.nanmin(known[:, at])) | (new[:, at] > np.nanmax(known[:, at]))
                )
            lines.append(line)
    found = pd.DataFrame(lines, columns=COLUMNS)
    order = np.lexsort([-found["gap"] * found["importance"], ~found["shifted"].astype(bool)])
    return found.iloc[order].reset_index(drop=True)


_SIDES = ("training", "new")
COLUMNS = [
    *("feature", "shifted", "gap", "importance", "beyond"),
    *(f"{side}_{name}" for name in (*_SHARES, "missing") for side in _SIDES),
    *("mean", "deviation"),
]


def _compare(old: np.ndarray, new: np.ndarray, numeric: bool, features: int) -> dict[str, float | bool]:
    missing = [float(np.isnan(side).mean()) for side in (old, new)]
    gaps = [(abs(missing[0] - missing[1]), len(old), len(new))]
    old, new = (np.sort(side[~np.isnan(side)]) for side in (old, new))
    if len(old) and len(new):
        values = np.union1d(old, new)
        ahead = old.searchsorted(values, "right") / len(old) - new.searchsorted(values, "right") / len(new)
        gaps.append((np.abs(ahead if numeric else np.diff(ahead, prepend=0)).max(), len(old), len(new)))
    chance = np.sqrt(-np.log(_CHANCE / features / 2) / 2)  # Smirnov's limit, with Bonferroni's correction
    return {
        "gap": max(gap for gap, _, _ in gaps),
        "shifted": any(gap > max(_LARGE, chance * np.sqrt(1 / n + 1 / m)) for gap, n, m in gaps),
    } | {f"{side}_missing": share for side, share in zip(_SIDES, missing, strict=True)}


def _ranges(old: np.ndarray, new: np.ndarray, mean: float, deviation: float) -> dict[str, float]:
    found = {"mean": mean, "deviation": deviation}
    for side, values in zip(_SIDES, (old, new), strict=True):
        quantiles = pd.Series(values, dtype=float).quantile(list(_SHARES.values())) * deviation + mean
        found |= {f"{side}_{name}": value for name, value in zip(_SHARES, quantiles, strict=True)}
    return found
