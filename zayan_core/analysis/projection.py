"""Flat pictures of many-dimensional points. scikit-learn and UMAP are imported on first use."""

from typing import Any

import numpy as np
import pandas as pd

from zayan_core.errors import ZayanError

METHODS = ("t-SNE", "UMAP", "PCA")
FEWEST = 5  # points, below which neighbourhoods mean nothing and PCA takes over


def project(
    vectors: Any,
    method: str = "t-SNE",
    *,
    perplexity: float = 30,
    neighbours: int = 15,
    min_distance: float = 0.1,
    across: int = 1,
    up: int = 2,
    seed: int = 0,
) -> pd.DataFrame:
    """`x` and `y` for each vector. Settings that ask for more points than there are get scaled down.

    `perplexity` is for t-SNE; `neighbours` and `min_distance` are for UMAP; and `across` and `up` number
    the components of PCA.
    """
    if method not in METHODS:
        raise ZayanError(f"The method must be one of {', '.join(METHODS)}, not {method!r}.")
    # Copies of a point must land together, and the neighbour methods would push them apart.
    values = np.asarray(vectors, dtype=np.float32)
    distinct, copies = np.unique(values, axis=0, return_inverse=True)
    if method == "PCA" or len(distinct) < FEWEST:
        points = _pca(values, (across, up))
    elif method == "t-SNE":
        points = _tsne(distinct, min(perplexity, (len(distinct) - 1) / 3), seed)[copies]
    else:
        points = _umap(distinct, min(neighbours, len(distinct) - 1), min_distance, seed)[copies]
    index = vectors.index if isinstance(vectors, pd.DataFrame) else None
    return pd.DataFrame(points, index, ["x", "y"], dtype=np.float32)


def _pca(values: np.ndarray, components: tuple[int, int] = (1, 2)) -> np.ndarray:
    """A component that the points do not have is 0."""
    left, lengths, _ = np.linalg.svd(values - values.mean(axis=0), full_matrices=False)
    scores = np.pad(left * lengths, ((0, 0), (0, max(components))))
    return scores[:, np.subtract(components, 1)]


def _tsne(values: np.ndarray, perplexity: float, seed: int) -> np.ndarray:
    from sklearn.manifold import TSNE
    from threadpoolctl import threadpool_limits

    start = _pca(values)
    start = 1e-4 * (start / start[:, 0].std() + np.random.default_rng(seed).normal(0, 0.1, start.shape))
    with threadpool_limits(1):  # OpenMP's threads spin, and stall when the app or a fit shares the cores
        return TSNE(perplexity=perplexity, init=start, random_state=seed).fit_transform(values)


def _umap(values: np.ndarray, neighbours: int, min_distance: float, seed: int) -> np.ndarray:
    from umap import UMAP

    options = {"random_state": seed, "n_jobs": 1, "compatibility_layout": True}
    return UMAP(n_neighbors=neighbours, min_dist=min_distance, **options).fit_transform(values)
