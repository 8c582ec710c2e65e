"""Columns that give each row's class a second time, as a GIS does with a code beside a name."""

from collections.abc import Iterator

import pandas as pd

from zayan_core.tables.limits import MAX_CLASSES
from zayan_core.tables.schema import Role, Schema
from zayan_core.tables.table import Table


def target_copies(table: Table, schema: Schema, labels: pd.Series) -> Iterator[tuple[str, pd.DataFrame]]:
    """Each such ignored column, judged by the rows that `labels` has a class for.

    With it comes a line for each label as `typed`: its `class`, and the column's `text` beside it.
    """
    rows = pd.DataFrame({"class": labels, "typed": table.text(schema.target)}).dropna()
    for column in schema.named(Role.ignored):
        if labels.nunique() <= table.distinct(column) <= MAX_CLASSES:
            pairs = rows.assign(text=table.text(column)).drop_duplicates()
            if pairs["typed"].is_unique and pairs.groupby("text")["class"].nunique().max() == 1:
                yield column, pairs
