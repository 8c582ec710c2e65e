"""Comparing models that answered the same held-out rows. Every model is treated alike."""

from collections.abc import Mapping
from itertools import combinations

import numpy as np
import pandas as pd
from scipy import special

from zayan_core.analysis.agreement import LEVEL, holm, sign_flip
from zayan_core.analysis.intervals import Z95, Estimate
from zayan_core.analysis.scores import HeldOut, overall_scores

METRICS = {"accuracy": "Accuracy", "precision": "Precision", "recall": "Recall", "f1": "F1", "auc": "AUC"}
BEST, CLOSE, BEHIND = "Highest", "Within noise", "Behind"
"""A model's `standing`: it is behind the highest if McNemar's test, corrected for all pairs, says so, and so
does the interval of the lead. With groups that is the stricter at times, and a run's results go by it."""


def score_line(held: HeldOut) -> dict[str, float]:
    """One model's `METRICS` with their intervals, and Wald's interval of its accuracy (`wald_low`, …)."""
    line: dict[str, float] = {}
    for name, score in overall_scores(held).iterrows():
        line |= Estimate(*score).columns(name)
    accuracy = line["accuracy"]
    half = Z95 * np.sqrt(accuracy * (1 - accuracy) / effective_rows(held))
    return line | {"wald_low": max(accuracy - half, 0), "wald_high": min(accuracy + half, 1)}


def leaderboard(lines: Mapping[str, Mapping[str, float]], answers: Mapping[str, HeldOut]) -> pd.DataFrame:
    """Each `model`'s line and how it stands against the most accurate, best first and ties by name.

    `lead` is the highest accuracy minus this one. `p_mcnemar` is paired and `p_holm` corrects it for all
    pairs, since the highest was picked by these same rows. `z` and `p_unpaired` are the two-proportion test.
    """
    board = pd.DataFrame.from_dict(dict(lines), orient="index").rename_axis("model")
    board = board.sort_values(["accuracy", "model"], ascending=[False, True])
    best, pairs = board.index[0], mcnemar_pairs({name: answers[name] for name in board.index})
    tests = pairs[pairs["first"] == best].set_index("second")[["p_mcnemar", "p_holm"]]
    others = {name: _against(answers[best], answers[name]) for name in board.index[1:]}
    columns = ["lead", "lead_low", "lead_high", "z", "p_unpaired"]
    board = board.join(pd.DataFrame.from_dict(others, orient="index", columns=columns)).join(tests)
    highest = board["accuracy"] == board["accuracy"].max()
    behind = (board["p_holm"] < LEVEL) & (board["lead_low"] > 0)
    board["standing"] = np.select([highest, behind], [BEST, BEHIND], CLOSE)
    return board.reset_index()


def _against(best: HeldOut, other: HeldOut) -> list[float]:
    lead = best.resampler.difference(best.hits, other.hits)
    return [lead.value, lead.low, lead.high, *two_proportions(best, other)]


def mcnemar_pairs(answers: Mapping[str, HeldOut]) -> pd.DataFrame:
    """Each `first` and `second` model: the rows that only one got right, `p_mcnemar` and `p_holm`."""
    lines = [(one, other, *paired(answers[one], answers[other])) for one, other in combinations(answers, 2)]
    pairs = pd.DataFrame(lines, columns=["first", "second", "only_first", "only_second", "p_mcnemar"])
    return pairs.astype({"p_mcnemar": float}).assign(p_holm=holm(pairs["p_mcnemar"].tolist()))


def paired(first: HeldOut, second: HeldOut) -> tuple[int, int, float]:
    """The rows that only the first got right, those that only the second did, and McNemar's exact p.

    The rows of a group count as one piece of evidence, with the weight of their net lead.
    """
    leads = first.hits.astype(int) - second.hits
    by_group = np.bincount(pd.factorize(first.groups)[0], leads).astype(int)
    return int(np.sum(leads > 0)), int(np.sum(leads < 0)), sign_flip(by_group)


def two_proportions(first: HeldOut, second: HeldOut) -> tuple[float, float]:
    """The pooled z and its two-sided p. It ignores that the rows are the same, so it misses differences."""
    shares = np.array([first.hits.mean(), second.hits.mean()])
    sizes = np.array([effective_rows(first), effective_rows(second)])
    if shares[0] == shares[1]:
        return 0.0, 1.0
    pooled = np.average(shares, weights=sizes)
    z = (shares[0] - shares[1]) / np.sqrt(pooled * (1 - pooled) * (1 / sizes).sum())
    return float(z), float(2 * special.ndtr(-abs(z)))


def effective_rows(held: HeldOut) -> float:
    """How many independent rows an accuracy is worth, when errors bunch in groups (Rao and Scott)."""
    groups, rows, accuracy = pd.factorize(held.groups)[0], len(held.hits), held.hits.mean()
    units = groups.max() + 1
    if units in (1, rows) or accuracy in (0, 1):
        return float(units)
    variance = (np.bincount(groups, held.hits - accuracy) ** 2).sum() / rows**2 * units / (units - 1)
    return float(accuracy * (1 - accuracy) / max(variance, accuracy * (1 - accuracy) / rows))


def weighting_effect(plain: HeldOut, weighted: HeldOut) -> dict[str, float]:
    """What a class-weighted loss adds to one model's `accuracy` and macro `recall`, with paired intervals."""
    support = np.bincount(plain.truth)
    balance = len(plain.truth) / (np.count_nonzero(support) * support[plain.truth])
    recall = plain.resampler.mean((weighted.hits.astype(int) - plain.hits) * balance)
    accuracy = plain.resampler.difference(weighted.hits, plain.hits)
    return accuracy.columns("accuracy") | recall.columns("recall")
