"""How a model answers rows that are nonsense, slightly disturbed, or unlike any that it was trained on."""

from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from zayan_core.analysis.confidence import logits
from zayan_core.analysis.damage import dropped, noisy, shuffled
from zayan_core.analysis.probe import Probe, Watcher, watched
from zayan_core.analysis.scores import HeldOut

HEAVY_NOISE = 2  # standard deviations
VOTES = (1, 3, 5, 9, 15)
STEPS = (0.01, 0.05, 0.1, 0.25, 0.5, 1.0)


def sanity_modes(probe: Probe, *, rival: Any = None, seed: int = 0) -> pd.DataFrame:
    """The `accuracy`, and the `rival`'s, in each `mode`. Zeros, means and shuffled rows hold nothing of the
    label, so they should score no better than guessing."""
    rng, everything = np.random.default_rng(seed), np.arange(probe.values.shape[1])
    modes = {
        "Intact": probe.values,
        "Heavy noise": noisy(probe, HEAVY_NOISE, rng),
        "All zeros": np.zeros_like(probe.values) + np.where(probe.coding.numeric, 0, np.nan),
        "Training means": dropped(probe, everything),
        "Rows shuffled": rng.permutation(probe.values),
    }
    models = {"accuracy": probe.model} | ({} if rival is None else {"rival": rival})
    lines = []
    for mode, values in modes.items():
        lines.append({"mode": mode, "rows": len(values)})
        for name, model in models.items():
            hits = probe.answers(values, model).argmax(axis=1) == probe.truth
            lines[-1] |= probe.held.resampler.share(hits).columns(name)
    return pd.DataFrame(lines)


def augmented_votes(
    probe: Probe, *, sigma: float = 0.1, warp: float = 0.05, mask_prob: float = 0.1, seed: int = 0
) -> pd.DataFrame:
    """Test-time augmentation. For each number of `views` of a row: the `accuracy` of their majority vote,
    its `change` from the plain prediction, and the share of rows that any view `flipped`.

    The views are those of pretraining (section 3A), with noise in standard deviations. Tied votes go to
    the likelier class.
    """
    rng, held, quantiles = np.random.default_rng(seed), probe.held, np.sort(probe.train_values, axis=0)
    proba = np.stack(
        [probe.answers(_view(probe, quantiles, sigma, warp, mask_prob, rng)) for _ in range(max(VOTES))]
    )
    answers, lines = proba.argmax(axis=2), []
    for views in VOTES:
        votes = np.eye(len(held.classes))[answers[:views]].sum(axis=0) + proba[:views].mean(axis=0) / 2
        hits = votes.argmax(axis=1) == held.truth
        lines.append(
            {"views": views}
            | held.resampler.share(hits).columns("accuracy")
            | held.resampler.difference(hits, held.hits).columns("change")
            | held.resampler.share((answers[:views] != held.predicted).any(axis=0)).columns("flipped")
        )
    return pd.DataFrame(lines)


def _view(
    probe: Probe, quantiles: np.ndarray, sigma: float, warp: float, mask_prob: float, rng: np.random.Generator
) -> np.ndarray:
    values = noisy(probe, sigma, rng)
    for feature in np.flatnonzero(probe.deviations):
        known = quantiles[~np.isnan(quantiles[:, feature]), feature]
        values[:, feature] += _warping(probe.values[:, feature], known, warp, rng)
    return np.where(rng.random(values.shape) < mask_prob, probe.typical, values)


def _warping(column: np.ndarray, ordered: np.ndarray, warp: float, rng: np.random.Generator) -> np.ndarray:
    """How far each value moves when its rank among the training values is jittered."""
    ranks = (np.searchsorted(ordered, column, "left") + np.searchsorted(ordered, column, "right") - 1) / 2
    jittered = ranks + rng.uniform(-warp, warp, len(column)) * (len(ordered) - 1)
    before, after = (
        ordered[each.round().clip(0, len(ordered) - 1).astype(int)] for each in (ranks, jittered)
    )
    return after - before


def unfamiliar_rows(probe: Probe, *, seed: int = 0) -> pd.DataFrame:
    """The `confidence` and `entropy` (in nats) of each test row, in and out of distribution (`regime`)."""
    rng, everything = np.random.default_rng(seed), np.arange(probe.values.shape[1])
    regimes = {
        "Real rows": probe.values,
        "Heavy noise": noisy(probe, HEAVY_NOISE, rng),
        "Features shuffled": shuffled(probe, everything, rng),
        "Constant": dropped(probe, everything),
    }
    answers = {regime: probe.answers(values) for regime, values in regimes.items()}
    parts = [
        pd.DataFrame({"regime": name, "confidence": p.max(axis=1), "entropy": special.entr(p).sum(axis=1)})
        for name, p in answers.items()
    ]
    return pd.concat(parts, ignore_index=True)


def local_sensitivity(probe: Probe, *, seed: int = 0, watcher: Watcher | None = None) -> pd.DataFrame:
    """Move each row by `step` standard deviations in a random direction: the length of the `change` in its
    logits, and whether its class `flipped`. Only numbers that the row has can move."""
    movable = ~np.isnan(probe.values) & (probe.deviations > 0)
    direction = np.random.default_rng(seed).standard_normal(movable.shape) * movable
    direction /= np.maximum(np.linalg.norm(direction, axis=1, keepdims=True), 1e-12)
    held, parts = probe.held, []
    for step in watched(STEPS, watcher):
        proba = probe.answers(probe.values + step * direction * probe.deviations)
        moved = (logits(proba) - logits(held.proba))[:, held.proba.any(axis=0)]
        # Adding one number to every logit changes no probability, so it is no change.
        change = np.linalg.norm(moved - moved.mean(axis=1, keepdims=True), axis=1)
        parts.append(
            pd.DataFrame({"step": step, "change": change, "flipped": proba.argmax(axis=1) != held.predicted})
        )
    return pd.concat(parts, ignore_index=True)


def summarise(rows: pd.DataFrame, held: HeldOut) -> pd.DataFrame:
    """A line for each regime of `unfamiliar_rows` or step of `local_sensitivity`: each column's mean with
    its interval, and the `_median` of each quantity."""
    by, *names = rows.columns
    lines = []
    for key, part in rows.groupby(by, sort=False):
        lines.append({by: key})
        for name in names:
            values = part[name].to_numpy()
            if values.dtype == bool:
                lines[-1] |= held.resampler.share(values).columns(name)
            else:
                lines[-1] |= held.resampler.mean(values).columns(name) | {f"{name}_median": np.median(values)}
    return pd.DataFrame(lines)
