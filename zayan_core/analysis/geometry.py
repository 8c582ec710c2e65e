"""The shape of the learned space: how many directions it uses, and who is next to whom."""

from typing import Any

import numpy as np
import pandas as pd

from zayan_core.analysis.scores import HeldOut

KS = (1, 3, 5, 10, 20)
NEIGHBOURS = 5  # the paper's k, wherever one figure stands for the neighbourhoods
_CELLS = 2**23  # distances held at a time


def spectrum(vectors: Any, *, centre: bool = True) -> pd.DataFrame:
    """Each principal `component`'s `eigenvalue`, its `share` of the variance, and the `cumulative` share.

    Without `centre`, the eigenvalues are those of the Gram matrix itself.
    """
    values = np.asarray(vectors, dtype=float)
    if centre:
        values = (values - values.mean(axis=0)) / np.sqrt(max(len(values) - 1, 1))
    product = values.T @ values if len(values) > values.shape[1] else values @ values.T
    eigenvalues = np.linalg.eigvalsh(product)[::-1]
    eigenvalues = eigenvalues[eigenvalues > eigenvalues[0] * 1e-12]  # the rest is rounding
    share = eigenvalues / eigenvalues.sum()
    columns = {"eigenvalue": eigenvalues, "share": share, "cumulative": share.cumsum()}
    return pd.DataFrame({"component": np.arange(1, len(share) + 1), **columns})


def effective_dimension(found: pd.DataFrame) -> float:
    """The participation ratio (Σλ)²/Σλ² of a `spectrum`."""
    return 1 / (found["share"] ** 2).sum() if len(found) else 0.0


def dimensions(vectors: Any) -> pd.DataFrame:
    """One row: the `size` of the vectors, their `effective` dimension, and the components that
    hold `50%` to `99%` of the variance."""
    found = spectrum(vectors)
    line = {"size": np.shape(vectors)[1], "effective": effective_dimension(found)}
    for share in (0.5, 0.8, 0.9, 0.95, 0.99):
        line[f"{share:.0%}"] = min(int((found["cumulative"] < share - 1e-9).sum()) + 1, len(found))
    return pd.DataFrame([line])


def nearest(
    queries: np.ndarray, others: np.ndarray, k: int, groups: np.ndarray | None = None
) -> tuple[np.ndarray, np.ndarray]:
    """The positions and distances (queries, k) of the nearest of `others`, nearest first.

    With `groups`, the two are the same rows, and a row's own group is passed over: pixels of one field
    would only vouch for each other. Where that leaves too few, the distance is infinite.
    """
    k, lengths, parts = min(k, len(others)), np.square(others).sum(axis=1), []
    size = max(1, _CELLS // len(others))
    for start in range(0, len(queries), size):
        chunk = queries[start : start + size]
        squares = lengths - 2 * chunk @ others.T + np.square(chunk).sum(axis=1, keepdims=True)
        if groups is not None:
            squares[groups[start : start + size, None] == groups] = np.inf
        closest = np.argpartition(squares, k - 1, axis=1)[:, :k]
        closest = np.take_along_axis(closest, np.take_along_axis(squares, closest, 1).argsort(axis=1), 1)
        parts.append((closest, np.sqrt(np.take_along_axis(squares, closest, 1).clip(0))))
    return np.concatenate([each[0] for each in parts]), np.concatenate([each[1] for each in parts])


def neighbour_classes(vectors: np.ndarray, truth: np.ndarray, groups: np.ndarray, k: int) -> np.ndarray:
    """The classes (rows, k) of each row's nearest rows in other groups; -1 where there are too few."""
    positions, distances = nearest(vectors, vectors, k, groups)
    return np.where(np.isfinite(distances), truth[positions], -1)


def agreement(classes: np.ndarray, truth: np.ndarray) -> np.ndarray:
    """The share of each row's neighbours that are of its own class; NaN if it has none."""
    with np.errstate(invalid="ignore"):
        return (classes == truth[:, None]).sum(axis=1) / (classes >= 0).sum(axis=1)


def neighbour_scores(
    held: HeldOut, vectors: np.ndarray, train_vectors: np.ndarray, train_truth: np.ndarray
) -> pd.DataFrame:
    """For each `k`: the test rows' `agreement` with their neighbours, the accuracy of a vote among those
    (`leave_one_out`), the `accuracy` of a vote among training rows, and its `lead` over the model."""
    tested = neighbour_classes(vectors, held.truth, held.groups, max(KS))
    trained = train_truth[nearest(vectors, train_vectors, max(KS))[0]]
    resampler, lines = held.resampler, []
    for k in (k for k in KS if k <= trained.shape[1]):
        hits, among = _vote(trained[:, :k]) == held.truth, tested[:, 0] >= 0
        lines.append(
            {"k": k}
            | resampler.repeated(agreement(tested[:, :k], held.truth)[None]).columns("agreement")
            | resampler.share(_vote(tested[:, :k]) == held.truth, among).columns("leave_one_out")
            | resampler.share(hits).columns("accuracy")
            | resampler.difference(hits, held.hits).columns("lead")
        )
    return pd.DataFrame(lines)


def _vote(classes: np.ndarray) -> np.ndarray:
    """The commonest class in each line. Of tied classes, the one with the nearest row wins."""
    votes = (classes[:, :, None] == classes[:, None, :]).sum(axis=2) * (classes >= 0)
    return classes[np.arange(len(classes)), votes.argmax(axis=1)]
