"""The papers' preparations that change a fold's shape. Each learns from the training rows alone."""

from dataclasses import replace

import numpy as np
import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.experiments.folds import Fold
from zayan_core.tables.preprocess import Preprocessor
from zayan_core.tables.splits import group_ids, repeat_ids

_NEIGHBOURS = 5  # as in SMOTE (Chawla and others, 2002)
_MOST_CELLS = 100_000_000  # of a balanced table


def subsample(fold: Fold, rows: int, rng: np.random.Generator) -> Fold:
    """Keep this many training rows, in the classes' proportions. Every class keeps a row."""
    if rows >= len(fold.y):
        return fold
    order = rng.permutation(len(fold.y))
    classes = pd.Series(fold.y[order]).groupby(fold.y[order])
    if rows < classes.ngroups:
        raise ZayanError(f"A subsample of {rows} rows cannot hold all {classes.ngroups} classes.")
    # Sainte-Laguë's rule of seats: a class's nth row is due at (n − ½) / its size, and its first at once.
    place = classes.cumcount().to_numpy()
    due = np.where(place > 0, (place + 0.5) / classes.transform("size").to_numpy(), 0)
    kept = np.sort(order[np.argsort(due, kind="stable")[:rows]])
    groups = None if fold.groups is None else fold.groups[kept]
    return replace(fold, X=fold.X.iloc[kept], y=fold.y[kept], groups=groups)


def project(fold: Fold, components: int) -> Fold:
    """Replace the features with the first principal components of their z-scores and category flags."""
    from sklearn.decomposition import PCA  # here, since pages import this module

    scaler = _scaler(fold.X)
    matrix = _z_scores(scaler, fold.X)
    most = max(1, min(components, matrix.shape[1], len(matrix) - 1))
    pca = PCA(most, random_state=0).fit(matrix)
    # A model's own scaling would blow a component of mere rounding up into a feature.
    real = max(1, int(np.sum(pca.explained_variance_ > 1e-9 * pca.explained_variance_[0])))

    def projected(frame: pd.DataFrame) -> pd.DataFrame:
        scores = pca.transform(_z_scores(scaler, frame))[:, :real] if len(frame) else np.empty((0, real))
        return pd.DataFrame(scores, frame.index, [f"PC{number + 1}" for number in range(real)])

    unlabelled = None if fold.X_unlabelled is None else projected(fold.X_unlabelled)
    return replace(fold, X=projected(fold.X), X_test=projected(fold.X_test), X_unlabelled=unlabelled)


def balance(fold: Fold, rng: np.random.Generator) -> Fold:
    """Fill every class up to the largest with rows that lie between two near rows of the class (SMOTE).

    The nearer of the two is the new row's parent. It gives the row its categories, its gaps and its group,
    so that a model's own validation split never parts them.
    """
    codes = pd.factorize(fold.y)[0]
    sizes = np.bincount(codes)
    if (rows := sizes.max() * len(sizes)) == len(codes):
        return fold
    if rows * fold.X.shape[1] > _MOST_CELLS:
        raise ZayanError(f"Balancing the classes would make {rows:,} rows; take a subsample as well.")
    matrix = _z_scores(_scaler(fold.X), fold.X)
    short = [(np.flatnonzero(codes == code), more) for code, more in enumerate(sizes.max() - sizes) if more]
    pairs = np.concatenate([members[_near_pairs(matrix[members], more, rng)] for members, more in short])
    parents, others = rng.permuted(pairs, axis=1).T
    made = _between(fold.X.iloc[parents], fold.X.iloc[others], rng.uniform(0, 0.5, len(parents)))
    groups = repeat_ids(fold.X) if fold.groups is None else group_ids(fold.groups)
    return replace(
        fold,
        X=pd.concat([fold.X, made], ignore_index=True),
        y=np.concatenate([fold.y, fold.y[parents]]),
        groups=np.concatenate([groups, groups[parents]]),
    )


def _near_pairs(matrix: np.ndarray, pairs: int, rng: np.random.Generator) -> np.ndarray:
    """Rows in turn, each with one of its neighbours: (pairs, 2). A lone row pairs with itself."""
    from sklearn.neighbors import NearestNeighbors

    if len(matrix) == 1:
        return np.zeros((pairs, 2), dtype=int)
    firsts = rng.permutation(len(matrix))[:pairs]
    search = NearestNeighbors(n_neighbors=min(_NEIGHBOURS + 1, len(matrix))).fit(matrix)
    near = search.kneighbors(matrix[firsts], return_distance=False)[:, 1:]  # the nearest is the row itself
    turns = np.arange(pairs) % len(firsts)
    return np.column_stack([firsts[turns], near[turns, rng.integers(near.shape[1], size=pairs)]])


def _between(parents: pd.DataFrame, others: pd.DataFrame, steps: np.ndarray) -> pd.DataFrame:
    numbers = [name for name, dtype in parents.dtypes.items() if dtype.kind in "iuf"]
    start, end = (rows[numbers].to_numpy(float, na_value=np.nan) for rows in (parents, others))
    with np.errstate(invalid="ignore"):
        moved = start + steps[:, None] * np.nan_to_num(end - start, posinf=0, neginf=0)
    rest = parents.drop(columns=numbers).reset_index(drop=True)
    return pd.concat([pd.DataFrame(moved, columns=numbers), rest], axis=1)[parents.columns]


def _scaler(frame: pd.DataFrame) -> Preprocessor:
    return Preprocessor.fit(frame, np.arange(len(frame)), robust=False)


def _z_scores(scaler: Preprocessor, frame: pd.DataFrame) -> np.ndarray:
    return scaler.transform(frame).astype(float)
