"""Find the features that tell the class on their own, which usually means that they were derived from it."""

import numpy as np
import pandas as pd

from zayan_core.tables.limits import MAX_CLASSES
from zayan_core.tables.phrases import quote
from zayan_core.tables.schema import Role, Schema
from zayan_core.tables.table import Table

THRESHOLD = 0.98
_ROWS = 3000
_LEAST = 20


def giveaways(table: Table, schema: Schema) -> pd.DataFrame:
    """One row for each such feature: column, accuracy, sentence.

    Each row's class is predicted from the row with the nearest value, never from itself, so a column
    of all-different values earns nothing. The accuracy is the mean over classes, so a rare class counts.
    """
    rows, labels = _sample(table, schema)
    enough = len(rows) >= _LEAST and 0 < labels.max() < MAX_CLASSES
    scores = {name: _score(table, schema, name, rows, labels) for name in schema.feature_names if enough}
    found = [
        (name, score, _sentence(name, schema.target, score))
        for name, score in scores.items()
        if score >= THRESHOLD
    ]
    return pd.DataFrame(sorted(found, key=lambda row: -row[1]), columns=["column", "accuracy", "sentence"])


def _sentence(name: str, target: str, score: float) -> str:
    return (
        f"{quote(name)} alone predicts {quote(target)} with {score:.0%} accuracy. If it was derived from "
        "the target, or will not be known for new samples, set its role to ignored."
    )


def _sample(table: Table, schema: Schema) -> tuple[np.ndarray, np.ndarray]:
    """Shuffled, so that a file sorted by class does not make equal values look telling."""
    labels = schema.labels(table)
    labels = labels[labels.notna() & ~labels.isin(schema.left_out)].sample(frac=1, random_state=0)
    labels = labels[labels.map(labels.value_counts()) >= 5]  # smaller classes have too few neighbours
    labels = labels.groupby(labels).head(max(_ROWS // max(labels.nunique(), 1), 50))
    return labels.index.to_numpy(), pd.factorize(labels)[0]


def _score(table: Table, schema: Schema, name: str, rows: np.ndarray, labels: np.ndarray) -> float:
    column = table.column(name)
    numeric = schema.roles[name] == Role.numeric
    values = (table.numbers(column) if numeric else table.categories(column).codes)[rows].astype(float)
    values = np.nan_to_num(values, nan=-1e300)  # being blank can itself give the class away
    order = np.argsort(values, kind="stable")
    gaps, labels = np.diff(values[order]), labels[order]
    before, after = np.append(np.inf, gaps), np.append(gaps, np.inf)
    right = np.where(before <= after, np.roll(labels, 1), np.roll(labels, -1)) == labels
    if not numeric:
        right &= np.minimum(before, after) == 0
    return float(np.mean(np.bincount(labels, right) / np.bincount(labels)))
