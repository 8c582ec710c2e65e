"""How well a model did on held-out rows, beside guessing and a random forest."""

from collections.abc import Callable
from dataclasses import asdict, dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from zayan_core.analysis.intervals import Estimate, Resampler, weighted_share


@dataclass(frozen=True)
class HeldOut:
    """Predictions for test rows. `truth` and the columns of `proba` index `classes`."""

    classes: list[str]
    truth: np.ndarray
    proba: np.ndarray
    groups: np.ndarray

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.proba.argmax(axis=1)

    @cached_property
    def hits(self) -> np.ndarray:
        return self.predicted == self.truth

    @cached_property
    def resampler(self) -> Resampler:
        return Resampler(self.groups, draws=int(np.clip(5e7 / self.proba.size, 100, 1000)))


def confusion(held: HeldOut) -> pd.DataFrame:
    """Counts for every class, with the true class down the side and the predicted class across."""
    size = len(held.classes)
    counts = np.bincount(held.truth * size + held.predicted, minlength=size**2).reshape(size, size)
    return pd.DataFrame(counts, pd.Index(held.classes, name="true"), pd.Index(held.classes, name="predicted"))


def overall_scores(held: HeldOut) -> pd.DataFrame:
    """Accuracy and the macro scores, each with `value`, `low` and `high`.

    Macro scores average over the classes that have test rows; one that is never predicted has precision 0.
    """
    macros = {"precision": _precision, "recall": _recall, "f1": _f1, "auc": _auc}
    estimates = {name: _macro(held, score) for name, score in macros.items()}
    return _table({"accuracy": held.resampler.share(held.hits), **estimates})


def class_scores(held: HeldOut) -> pd.DataFrame:
    """Each class's test rows, precision, recall and F1, with `_low` and `_high`; NaN if not estimable."""
    rows = []
    for code, name in enumerate(held.classes):
        true, called = held.truth == code, held.predicted == code
        # F1 is 2J / (1 + J), and J is a plain share: the hits among rows that are, or are called, the class.
        overlap = asdict(held.resampler.share(held.hits, (true | called) & true.any()))
        estimates = {
            "precision": held.resampler.share(held.hits, called & true.any()),
            "recall": held.resampler.share(held.hits, true),
            "f1": Estimate(**{key: 2 * j / (1 + j) for key, j in overlap.items()}),
        }
        row = {"class": name, "rows": int(true.sum())}
        for score, estimate in estimates.items():
            row |= {score: estimate.value, f"{score}_low": estimate.low, f"{score}_high": estimate.high}
        rows.append(row)
    return pd.DataFrame(rows)


def rival_scores(held: HeldOut, rivals: dict[str, np.ndarray]) -> pd.DataFrame:
    """Each rival's accuracy from its predicted codes, and the model's paired `lead` over it."""
    hits = {name: predicted == held.truth for name, predicted in rivals.items()}
    accuracy = _table({name: held.resampler.share(right) for name, right in hits.items()})
    lead = _table({name: held.resampler.difference(held.hits, right) for name, right in hits.items()})
    return accuracy.join(lead.set_axis(["lead", "lead_low", "lead_high"], axis="columns"))


def _table(estimates: dict[str, Estimate]) -> pd.DataFrame:
    return pd.DataFrame([asdict(estimate) for estimate in estimates.values()], index=list(estimates))


def _macro(held: HeldOut, score: Callable[[HeldOut, int, np.ndarray], np.ndarray]) -> Estimate:
    def statistic(weights: np.ndarray) -> np.ndarray:
        values = np.stack([score(held, code, weights) for code in np.unique(held.truth)])
        return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)

    return held.resampler.score(statistic)


def _precision(held: HeldOut, code: int, weights: np.ndarray) -> np.ndarray:
    return np.nan_to_num(weighted_share(weights, held.hits, held.predicted == code))


def _recall(held: HeldOut, code: int, weights: np.ndarray) -> np.ndarray:
    return weighted_share(weights, held.hits, held.truth == code)


def _f1(held: HeldOut, code: int, weights: np.ndarray) -> np.ndarray:
    overlap = weighted_share(weights, held.hits, (held.truth == code) | (held.predicted == code))
    return 2 * overlap / (1 + overlap)


def _auc(held: HeldOut, code: int, weights: np.ndarray) -> np.ndarray:
    """The chance that a row of the class outscores a row of another, with ties counting half."""
    score, inside = held.proba[:, code], held.truth == code
    others = np.flatnonzero(~inside)[np.argsort(score[~inside])]
    below = np.pad(weights.take(others, axis=1).cumsum(axis=1), ((0, 0), (1, 0)))
    beaten = (
        sum(below[:, np.searchsorted(score[others], score[inside], side)] for side in ("left", "right")) / 2
    )
    with np.errstate(invalid="ignore"):
        return (weights[:, inside] * beaten).sum(axis=1) / (weights[:, inside].sum(axis=1) * below[:, -1])
