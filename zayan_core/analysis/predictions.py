"""A model's predictions for a user's table, read as its training table was."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from zayan_core.errors import UnseenCategoryWarning
from zayan_core.tables.labels import class_order
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.phrases import count, quoted
from zayan_core.tables.schema import Role, Schema
from zayan_core.tables.table import Table

if TYPE_CHECKING:
    from zayan_core.classifier import ZayanClassifier

_ROWS_A_REPORT = 20_000


@dataclass(frozen=True, eq=False)
class Predictions:
    """`columns` holds prediction, confidence and p_<class>, indexed by position in the table."""

    columns: pd.DataFrame
    classes: list[str]
    warnings: list[str]


def remember_reading(model: "ZayanClassifier", schema: Schema, options: ReadOptions) -> None:
    """Store in the model what it takes to read new rows in the same way."""
    model.metadata_ |= {"schema": schema.to_dict(), "nodata": list(options.nodata)}


def model_nodata(model: "ZayanClassifier") -> tuple[str, ...]:
    return tuple(model.metadata_.get("nodata", ()))


def model_schema(model: "ZayanClassifier") -> Schema:
    """The stored roles or, for a model that was fitted from Python, just its features."""
    if "schema" in model.metadata_:
        return Schema.from_dict(model.metadata_["schema"])
    learned = model.preprocessor_
    return Schema(
        "", {name: Role.category if name in learned.levels else Role.numeric for name in learned.names}
    )


def predict_table(
    model: "ZayanClassifier",
    table: Table,
    rows: np.ndarray | None = None,
    watcher: Callable[[float], None] | None = None,
) -> Predictions:
    """Predict the rows at these positions, or all. A row without a single feature value is left blank."""
    features = model_schema(model).features(table)
    features = features if rows is None else features.iloc[rows]
    proba = _probabilities(model, features, watcher)
    classes = class_order(proba.columns)
    best = pd.DataFrame({"prediction": proba.idxmax(axis=1), "confidence": proba.max(axis=1).round(6)})
    columns = best.join(proba[classes].round(6).add_prefix("p_"))
    missing = features.isna()
    columns[missing.all(axis=1)] = np.nan
    return Predictions(columns, classes, model.preprocessor_.unseen(features) + _gaps(model, missing))


def _probabilities(
    model: "ZayanClassifier", features: pd.DataFrame, watcher: Callable[[float], None] | None
) -> pd.DataFrame:
    parts = []
    with warnings.catch_warnings(action="ignore", category=UnseenCategoryWarning):
        for start in range(0, len(features), _ROWS_A_REPORT):
            if watcher:
                watcher(start / len(features))
            parts.append(model.predict_proba(features.iloc[start : start + _ROWS_A_REPORT]))
    return pd.DataFrame(np.concatenate(parts), features.index, [str(name) for name in model.classes_])


def _gaps(model: "ZayanClassifier", missing: pd.DataFrame) -> list[str]:
    empty, sentences = missing.all(axis=1), []
    if empty.any():
        sentences.append(
            f"No prediction was made for {count(empty.sum(), 'row')} without any feature values."
        )
    complete = missing[~empty].drop(columns=missing.columns[model.preprocessor_.gaps])
    if rows := complete.any(axis=1).sum():
        sentences.append(
            f"Cells are missing in {count(rows, 'row')} of {quoted(complete.columns[complete.any()])}, "
            "where the "
            "training rows had none. Typical values stood in for them, so trust those predictions less."
        )
    return sentences
