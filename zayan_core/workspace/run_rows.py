"""The rows that a finished run used, and its answers for them. They do not depend on later guesses
or splits."""

import io
import json
from dataclasses import dataclass

import numpy as np
import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.files import write_whole
from zayan_core.tables.schema import Role, Schema
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.partition import Partition, Rows
from zayan_core.workspace.runs import Run, final_note

_PARTS = ("train", "test", "unlabelled")


@dataclass(frozen=True, eq=False)
class RunRows:
    """`proba` and `forest` are the model's and the random forest's, (test rows, classes)."""

    train: Rows
    test: Rows
    unlabelled: Rows
    classes: list[str]
    proba: np.ndarray
    forest: np.ndarray

    def codes(self, rows: Rows) -> np.ndarray:
        """Each row's position among `classes`."""
        return pd.Index(self.classes).get_indexer(rows.labels)


@dataclass(frozen=True, eq=False)
class Lessons:
    """What a model learns from. `groups` is None where only copies of a row belong together."""

    features: pd.DataFrame
    labels: np.ndarray
    groups: np.ndarray | None
    unlabelled: pd.DataFrame


def all_labelled(dataset: Dataset) -> Lessons:
    """For a final model: the rows of both files, but for the classes that are left out."""
    schema, tables = dataset.schema(), [source.load() for source in dataset.sources]
    features = pd.concat([schema.features(table) for table in tables], ignore_index=True)
    labels = pd.concat([schema.labels(table).astype(object) for table in tables], ignore_index=True)
    kept, groups = (labels.notna() & ~labels.isin(schema.left_out)).to_numpy(), schema.groups(*tables)
    groups = None if groups is None else groups[kept]
    return Lessons(features[kept], labels[kept].to_numpy(), groups, features[labels.isna()])


def row_names(rows: Rows, chosen: np.ndarray) -> list[str]:
    """How the user finds these of `rows` in their file: the line, and the id if there is one."""
    table, positions = rows.source.load(), rows.positions[chosen]
    names = [f"{'Line' if table.format == 'csv' else 'Row'} {line}" for line in table.lines[positions]]
    for name in rows.schema.named(Role.id, Role.group)[:1]:
        if column := table.find(name):
            texts = table.text(column).iloc[positions]
            names = [f"{line}, {name} {text}" for line, text in zip(names, texts, strict=True)]
    return names


def column_values(rows: Rows, name: str) -> pd.Series:
    """Any column of the training file for these rows; all missing if their own file lacks it."""
    table = rows.source.load()
    if (column := table.find(name)) is None:
        return pd.Series(np.nan, range(len(rows)), name=name)
    coded = table.is_numeric(column) and rows.schema.roles[name] in (Role.category, Role.group)
    return pd.Series(table.categories(column) if coded else table.frame[column], name=name).iloc[
        rows.positions
    ]


def save_rows(run: Run, split: Partition, proba: np.ndarray, forest: np.ndarray) -> None:
    about = json.dumps({"schema": split.train.schema.to_dict(), "classes": split.classes})
    arrays = {"about": np.array(about), "proba": proba, "forest": forest}
    for part in _PARTS:
        rows = getattr(split, part)
        arrays[part] = np.stack(
            [rows.positions, pd.Index(split.classes).get_indexer(rows.labels), rows.groups]
        )
    np.savez(buffer := io.BytesIO(), allow_pickle=False, **arrays)
    write_whole(run.folder / "rows.npz", buffer.getvalue())


def load_rows(run: Run) -> RunRows:
    if run.plan.final:
        raise ZayanError(f"Run {run.id} has no test rows. {final_note(run)}")
    if not run.dataset or not run.scored:
        raise ZayanError(f"Run {run.id} has no test rows: it was uploaded, or has not finished training.")
    with np.load(run.folder / "rows.npz") as arrays:
        about = json.loads(arrays["about"].item())
        schema, names = Schema.from_dict(about["schema"]), np.array([*about["classes"], None], dtype=object)
        sources = run.dataset.source, run.dataset.test or run.dataset.source, run.dataset.source
        train, test, unlabelled = (
            Rows(schema, source, positions, names[codes], groups)
            for source, (positions, codes, groups) in zip(
                sources, (arrays[part] for part in _PARTS), strict=True
            )
        )
        return RunRows(train, test, unlabelled, about["classes"], arrays["proba"], arrays["forest"])
