"""What accuracy survives when features are shuffled, dropped or made noisy."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd

from zayan_core.analysis.geometry import NEIGHBOURS, agreement, neighbour_classes
from zayan_core.analysis.probe import Probe, Watcher, watched
from zayan_core.analysis.scores import HeldOut, count_pairs
from zayan_core.errors import ZayanError

SHARES = (0, 0.05, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 1)
NOISE_LEVELS = (0, 0.05, 0.1, 0.25, 0.5, 0.75, 1, 1.5, 2, 3)  # in each feature's standard deviations
DAMAGES = ("shuffle", "drop", "noise")


def shuffled(probe: Probe, features: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """The test rows, with each of these features dealt out among them on its own."""
    values = probe.values.copy()
    values[:, features] = rng.permuted(values[:, features].T, axis=1).T
    return values


def dropped(probe: Probe, features: np.ndarray) -> np.ndarray:
    values = probe.values.copy()
    values[:, features] = probe.typical[features]
    return values


def noisy(probe: Probe, level: float | np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Gaussian noise of `level` standard deviations. Categories and gaps stay as they are."""
    return probe.values + level * probe.deviations * rng.standard_normal(probe.values.shape)


def damage_trials(
    probe: Probe,
    damage: str,
    *,
    features: Sequence[str] = (),
    rival: Any = None,
    draws: int = 5,
    seed: int = 0,
    watcher: Watcher | None = None,
) -> pd.DataFrame:
    """A line for each `level`, `draw` and test row: the `truth`, what is `predicted`, the `rival` model's
    answer for the very same damaged row, and the row's `agreement` with its neighbours.

    `damage` is "shuffle" or "drop", whose level is a share of the `features` (by default, of all), or
    "noise". Within a draw, each level adds to the damage of the one before.
    """
    if damage not in DAMAGES:
        raise ZayanError(f"The damage must be one of {', '.join(DAMAGES)}, not {damage!r}.")
    pool = np.unique(probe.positions(features)) if len(features) else np.arange(probe.values.shape[1])
    shares = np.unique(np.round(np.multiply(SHARES, len(pool)))) / len(pool)
    # Each draw starts further along one random order, so that all features are hit about equally often.
    order = np.random.default_rng(seed).permutation(pool)
    orders = [np.roll(order, -draw * len(pool) // draws) for draw in range(draws)]
    parts = []
    for level in watched(NOISE_LEVELS if damage == "noise" else shares.tolist(), watcher):
        copies = [
            _damaged(probe, damage, level, each, np.random.default_rng([seed, draw]))
            for draw, each in enumerate(orders)
        ]
        parts.append(_outcomes(probe, np.stack(copies), rival).assign(level=float(level)))
    return pd.concat(parts, ignore_index=True)


def _damaged(
    probe: Probe, damage: str, level: float, pool: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    if damage == "noise":
        return noisy(probe, level * np.isin(np.arange(probe.values.shape[1]), pool), rng)
    hit = pool[: round(level * len(pool))]
    return shuffled(probe, hit, rng) if damage == "shuffle" else dropped(probe, hit)


def _outcomes(probe: Probe, values: np.ndarray, rival: Any) -> pd.DataFrame:
    draws, rows, _ = values.shape
    columns = {"draw": np.arange(draws).repeat(rows), "truth": np.tile(probe.truth, draws)}
    columns["predicted"] = probe.answers(values).argmax(axis=2).ravel()
    if rival is not None:
        columns["rival"] = probe.answers(values, rival).argmax(axis=2).ravel()
    if hasattr(probe.model, "transform"):
        columns["agreement"] = np.concatenate([_agreement(probe, each) for each in probe.embeddings(values)])
    return pd.DataFrame(columns)


def _agreement(probe: Probe, vectors: np.ndarray) -> np.ndarray:
    # Dropping features makes rows identical, and in a file sorted by class, ties would go to the own class.
    order = np.random.default_rng(0).permutation(len(vectors))
    truth = probe.truth[order]
    shares = agreement(neighbour_classes(vectors[order], truth, probe.groups[order], NEIGHBOURS), truth)
    return shares[order.argsort()]


def damage_curve(trials: pd.DataFrame, held: HeldOut) -> pd.DataFrame:
    """For each `level`: `accuracy`, its `change`, the `worst` and `best` draw, the `rival`'s accuracy, the
    `lead` over it, and `agreement`. Intervals allow for both the test rows and the draws."""
    return pd.DataFrame({"level": level} | _summary(part, held) for level, part in trials.groupby("level"))


def _summary(part: pd.DataFrame, held: HeldOut) -> dict[str, float]:
    resampler, by_draw = (
        held.resampler,
        {name: part[name].to_numpy().reshape(-1, len(held.truth)) for name in part},
    )
    hits = by_draw["predicted"] == held.truth
    line = resampler.repeated(hits).columns("accuracy") | resampler.difference(hits, held.hits).columns(
        "change"
    )
    line |= {"worst": hits.mean(axis=1).min(), "best": hits.mean(axis=1).max()}
    if "rival" in by_draw:
        theirs = by_draw["rival"] == held.truth
        line |= resampler.repeated(theirs).columns("rival") | resampler.difference(hits, theirs).columns(
            "lead"
        )
    if "agreement" in by_draw:
        line |= resampler.repeated(by_draw["agreement"]).columns("agreement")
    return line


def damage_confusion(trials: pd.DataFrame, level: float, classes: list[str]) -> pd.DataFrame:
    """The confusion matrix at one level: the mean count of a draw."""
    part = trials[trials["level"] == level]
    return (
        count_pairs(classes, part["truth"].to_numpy(), part["predicted"].to_numpy()) / part["draw"].nunique()
    )
