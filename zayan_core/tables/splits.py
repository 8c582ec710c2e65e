"""Holding rows out so that nothing that is scored was also learned from."""

import heapq
from itertools import groupby

import numpy as np
import pandas as pd


def row_hashes(features: pd.DataFrame) -> np.ndarray:
    return pd.util.hash_pandas_object(features, index=False).to_numpy()


def repeat_ids(features: pd.DataFrame, hashes: np.ndarray | None = None) -> np.ndarray:
    """One number for each distinct row, so that copies of a row can be kept together. `hashes` may run on
    into the rows of another file.

    A few coarse columns, such as soil by land cover, repeat by necessity: new samples will repeat them
    too, and holding whole combinations out would test something else. Such rows all count as distinct.
    """
    ids, distinct = pd.factorize(row_hashes(features) if hashes is None else hashes)
    if len(ids) >= 10 * len(distinct):
        combinations = np.log(features.nunique(dropna=False).to_numpy()).sum()
        if combinations <= np.log(4 * len(distinct)):
            return np.arange(len(ids))
    return ids


def group_ids(groups: pd.Series | np.ndarray) -> np.ndarray:
    """Number the groups. A row with no group is a group of its own."""
    ids = pd.factorize(pd.Series(np.asarray(groups)))[0]
    return np.where(ids < 0, len(ids) + np.arange(len(ids)), ids)


def hold_out(
    labels: np.ndarray, groups: np.ndarray, share: float, seed: int, *, every_class: bool = False
) -> np.ndarray:
    """Mark about `share` of the rows: whole groups, class by class, and never the last rows of a class.

    With `every_class`, a class that is too small for its share still gives one group if it has two.
    """
    classes, members = pd.factorize(labels)[0], pd.factorize(groups)[0]
    sizes, strata = np.bincount(members), _strata(classes, members)
    order = np.random.default_rng(seed).permutation(len(sizes))
    held = np.zeros(len(sizes), dtype=bool)
    for stratum in np.unique(strata):
        candidates = order[strata[order] == stratum]
        midpoints = sizes[candidates].cumsum() - sizes[candidates] / 2
        count = max(int(every_class), int(np.sum(midpoints <= share * sizes[candidates].sum())))
        held[candidates[: min(count, len(candidates) - 1)]] = True
    for lost in np.setdiff1d(classes, classes[~held[members]]):
        held[members[classes == lost][0]] = False
    return held[members]


def fold_numbers(labels: np.ndarray, groups: np.ndarray, count: int, seed: int) -> np.ndarray:
    """Each row's fold. Groups go, the largest first, to the fold that has the fewest rows of their class.

    scikit-learn's StratifiedGroupKFold takes a minute where a large table has nearly a group for each row.
    """
    classes, members = pd.factorize(labels)[0], pd.factorize(groups)[0]
    sizes, strata = np.bincount(members), _strata(classes, members)
    order = np.random.default_rng(seed).permutation(len(sizes))
    order = order[np.lexsort((-sizes[order], strata[order]))]
    folds, totals = np.zeros(len(sizes), dtype=int), [0] * count
    for _, candidates in groupby(order.tolist(), strata.tolist().__getitem__):
        loads = sorted((0, total, fold) for fold, total in enumerate(totals))
        for group in candidates:
            (of_class, _, fold), size = loads[0], int(sizes[group])
            folds[group] = fold
            totals[fold] += size
            heapq.heapreplace(loads, (of_class + size, totals[fold], fold))
    return folds[members]


def _strata(classes: np.ndarray, members: np.ndarray) -> np.ndarray:
    """Each group's commonest class; or one stratum for all, where groups are mixed, as sites are."""
    strata = commonest(classes, members, members.max() + 1)
    pure = np.mean(strata[members] == classes) >= 0.8
    return strata if pure or len(strata) >= 10 * (classes.max() + 1) else np.zeros_like(strata)


def commonest(codes: np.ndarray, members: np.ndarray, groups: int) -> np.ndarray:
    """The commonest of the rows' `codes` in each of this many groups; −1 for a group without rows."""
    width = codes.max() + 1
    pairs, counts = np.unique(members * width + codes, return_counts=True)
    by_count, found = pairs[np.argsort(counts, kind="stable")], np.full(groups, -1)
    found[by_count // width] = by_count % width  # the last write, the largest count, stays
    return found
