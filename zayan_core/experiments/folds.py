"""Fit one model on one fold. Everything that is learned from data is learned inside this call."""

import time
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from zayan_core.errors import UnseenCategoryWarning
from zayan_core.progress import Callback


@dataclass(frozen=True, eq=False)
class Fold:
    """The test rows come without their labels, so no fit can see them."""

    X: pd.DataFrame
    y: np.ndarray
    X_test: pd.DataFrame
    classes: list[str]
    groups: np.ndarray | None = None
    X_unlabelled: pd.DataFrame | None = None


@dataclass(frozen=True, eq=False)
class Fit:
    """`proba` has a column for each of the fold's classes, zero for those that training lacked."""

    model: Any
    proba: np.ndarray
    seconds: float


def fit_fold(estimator: Any, fold: Fold, callback: Callback | None = None) -> Fit:
    from sklearn.base import clone  # here, because a page that only plans fits need not wait for it
    from sklearn.utils.validation import has_fit_parameter

    offered = {"groups": fold.groups, "X_unlabelled": fold.X_unlabelled, "callback": callback}
    taken = {name: value for name, value in offered.items() if has_fit_parameter(estimator, name)}
    start = time.perf_counter()
    model = clone(estimator).fit(fold.X, fold.y, **taken)
    seconds = time.perf_counter() - start
    with warnings.catch_warnings(action="ignore", category=UnseenCategoryWarning):
        proba = pd.DataFrame(model.predict_proba(fold.X_test), columns=model.classes_)
    return Fit(model, proba.reindex(columns=fold.classes, fill_value=0.0).to_numpy(), seconds)
