"""Which of a dataset's rows train, and which test. The test set is drawn once and then frozen."""

import json
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.tables.labels import class_order
from zayan_core.tables.phrases import count, quote, quoted
from zayan_core.tables.roles import check_trainable
from zayan_core.tables.schema import Role, Schema
from zayan_core.tables.splits import hold_out, repeat_ids, row_hashes
from zayan_core.workspace.datasets import Dataset, Source
from zayan_core.workspace.store import file_path, query

TEST_SHARE = 0.2
FEW_REPEATS = 0.005  # the share of a test file's rows that may repeat training rows and still be scored


@dataclass(frozen=True, eq=False)
class Rows:
    """Some rows of a stored file, with their classes and the groups that they are resampled in."""

    schema: Schema
    source: Source
    positions: np.ndarray
    labels: np.ndarray
    groups: np.ndarray

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def shape(self) -> tuple[int, int]:
        return len(self), len(self.schema.feature_names)

    def take(self, chosen: Any) -> "Rows":
        return replace(
            self, positions=self.positions[chosen], labels=self.labels[chosen], groups=self.groups[chosen]
        )

    def features(self) -> pd.DataFrame:
        return _features(self.source, tuple(self.schema.roles.items())).iloc[self.positions]

    def places(self) -> pd.DataFrame | None:
        """The x and y columns, indexed by each row's line in the file; None unless the file has both."""
        table, names = self.source.load(), self.schema.named(Role.x) + self.schema.named(Role.y)
        found = {name: table.numbers(column) for name in names if (column := table.find(name))}
        return pd.DataFrame(found, table.lines).iloc[self.positions] if len(found) == 2 else None


@lru_cache(maxsize=2)  # a training file and a test file
def _features(source: Source, roles: tuple[tuple[str, Role], ...]) -> pd.DataFrame:
    return Schema("", dict(roles)).features(source.load())


@dataclass(frozen=True, eq=False)
class Partition:
    """`classes` are those of the training rows, then any that only test rows have. `method` says how the
    test rows were chosen, and `warnings` what limits a score on them."""

    train: Rows
    test: Rows
    unlabelled: Rows
    classes: list[str]
    method: str
    warnings: list[str]


def partition(dataset: Dataset) -> Partition:
    path = file_path(dataset.source.digest)
    return _partition(dataset, path.stat().st_mtime_ns if path.exists() else 0)


@lru_cache(maxsize=4)
def _partition(dataset: Dataset, stored: int) -> Partition:
    """`stored` is when its file was. A test set goes with its file, so one that comes back is frozen anew."""
    check_trainable(dataset.source.original.load(), dataset.schema())
    rows = _describe(dataset)
    held = rows["file"] == 1 if dataset.test else _frozen_test_set(dataset, rows)
    labelled = rows["label"].notna() & ~rows["label"].isin(dataset.schema().left_out)
    train = labelled & ~held
    kept = _few_repeats(dataset, rows, train, labelled & held)
    seen = labelled & held & _related(rows, train) & ~kept
    test = labelled & held & ~seen
    unlabelled = rows["label"].isna() & (rows["file"] == 0) & ~_related(rows, test)
    if dataset.source.edits:
        train, unlabelled = _corrected(dataset, rows, train | unlabelled, test)
    if rows.loc[train, "label"].nunique() < 2:
        raise ZayanError(f"{dataset.name} leaves fewer than two classes to train on.")
    if not test.any():
        raise ZayanError(_why_no_test_rows(dataset, seen.any()))

    def take(chosen: pd.Series, source: Source) -> Rows:
        return Rows(
            dataset.schema(),
            source,
            *(rows.loc[chosen, name].to_numpy() for name in ("position", "label", "group")),
        )

    trained, tested = set(rows.loc[train, "label"].unique()), set(rows.loc[test, "label"].unique())
    if not trained & tested:
        raise ZayanError(
            f"The test rows' classes ({quoted(class_order(tested))}) are none of the training rows'."
        )
    return Partition(
        take(train, dataset.source),
        take(test, dataset.test or dataset.source),
        take(unlabelled, dataset.source),
        class_order(trained) + class_order(tested - trained),
        _method(dataset, rows[test]) + _version_note(dataset),
        _warnings(dataset, int(seen.sum()), int(kept.sum()), trained, tested),
    )


def _describe(dataset: Dataset) -> pd.DataFrame:
    """The rows of both files: file, position, original label, and ids for their copies and groups."""
    schema, sources = dataset.schema(), dataset.sources
    features = [_features(source, tuple(schema.roles.items())) for source in sources]
    tables = [source.original.load() for source in sources]
    parts = (
        {"file": number, "position": np.arange(len(table)), "label": schema.labels(table).astype(object)}
        for number, table in enumerate(tables)
    )
    rows = pd.concat(map(pd.DataFrame, parts), ignore_index=True)
    rows["copy"] = repeat_ids(features[0], np.concatenate([row_hashes(each) for each in features]))
    rows["group"] = schema.groups(*tables) if schema.group else rows["copy"]
    return rows


def _related(rows: pd.DataFrame, others: pd.Series) -> pd.Series:
    """Whether each row is a copy of one of `others`, or in a group with one."""
    return rows["copy"].isin(rows.loc[others, "copy"]) | rows["group"].isin(rows.loc[others, "group"])


def _few_repeats(dataset: Dataset, rows: pd.DataFrame, train: pd.Series, held: pd.Series) -> pd.Series:
    """The rows of a test file that are scored although they repeat a training row's features.

    A test file is a deliberate split, whose score should compare with other tools' on the same file. So
    repeats stay where they are too few to move it. Rows that share a group with training never do.
    """
    if dataset.schema().group:
        held = held & ~rows["group"].isin(rows.loc[train, "group"])
    repeats = held & rows["copy"].isin(rows.loc[train, "copy"])
    return repeats & bool(dataset.test and repeats.sum() <= FEW_REPEATS * held.sum())


def _corrected(
    dataset: Dataset, rows: pd.DataFrame, open_to_change: pd.Series, test: pd.Series
) -> tuple[pd.Series, pd.Series]:
    """Put a version's labels into `rows`, and give its training rows and unlabelled rows.

    The test rows were found with the original labels and keep them, so a version is scored on the very
    same rows, and never against a label that a model suggested.
    """
    schema = dataset.schema()
    rows.loc[open_to_change, "label"] = schema.labels(dataset.source.load()).astype(object)
    blank = open_to_change & rows["label"].isna()
    return open_to_change & ~blank & ~rows["label"].isin(schema.left_out), blank & ~_related(rows, test)


def _frozen_test_set(dataset: Dataset, rows: pd.DataFrame) -> np.ndarray:
    """The same for every reading of a file with this target and group, whatever its features or classes."""
    schema, table = dataset.schema(), dataset.source.original.load()
    key = json.dumps([dataset.source.digest, table.options.sheet, len(rows), schema.target, schema.group])
    if not query("SELECT 1 FROM test_sets WHERE key = ?", key):
        # Merging classes must not change the draw, and leaving one out must not lose its share.
        labels = replace(dataset, classes=(), left_out=()).schema().labels(table).fillna("")
        held = hold_out(labels.to_numpy(), rows["group"].to_numpy(), TEST_SHARE, seed=0, every_class=True)
        if not held.any():
            return held
        query(
            "INSERT OR IGNORE INTO test_sets VALUES (?, ?, ?)",
            key,
            dataset.source.digest,
            np.packbits(held).tobytes(),
        )
    packed = query("SELECT rows FROM test_sets WHERE key = ?", key)[0]["rows"]
    return np.unpackbits(np.frombuffer(packed, np.uint8), count=len(rows)).astype(bool)


def _method(dataset: Dataset, test: pd.DataFrame) -> str:
    rows, group = count(len(test), "row"), dataset.schema().group
    if dataset.test:
        return f"The test set is {rows} of {dataset.test.name}."
    if group:
        groups = count(test["group"].nunique(), "whole group")
        return f"The test set is {rows} in {groups} of {quote(group)}, none of which is trained on."
    return f"The test set is {rows}, a random fifth of each class. Copies of a row stay on one side."


def _version_note(dataset: Dataset) -> str:
    edits = len(dataset.source.edits)
    return f" This version changes {count(edits, 'label')}; test rows keep their original ones." * bool(edits)


def _relation(dataset: Dataset) -> str:
    group = dataset.schema().group
    return "a training row's features" + (f" or its {quote(group)}" if group else "")


def _why_no_test_rows(dataset: Dataset, all_seen: bool) -> str:
    if all_seen:
        return f"Every test row has {_relation(dataset)}, so none can give a fair score."
    if dataset.test:
        return f"{dataset.test.name} has no labelled rows to test on."
    group = dataset.schema().group
    kind = f"groups of {quote(group)}" if group else "different rows"
    return f"{dataset.name} has too few {kind} to keep any for testing: no class has two."


def _warnings(dataset: Dataset, seen: int, kept: int, trained: set[str], tested: set[str]) -> list[str]:
    warnings = [dataset.caveat] if dataset.caveat else []
    if seen:
        warnings.append(f"The score leaves out {count(seen, 'test row')} with {_relation(dataset)}.")
    if kept:
        warnings.append(
            f"The score includes {count(kept, 'test row')} with a training row's features, to keep the test "
            f"file whole. So few cannot move the accuracy by more than {100 * FEW_REPEATS:g} points."
        )
    if untested := class_order(trained - tested):
        warnings.append(f"These classes have no test rows, so they cannot be evaluated: {quoted(untested)}.")
    if untrained := class_order(tested - trained):
        warnings.append(f"These classes have no training rows, so they count as errors: {quoted(untrained)}.")
    return warnings
