"""The estimator's arguments, checked and put in one form."""

from typing import Any

import numpy as np
import pandas as pd
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from zayan_core.errors import ZayanError
from zayan_core.tables.splits import group_ids, hold_out, repeat_ids

_MOST_VALIDATION_ROWS = 4000  # more would slow every point of the curves, and tell no more


def as_frame(X: Any, names: list[str] | None = None, *, by_name: bool = True) -> pd.DataFrame:
    """A DataFrame as it is. Where one side has no column names, the columns are `names` in order."""
    named = isinstance(X, pd.DataFrame)
    if named and not X.shape[1]:
        raise ZayanError("The table has no feature columns.")
    frame = X if named else pd.DataFrame(_as_array(X), copy=False)
    if names is None or (named and by_name):
        return frame
    if frame.shape[1] != len(names):
        raise ZayanError(
            f"X has {frame.shape[1]} features, but ZayanClassifier is expecting {len(names)} features as "
            "input."
        )
    return frame.set_axis(names, axis="columns")


def _as_array(X: Any) -> np.ndarray:
    return check_array(X, dtype=[np.float64, np.float32], ensure_all_finite=False)


def encode_labels(y: Any, frame: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    """The sorted classes, and each row's position among them."""
    if y is None:
        raise ZayanError("ZayanClassifier requires y to be passed, but the target y is None.")
    values = np.asarray(y.astype(object) if isinstance(y, pd.Series) and y.hasnans else y)
    values = values if values.ndim == 1 else column_or_1d(values, warn=True)
    check_consistent_length(frame, values)
    if pd.isna(values).any():
        raise ZayanError("Some labels are missing (NaN); pass those rows as X_unlabelled.")
    codes, distinct = pd.factorize(values, sort=True)
    if distinct.dtype == object and pd.api.types.infer_dtype(distinct) in ("integer", "floating", "boolean"):
        distinct = np.array(distinct.tolist())
    if distinct.dtype.kind == "f" and not (np.isfinite(distinct).all() and (distinct % 1 == 0).all()):
        raise ZayanError("Unknown label type: the target is continuous, and ZAYAN predicts classes.")
    if len(distinct) < 2:
        raise ZayanError(f"Training needs at least two classes, and the labels hold {len(distinct)} class.")
    return distinct.astype(values.dtype) if values.dtype.kind in "US" else distinct, codes.astype(np.int64)


def validation_rows(
    frame: pd.DataFrame, labels: np.ndarray, groups: Any, share: float, seed: int
) -> np.ndarray:
    """Mark the rows to validate on. Groups stay whole; without groups, so do copies of a row."""
    check_consistent_length(frame, groups)
    ids = repeat_ids(frame) if groups is None else group_ids(groups)
    return hold_out(labels, ids, min(share, _MOST_VALIDATION_ROWS / len(labels)), seed)


def classes_to_json(classes: np.ndarray) -> dict[str, Any]:
    values = classes.astype(str).tolist() if classes.dtype.kind in "MS" else classes.tolist()
    values = [value.item() if isinstance(value, np.generic) else value for value in values]
    if not all(isinstance(value, str | int | float) for value in values):
        raise ZayanError("Only models whose classes are text, numbers, booleans or datetime64 can be saved.")
    return {"dtype": classes.dtype.str, "values": values}


def classes_from_json(stored: dict[str, Any]) -> np.ndarray:
    dtype, values = np.dtype(stored["dtype"]), list(stored["values"])
    if dtype.itemsize * len(values) > 2**26 or not all(
        isinstance(each, str | int | float) for each in values
    ):
        raise ZayanError("The stored classes are damaged.")  # a type such as <U500000000 is 2 GB a class
    return np.array(values, dtype=dtype)
