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
_ORDINARY = 0.05  # the share of rows like the training rows that may be flagged


@dataclass(frozen=True, eq=False)
class Predictions:
    """`columns` holds prediction, confidence and p_<class>, indexed by position in the table. If the model
    has an area of applicability, dissimilarity and applicable (1 or 0) follow, and there are `shifts`."""

    columns: pd.DataFrame
    classes: list[str]
    warnings: list[str]
    shifts: pd.DataFrame | None = None

    @property
    def outside(self) -> int | None:
        """How many rows the model is not applicable to."""
        return int((self.columns["applicable"] == 0).sum()) if "applicable" in self.columns else None


def remember_reading(model: "ZayanClassifier", schema: Schema, options: ReadOptions) -> None:
    """Store in the model what it takes to read new rows in the same way."""
    model.metadata_ |= {"schema": schema.to_dict(), "nodata": list(options.nodata)}


def model_nodata(model: "ZayanClassifier") -> tuple[str, ...]:
    return ReadOptions(nodata=model.metadata_.get("nodata", ())).nodata


def model_notes(model: "ZayanClassifier") -> list[str]:
    """What must be said of a final model wherever its file goes."""
    return [str(model.metadata_["final"])] if "final" in model.metadata_ else []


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
    classes, parts = class_order(map(str, model.classes_)), []
    with warnings.catch_warnings(action="ignore", category=UnseenCategoryWarning):
        for start in range(0, len(features), _ROWS_A_REPORT):
            if watcher:
                watcher(start / len(features))
            parts.append(_answers(model, features.iloc[start : start + _ROWS_A_REPORT], classes))
    columns, missing = pd.concat(parts), features.isna()
    columns[empty := missing.all(axis=1)] = np.nan
    shifts = model.feature_shifts(features[~empty]) if model.area_ and not empty.all() else None
    return Predictions(columns, classes, model.preprocessor_.unseen(features) + _gaps(model, missing), shifts)


def _answers(model: "ZayanClassifier", features: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    proba = pd.DataFrame(
        model.predict_proba(features), features.index, [str(name) for name in model.classes_]
    )
    best = pd.DataFrame({"prediction": proba.idxmax(axis=1), "confidence": proba.max(axis=1).round(6)})
    columns = best.join(proba[classes].round(6).add_prefix("p_"))
    if model.area_:
        found = model.applicability(features)
        columns["dissimilarity"] = found["dissimilarity"].astype(float).round(4)
        columns["applicable"] = found["applicable"].astype("Int8")
    return columns


def trust_warnings(
    outside: int | None, total: int, shifts: pd.DataFrame | None, unit: str = "row"
) -> list[str]:
    """Sentences for rows that lie outside the area of applicability clearly more often than ordinary ones."""
    if not outside or outside <= _ORDINARY * total + 2 * np.sqrt(_ORDINARY * total):
        return []
    shifted = [] if shifts is None else shifts.loc[shifts["shifted"], "feature"].tolist()
    return [
        f"Unlike the training rows: {outside:,} of {count(total, unit)} ({outside / total:.0%}), where up "
        "to about 5% is usual. The test score says nothing about those."
        + (f" Shifted most: {quoted(shifted)}." if shifted else "")
    ]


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
            "where the training rows had none. Typical values stood in for them, so trust those "
            "predictions less."
        )
    return sentences
