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

    def take(self, rows: np.ndarray) -> "HeldOut":
        return HeldOut(self.classes, self.truth[rows], self.proba[rows], self.groups[rows])

    @cached_property
    def predicted(self) -> np.ndarray:
        return self.proba.argmax(axis=1)

    @cached_property
    def hits(self) -> np.ndarray:
        return self.predicted == self.truth

    @cached_property
    def confidence(self) -> np.ndarray:
        return self.proba.max(axis=1)

    @cached_property
    def resampler(self) -> Resampler:
        return Resampler(self.groups, draws=int(np.clip(5e7 / self.proba.size, 100, 1000)))


def confusion(held: HeldOut) -> pd.DataFrame:
    """Counts for every class, with the true class down the side and the predicted class across."""
    return count_pairs(held.classes, held.truth, held.predicted)


def count_pairs(classes: list[str], truth: np.ndarray, predicted: np.ndarray) -> pd.DataFrame:
    size = len(classes)
    counts = np.bincount(truth * size + predicted, minlength=size**2).reshape(size, size)
    return pd.DataFrame(counts, pd.Index(classes, name="true"), pd.Index(classes, name="predicted"))


def commonest_confusions(held: HeldOut, most: int = 10) -> pd.DataFrame:
    """`true`, `predicted`, the number of `rows`, and their `share` of the true class."""
    wrong = pd.DataFrame({"true": held.truth, "predicted": held.predicted})[~held.hits]
    counts = wrong.groupby(["true", "predicted"]).size().nlargest(most)
    lines = [
        {"true": held.classes[true], "predicted": held.classes[called], "rows": rows}
        | held.resampler.share(held.predicted == called, held.truth == true).columns("share")
        for (true, called), rows in counts.items()
    ]
    return pd.DataFrame(lines, columns=["true", "predicted", "rows", "share", "share_low", "share_high"])


def support_scores(held: HeldOut, support: np.ndarray) -> pd.DataFrame:
    """The mean `recall` of the common, medium and rare classes. `support` counts each class's rows.

    A class is common from the mean count up, and rare below half of it.
    """
    sizes = np.digitize(support / support.mean(), [0.5, 1])
    lines = []
    for size, name in ((2, "Common"), (1, "Medium"), (0, "Rare")):
        if len(codes := np.intersect1d(np.flatnonzero(sizes == size), held.truth)):
            line = {"support": name, "classes": ", ".join(held.classes[code] for code in codes)}
            lines.append(line | _macro(held, _recall, codes).columns("recall"))
    return pd.DataFrame(lines)


def class_auc(held: HeldOut) -> pd.DataFrame:
    """Each `class` against the rest: its `auc`, or NaN without test rows on both sides."""
    estimates = (_macro(held, _auc, np.array([code])) for code in range(len(held.classes)))
    return pd.DataFrame(
        {"class": name} | auc.columns("auc") for name, auc in zip(held.classes, estimates, strict=True)
    )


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
            row |= estimate.columns(score)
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


def _macro(
    held: HeldOut, score: Callable[[HeldOut, int, np.ndarray], np.ndarray], codes: np.ndarray | None = None
) -> Estimate:
    """The mean over these classes, or over all that have test rows."""
    chosen = np.unique(held.truth) if codes is None else codes

    def statistic(weights: np.ndarray) -> np.ndarray:
        values = np.stack([score(held, code, weights) for code in chosen])
        return np.ma.masked_invalid(values).mean(axis=0).filled(np.nan)

    return held.resampler.score(statistic, np.isin(held.truth, chosen))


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
