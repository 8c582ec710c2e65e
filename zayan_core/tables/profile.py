"""The summaries behind the Data page and `zayan inspect`."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from zayan_core.tables.evidence import MAX_CATEGORIES
from zayan_core.tables.giveaways import giveaways
from zayan_core.tables.labels import class_order
from zayan_core.tables.schema import Role, Schema
from zayan_core.tables.table import Table

__all__ = [
    "class_counts",
    "class_profiles",
    "columns_summary",
    "duplicate_summary",
    "giveaways",
    "label_spellings",
]

PERCENTILES = (5, 25, 50, 75, 95)


def columns_summary(table: Table, schema: Schema | Mapping[str, Role]) -> pd.DataFrame:
    """One row a column: name, kind, role, reason, missing, nodata, distinct. `missing` includes `nodata`."""
    schema = schema if isinstance(schema, Schema) else Schema("", dict(schema))
    rows = [_summarise(table, schema, name) for name in table.cells]
    return pd.DataFrame(rows, columns=["name", "kind", "role", "reason", "missing", "nodata", "distinct"])


def _summarise(table: Table, schema: Schema, name: str) -> tuple[str, str, str, str, int, int, int]:
    role = schema.roles.get(name, Role.ignored)
    values = schema.labels(table) if name == schema.target else table.frame[name]
    distinct = values.nunique() if name == schema.target else table.distinct(name)
    missing = int(values.isna().sum())
    kind = _kind(table, name, role, distinct)
    return (
        name,
        kind,
        str(role),
        schema.reasons.get(name, ""),
        missing,
        min(table.nodata[name], missing),
        distinct,
    )


def _kind(table: Table, name: str, role: Role, distinct: int) -> str:
    if role in (Role.category, Role.target):
        return "category"
    if role == Role.numeric or table.is_numeric(name):
        return "numeric"
    return "category" if role != Role.id and distinct <= min(MAX_CATEGORIES, len(table) / 2) else "text"


def class_counts(table: Table, schema: Schema) -> pd.DataFrame:
    """One row a class: class, rows, share (of the labelled rows), left_out, and groups if there are any."""
    labels, groups = schema.labels(table), schema.groups(table)
    counts = labels.value_counts()
    counts = counts[class_order(counts.index)]
    frame = pd.DataFrame({"class": counts.index, "rows": counts.to_numpy()})
    frame["share"] = frame["rows"] / frame["rows"].sum()
    frame["left_out"] = frame["class"].isin(schema.left_out)
    if groups is not None:
        frame["groups"] = pd.Series(groups).groupby(labels).nunique()[counts.index].to_numpy()
    return frame


def label_spellings(table: Table, schema: Schema) -> pd.DataFrame:
    """One row a spelling: as_typed, class (missing for unlabelled), rows."""
    texts, rows = table.spellings(table.column(schema.target))
    classes = schema.labels(table).iloc[np.unique(rows, return_index=True)[1]].reset_index(drop=True)
    frame = pd.DataFrame({"as_typed": texts, "class": classes, "rows": np.bincount(rows)})
    return frame.sort_values(["class", "rows"], ascending=[True, False], ignore_index=True)


def duplicate_summary(table: Table, schema: Schema) -> pd.DataFrame:
    """One row for each row whose features another row has too.

    Columns: row (its position), line (in the file), set (the same for equal rows), class, repeat (true
    for all but the first of a set) and conflict (true if the set has more than one class).
    """
    rows, sets = _equal_rows(table, schema)
    classes = schema.labels(table).iloc[rows].to_numpy() if schema.target else None
    frame = pd.DataFrame({"row": rows, "line": table.lines[rows], "set": sets + 1, "class": classes})
    frame["repeat"] = frame["set"].duplicated()
    frame["conflict"] = frame.groupby("set")["class"].transform("nunique") > 1
    return frame.sort_values(["set", "row"], ignore_index=True)


def _equal_rows(table: Table, schema: Schema) -> tuple[np.ndarray, np.ndarray]:
    """Split the rows by one feature after another. Those left alone drop out, most of them at once."""
    rows = np.arange(len(table) if schema.feature_names else 0)
    sets = np.zeros(len(rows), dtype=np.int64)
    for name in schema.feature_names:
        if not len(rows):
            break
        column = table.column(name)
        values = (
            table.numbers(column) if schema.roles[name] == Role.numeric else table.categories(column).codes
        )
        codes = pd.factorize(values[rows])[0] + 1
        sets = pd.factorize(sets * (codes.max() + 1) + codes)[0]
        shared = np.bincount(sets)[sets] > 1
        rows, sets = rows[shared], sets[shared]
    return rows, pd.factorize(sets)[0]


def class_profiles(table: Table, schema: Schema, features: Sequence[str] | None = None) -> pd.DataFrame:
    """One row a class and numeric feature: class, feature, p5, p25, p50, p75, p95, in the table's units."""
    wanted = schema.feature_names if features is None else features
    numeric = [name for name in wanted if schema.roles.get(name) == Role.numeric]
    columns = [table.numbers(table.column(name)) for name in numeric]
    labels = schema.labels(table)
    members = labels.groupby(labels).indices
    classes = class_order(set(members) - set(schema.left_out)) if numeric else []
    parts = [_percentiles(np.stack([values[members[name]] for values in columns])) for name in classes]
    frame = pd.DataFrame(
        np.concatenate(parts) if parts else None, columns=[f"p{each}" for each in PERCENTILES]
    )
    frame.insert(0, "feature", numeric * len(classes))
    frame.insert(0, "class", [name for name in classes for _ in numeric])
    return frame


def _percentiles(values: np.ndarray) -> np.ndarray:
    """(features, rows) to (features, percentiles). `np.nanpercentile` would loop over the features."""
    values.sort(axis=1)  # NaN goes last
    last = np.maximum((~np.isnan(values)).sum(axis=1, keepdims=True) - 1, 0)
    positions = last * np.array(PERCENTILES) / 100
    low, high = (
        np.take_along_axis(values, edge(positions).astype(int), axis=1) for edge in (np.floor, np.ceil)
    )
    return low + (high - low) * (positions % 1)
