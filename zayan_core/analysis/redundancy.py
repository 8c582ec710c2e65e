"""Which features repeat each other, in the data and in the model's embeddings."""

from typing import Any

import numpy as np
import pandas as pd
from scipy.cluster import hierarchy
from scipy.spatial.distance import squareform

from zayan_core.analysis.probe import Coding
from zayan_core.analysis.scores import HeldOut

_FEWEST_SHARED = 10  # rows that two features with gaps must share; a handful can agree by chance
_ROUNDING = 1e-6


def spearman(X: Any) -> pd.DataFrame:
    """Rank correlations between features; NaN for a constant one, even with itself.

    Each feature is ranked once, and a pair is correlated on the rows that have both. Categories are ranked
    by frequency, which finds a relabelled copy but may miss looser ties.
    """
    frame = pd.DataFrame(X)
    ranks = pd.DataFrame(Coding(frame).encode(frame), copy=False).rank()
    known, values = ranks.notna().to_numpy(dtype=float), (ranks - ranks.mean()).fillna(0).to_numpy()
    shared, sums = known.T @ known, values.T @ known
    with np.errstate(invalid="ignore", divide="ignore"):
        spreads = np.square(values).T @ known - sums**2 / shared
        found = (values.T @ values - sums * sums.T / shared) / np.sqrt(spreads * spreads.T)
    enough = (shared >= min(_FEWEST_SHARED, len(frame))) | np.eye(len(shared), dtype=bool)
    found[~(enough & (np.minimum(spreads, spreads.T) > 0.1))] = np.nan  # ranks that vary spread by 0.5
    names = frame.columns.map(str).rename(None)
    return pd.DataFrame(found.clip(-1, 1), names, names, dtype=np.float32)


def feature_embeddings(model: Any) -> pd.DataFrame:
    """Z, with a line for each feature under its name."""
    return pd.DataFrame(model.feature_embeddings_, model.preprocessor_.names).rename(columns=str)


def initial_embeddings(model: Any, X: Any, y: Any, **fit_options: Any) -> pd.DataFrame:
    """Z before pretraining. Give what `fit` was given, and the model's seed draws the same encoder again."""
    from sklearn.base import clone

    untrained = clone(model).set_params(cl_epochs=0, epochs=0, steps=1, batch_size=2, tune_encoder=False)
    return feature_embeddings(untrained.fit(X, y, **fit_options))


def gram(embeddings: pd.DataFrame) -> pd.DataFrame:
    """The cosine between each pair of feature embeddings (Eq. 5)."""
    values = embeddings.to_numpy()
    unit = values / np.linalg.norm(values, axis=1, keepdims=True)
    return pd.DataFrame(unit @ unit.T, embeddings.index, embeddings.index)


def off_diagonal(matrix: pd.DataFrame, size: int | None = None) -> pd.DataFrame:
    """One row: the `mean`, `mean_absolute` and `rms` similarity between different features.

    With the embeddings' `size`, `floor` is the least RMS that so many unit vectors can have (Welch's bound).
    """
    features = len(matrix)
    values = pd.Series(matrix.to_numpy()[np.triu_indices(features, 1)], dtype=float)
    floor = np.sqrt(max(features - size, 0) / (size * max(features - 1, 1))) if size else np.nan
    line = {"mean": values.mean(), "mean_absolute": values.abs().mean(), "rms": (values**2).mean() ** 0.5}
    return pd.DataFrame([line | {"floor": floor}])


def similar_pairs(matrices: dict[str, pd.DataFrame], by: str, most: int = 50) -> pd.DataFrame:
    """The pairs (`first`, `second`) that are most alike in the matrix `by`, with their value in each."""
    names, (down, across) = matrices[by].index, np.triu_indices(len(matrices[by]), 1)
    top = pd.Series(np.abs(matrices[by].to_numpy()[down, across])).dropna().nlargest(most).index
    values = {name: matrix.to_numpy()[down[top], across[top]] for name, matrix in matrices.items()}
    return pd.DataFrame({"first": names[down[top]], "second": names[across[top]], **values})


def _tree(matrix: pd.DataFrame, method: str) -> np.ndarray:
    distances = (1 - np.abs(np.nan_to_num(matrix.to_numpy(dtype=float)))).clip(0)
    return hierarchy.linkage(squareform(distances, checks=False), method)


def clustered_order(matrix: pd.DataFrame) -> pd.Index:
    """The features, with similar ones side by side."""
    return matrix.index[hierarchy.leaves_list(_tree(matrix, "average"))] if len(matrix) > 1 else matrix.index


def feature_groups(
    correlations: pd.DataFrame, threshold: float, gaps: pd.Series | None = None
) -> pd.DataFrame:
    """Group features so that every pair in a group has an absolute correlation of `threshold` or more.

    For each `feature`: the one that is `kept` for its group, and the `correlation` with it. That is the
    member with the fewest `gaps`, and then the most central. A constant feature has none.
    """
    names, values = correlations.index, correlations.to_numpy()
    groups = np.zeros(1)
    if len(names) > 1:
        groups = hierarchy.fcluster(_tree(correlations, "complete"), 1 - threshold + _ROUNDING, "distance")
    centrality = np.nansum(np.abs(values) * (groups[:, None] == groups), axis=1).round(5)
    ranked = np.lexsort((-centrality, np.zeros(len(names)) if gaps is None else gaps[names]))
    kept = pd.Series(ranked).groupby(groups[ranked]).first()[groups].to_numpy()
    found = pd.DataFrame(
        {"feature": names, "kept": names[kept], "correlation": values[range(len(kept)), kept]}
    )
    return found.assign(kept=found["kept"].where(~np.isnan(values.diagonal())))


def reduction_curve(correlations: pd.DataFrame, thresholds: np.ndarray) -> pd.DataFrame:
    """The number of `features` that `feature_groups` keeps at each `threshold`."""
    heights = _tree(correlations, "complete")[:, 2] if len(correlations) > 1 else np.empty(0)
    merged = np.searchsorted(heights, 1 - thresholds + _ROUNDING, side="right")
    varying = np.isfinite(correlations.to_numpy().diagonal()).sum()
    return pd.DataFrame({"threshold": thresholds, "features": varying - merged})


def accuracy_change(before: HeldOut, after: HeldOut) -> pd.DataFrame:
    """One row: two models' accuracy on the same `rows`, `before` and `after`, and the paired `change`."""
    resampler = before.resampler
    line = (
        {"rows": len(before.hits)}
        | resampler.share(before.hits).columns("before")
        | resampler.share(after.hits).columns("after")
        | resampler.difference(after.hits, before.hits).columns("change")
    )
    return pd.DataFrame([line])
