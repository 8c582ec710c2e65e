"""Whether a model's confidence can be believed, and what declining the doubtful rows would buy."""

import numpy as np
import pandas as pd

from zayan_core.analysis.scores import HeldOut

THRESHOLDS = np.arange(100) / 100
_SMALLEST = 1e-30  # stands in for a probability that float32 rounded to 0


def reliability(held: HeldOut, bins: int = 10) -> pd.DataFrame:
    """For each bin of confidence with any `rows`: its `start`, `end`, mean `confidence` and `accuracy`."""
    binned = _bins(held, bins)
    return pd.DataFrame(
        {"start": each / bins, "end": (each + 1) / bins, "rows": int((binned == each).sum())}
        | {"confidence": held.confidence[binned == each].mean()}
        | held.resampler.share(held.hits, binned == each).columns("accuracy")
        for each in np.unique(binned)
    )


def calibration(held: HeldOut, bins: int = 10) -> pd.DataFrame:
    """One row: `ece`, and `overconfidence`, which is mean confidence minus accuracy.

    Few rows give even a perfectly calibrated model some ECE. `ece_by_chance` is how much, on average, for
    independent rows of these confidences.
    """
    inside = np.eye(bins, dtype=np.float32)[_bins(held, bins)]
    gaps = inside * (held.hits - held.confidence).astype(np.float32)[:, None]
    ece = held.resampler.score(lambda weights: np.abs(weights @ gaps).sum(axis=1) / weights.sum(axis=1))
    # A bin's surplus of hits is about normal, and the mean size of a normal is its deviation × √(2/π).
    by_chance = np.sqrt(2 / np.pi * (held.confidence * (1 - held.confidence)) @ inside).sum() / len(inside)
    surplus = held.resampler.mean(held.confidence - held.hits)
    return pd.DataFrame(
        [ece.columns("ece") | {"ece_by_chance": by_chance} | surplus.columns("overconfidence")]
    )


def _bins(held: HeldOut, bins: int) -> np.ndarray:
    return np.clip(np.ceil(held.confidence * bins).astype(int) - 1, 0, bins - 1)


def coverage_curve(held: HeldOut, by: np.ndarray | None = None) -> pd.DataFrame:
    """Keep the rows whose confidence, or value of `by`, reaches each `threshold`: the `rows` that are kept,
    their share (`coverage`), their `accuracy`, and the accuracy on the rows `declined`."""
    values, share = held.confidence if by is None else by, held.resampler.share

    def line(threshold: float) -> dict[str, float]:
        kept = values >= threshold
        return (
            {"threshold": threshold, "rows": int(kept.sum())}
            | share(kept).columns("coverage")
            | share(held.hits, kept).columns("accuracy")
            | share(held.hits, ~kept).columns("declined")
        )

    return pd.DataFrame(map(line, THRESHOLDS))


def margins(held: HeldOut) -> pd.DataFrame:
    """For each row: whether it is `right`, its `margin` and its `signed_margin`.

    The margin is the best probability minus the second best. The signed one is the paper's normalised
    margin: the true class's logit minus the best other, over the length of the logits. It needs the label,
    so it cannot decide which new rows to trust.
    """
    second, best = np.sort(held.proba, axis=1)[:, -2:].T
    logs, true = logits(held.proba), np.eye(len(held.classes), dtype=bool)[held.truth]
    known = held.proba.any(axis=0)  # a class that training lacked has no logit
    lead = logs[true] - np.where(true, -np.inf, logs).max(axis=1)
    signed = np.clip(lead / np.maximum(np.linalg.norm(logs[:, known], axis=1), _SMALLEST), -1, 1)
    return pd.DataFrame({"right": held.hits, "margin": best - second, "signed_margin": signed})


def mean_margins(held: HeldOut) -> pd.DataFrame:
    """The mean of each kind of margin, on the rows that are `right` and those that are `wrong`."""
    kinds = margins(held).drop(columns="right")
    lines = [
        held.resampler.mean(values.to_numpy(), held.hits).columns("right")
        | held.resampler.mean(values.to_numpy(), ~held.hits).columns("wrong")
        for _, values in kinds.items()
    ]
    return pd.DataFrame(lines, kinds.columns)


def logits(proba: np.ndarray) -> np.ndarray:
    """Log-probabilities: the logits that an ensemble, or any model, can be said to have."""
    return np.log(np.maximum(proba, _SMALLEST))
