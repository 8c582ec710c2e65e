"""How well the probabilities rank: top-k accuracy, ROC curves, and screening for one class."""

import numpy as np
import pandas as pd

from zayan_core.analysis.scores import HeldOut
from zayan_core.errors import ZayanError
from zayan_core.tables.phrases import quote
from zayan_core.tables.splits import hold_out

_CURVE_POINTS = 300


def top_k(held: HeldOut, ks: tuple[int, ...] = (1, 2, 3, 5)) -> pd.DataFrame:
    """How often the true class is among the `k` likeliest, for each k below the number of classes."""
    places = (np.argsort(-held.proba, axis=1, kind="stable") == held.truth[:, None]).argmax(axis=1)
    return pd.DataFrame(
        {"k": k} | held.resampler.share(places < k).columns("accuracy") for k in ks if k < len(held.classes)
    )


def roc_curves(held: HeldOut) -> pd.DataFrame:
    """Each `class` against the rest: the shares `found` and of `false_alarms` at each `threshold`."""
    curves = []
    for code, name in enumerate(held.classes):
        if 0 < (inside := held.truth == code).sum() < len(inside):
            curves.append(_thinned(_roc(held.proba[:, code], inside)).assign(**{"class": name}))
    columns = ["class", "threshold", "found", "false_alarms"]
    return pd.concat(curves, ignore_index=True)[columns] if curves else pd.DataFrame(columns=columns)


def _roc(score: np.ndarray, inside: np.ndarray) -> pd.DataFrame:
    thresholds = np.append(np.inf, np.unique(score)[::-1])

    def reaching(scores: np.ndarray) -> np.ndarray:
        return (len(scores) - np.searchsorted(np.sort(scores), thresholds)) / len(scores)

    return pd.DataFrame(
        {"threshold": thresholds, "found": reaching(score[inside]), "false_alarms": reaching(score[~inside])}
    )


def _thinned(curve: pd.DataFrame) -> pd.DataFrame:
    """Points evenly spaced along the curve, so that its steep start keeps its shape."""
    if len(curve) <= _CURVE_POINTS:
        return curve
    length = (curve["found"] + curve["false_alarms"]).to_numpy()
    return curve.iloc[np.unique(np.searchsorted(length, np.linspace(0, 2, _CURVE_POINTS)))]


def triage(held: HeldOut, name: str, find: float | None = None) -> pd.DataFrame:
    """Flag rows of one class. Half of the rows choose the `threshold`, and the other half score it.

    The threshold is the highest that finds the share `find` of the class or, by default, the one with
    the most sensitivity plus specificity (Youden's J). Groups stay whole.
    """
    code = held.classes.index(name)
    score, inside = held.proba[:, code], held.truth == code
    scored = hold_out(inside, held.groups, 0.5, seed=0, every_class=True)
    if any(len(np.unique(inside[half])) < 2 for half in (scored, ~scored)):
        raise ZayanError(
            f"There are too few test rows or groups, of {quote(name)} or of the other classes, to choose "
            "a threshold on some and score it on the rest."
        )
    threshold = _threshold(_roc(score[~scored], inside[~scored]), find)
    right, share = (score >= threshold) == inside, held.resampler.share
    line = (
        {"threshold": threshold, "choosing_rows": int((~scored).sum()), "scored_rows": int(scored.sum())}
        | share(right, scored & inside).columns("sensitivity")
        | share(right, scored & ~inside).columns("specificity")
        | share(right, scored & (score >= threshold)).columns("precision")
        | share(right, scored).columns("accuracy")
    )
    return pd.DataFrame([line])


def _threshold(curve: pd.DataFrame, find: float | None) -> float:
    """Halfway to the next score down, since a new row may fall just short of the lowest one flagged."""
    merit = curve["found"] - curve["false_alarms"] if find is None else curve["found"] >= find
    best = 1 + int(merit.to_numpy()[1:].argmax())
    return float(curve["threshold"].iloc[best : best + 2].mean())
