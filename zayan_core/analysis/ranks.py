"""Comparing models over several tables, after Demšar (2006) and the ZAYAN paper's §4C.

`scores` has a line for each model and a column for each table. NaN is a model that gave no score there.
"""

from dataclasses import dataclass
from functools import cache
from itertools import combinations, count
from math import factorial
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from zayan_core.analysis.agreement import LEVEL, holm, sign_flip

_DECIMALS = 12  # equal scores must tie, however their sums were rounded
_SHUFFLES = 9999


def table_ranks(scores: pd.DataFrame) -> pd.DataFrame:
    """1 is the best, and ties share their places. As in the paper, no score ranks just behind the last."""
    return scores.round(_DECIMALS).rank(ascending=False).fillna(scores.count() + 1)


def average_ranks(scores: pd.DataFrame) -> pd.DataFrame:
    """Each model's `rank`, `rank_std`, mean `accuracy` and number of `tables` scored, the best first."""
    ranks = table_ranks(scores)
    columns = {
        "rank": ranks.mean(axis=1),
        "rank_std": ranks.std(axis=1, ddof=0),
        "accuracy": scores.mean(axis=1),
        "tables": scores.count(axis=1),
    }
    return pd.DataFrame(columns).rename_axis("model").sort_values(["rank", "model"])


def top_models(scores: pd.DataFrame, most: int = 10) -> pd.DataFrame:
    """The scores of the best models by average rank, in that order."""
    return scores.loc[average_ranks(scores).index[:most]]


def tested_ranks(scores: pd.DataFrame) -> pd.DataFrame:
    """The ranks that the tests use. They must add up alike on every table, so missing scores tie for last."""
    return scores.round(_DECIMALS).rank(ascending=False, na_option="bottom")


@dataclass(frozen=True)
class Friedman:
    """`p` is the usual χ² approximation, which is loose on few tables. `p_shuffled` holds on any number."""

    statistic: float
    p: float
    p_shuffled: float


def friedman(scores: pd.DataFrame) -> Friedman:
    """Whether the models' ranks differ by more than chance, corrected for ties."""
    ranks = tested_ranks(scores).to_numpy() - (len(scores) + 1) / 2
    if not ranks.any():
        return Friedman(0.0, 1.0, 1.0)

    def statistic(ranked: np.ndarray) -> np.ndarray:
        return (len(scores) - 1) * (ranked.sum(axis=-1) ** 2).sum(axis=-1) / (ranks**2).sum()

    found = float(statistic(ranks))
    shuffled = np.random.default_rng(0).permuted(np.tile(ranks, (_SHUFFLES, 1, 1)), axis=1)
    as_large = (1 + np.sum(statistic(shuffled) >= found - 1e-9)) / (1 + _SHUFFLES)
    return Friedman(found, float(special.chdtrc(len(scores) - 1, found)), float(as_large))


def critical_difference(models: int, tables: int) -> float:
    """Nemenyi's test tells two models apart when their average ranks are further apart than this."""
    return float(_range_of(models).isf(LEVEL) * _range_unit(models, tables))


def nemenyi(scores: pd.DataFrame) -> pd.DataFrame:
    """The p of every pair of models, which allows for the number of pairs."""
    ranks = tested_ranks(scores).mean(axis=1).to_numpy()
    gaps, places = np.unique(abs(ranks[:, None] - ranks), return_inverse=True)
    p = _range_of(len(scores)).sf(gaps / _range_unit(*scores.shape))
    return pd.DataFrame(p[places].reshape(len(scores), -1), scores.index, scores.index)


@cache
def _range_of(models: int) -> Any:
    """The distribution of the range of this many standard normal values."""
    from scipy.stats import studentized_range  # slow to import, and one table does not need it

    return studentized_range(models, np.inf)


def _range_unit(models: int, tables: int) -> float:
    return np.sqrt(models * (models + 1) / (12 * tables))


def cliques(ranks: pd.Series, difference: float) -> list[tuple[float, float]]:
    """The longest runs of average ranks that lie within the critical difference of one another."""
    ordered = np.sort(ranks.to_numpy())
    ends = np.searchsorted(ordered, ordered + difference, side="right") - 1
    longest = (np.diff(ends, prepend=-1) > 0) & (ends > np.arange(len(ends)))
    return list(zip(ordered[longest].tolist(), ordered[ends[longest]].tolist(), strict=True))


def wilcoxon(scores: pd.DataFrame, model: str) -> pd.DataFrame:
    """`model` against each `other` (Table 2b): its mean `gain`, the `tables` that both scored, and `p`.

    `p_holm` allows for these comparisons, which is right for a model that was named beforehand.
    `p_holm_all` allows for all pairs, as a model that was picked for its results needs.
    """
    pairs = list(combinations(scores.index, 2))
    differences = [(scores.loc[one] - scores.loc[other]).dropna() for one, other in pairs]
    p = [_signed_rank(each.round(_DECIMALS).to_numpy()) for each in differences]
    lines = [
        (other, gain.mean(), len(gain), *tested) if one == model else (one, -gain.mean(), len(gain), *tested)
        for (one, other), gain, *tested in zip(pairs, differences, p, holm(p), strict=True)
        if model in (one, other)
    ]
    found = pd.DataFrame(lines, columns=["other", "gain", "tables", "p", "p_holm_all"])
    found.insert(4, "p_holm", holm(found["p"].tolist()))
    return found


def _signed_rank(differences: np.ndarray) -> float:
    """Wilcoxon's exact two-sided p. Tables on which the models tie are dropped."""
    differing = differences[differences != 0]
    doubled = (2 * pd.Series(abs(differing)).rank().to_numpy()).astype(int)  # a tied rank may end in a half
    return sign_flip(np.sign(differing).astype(int) * doubled)


def tables_needed(models: int) -> dict[str, int]:
    """The fewest tables on which each test could pass the level, if the models always came in one order."""
    widest = critical_difference(models, 1)
    overall = next(n for n in count(1) if factorial(models) ** (n - 1) > 1 / LEVEL)
    return {
        "friedman": overall,
        "nemenyi": next(n for n in count(overall) if widest / np.sqrt(n) < models - 1),
        "wilcoxon": next(n for n in count(1) if (models - 1) * 2.0 ** (1 - n) < LEVEL),
    }


def profiles(scores: pd.DataFrame) -> pd.DataFrame:
    """Dolan and Moré's steps: the `share` of tables on which each `model` reaches `kappa` times the best."""
    ratios = (scores / scores.max()).mask(scores == scores.max(), 1.0).round(_DECIMALS)
    kappas = np.union1d(ratios.to_numpy()[ratios.notna()], [0, 1])
    shares = (ratios.to_numpy()[:, :, None] >= kappas).mean(axis=1)
    index = pd.MultiIndex.from_product([scores.index, kappas], names=["model", "kappa"])
    return pd.DataFrame({"share": shares.ravel()}, index).reset_index()


def margins(scores: pd.DataFrame) -> pd.DataFrame:
    """Each `table`'s `best` and `second` model, and the `margin` between them."""
    ordered = {table: column.dropna().sort_index() for table, column in scores.items()}
    pairs = {table: column.nlargest(2) for table, column in ordered.items() if len(column) > 1}
    lines = [(table, *two.index, two.iloc[0] - two.iloc[1]) for table, two in pairs.items()]
    return pd.DataFrame(lines, columns=["table", "best", "second", "margin"])


def gains(scores: pd.DataFrame, model: str) -> pd.DataFrame:
    """`model`'s score minus each other model's, table by table."""
    return scores.loc[model] - scores.drop(index=model)
