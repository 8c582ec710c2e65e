"""Versions of a dataset with corrected labels.

The first correction makes a new dataset, and later ones update it, so there is no draft to lose. The file and
the dataset that the version came from never change, and `partition` gives both the same test rows.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.tables.edits import Edit, with_edits
from zayan_core.tables.phrases import quote, quoted
from zayan_core.tables.profile import label_spellings
from zayan_core.tables.target_copies import target_copies
from zayan_core.tables.write import default_suffix, write_table
from zayan_core.workspace.datasets import Dataset, add_dataset, delete_dataset, list_datasets, update_dataset
from zayan_core.workspace.partition import partition
from zayan_core.workspace.store import lock

Labels = Mapping[int, str | None]
"""A class for each of some rows, by their positions in the table; None takes a row's label away."""
FLATTERS_FOLDS = (
    "Some of this version's labels were changed on a model's advice, which flatters any score on folds of "
    "its training rows. Scores on the test rows are not affected."
)


def corrected(dataset: Dataset, labels: Labels) -> Dataset:
    """The dataset with these labels. Only training rows and unlabelled rows can be given one."""
    return _with_edits(dataset, _edits(dataset, labels))


def next_version(dataset: Dataset) -> tuple[int, Dataset] | None:
    """The stored version that holds the corrections made to `dataset`, and its id."""
    key = dataset.key
    return next((pair for pair in list_datasets().items() if pair[1].parent == key), None)


def save_corrections(dataset: Dataset, labels: Labels) -> None:
    """Add these to the dataset's next version. Once every correction is undone, the version goes."""
    edits = _edits(dataset, labels)
    with lock("versions"):
        version_id, version = next_version(dataset) or (0, replace(dataset, parent=dataset.key))
        version = _with_edits(version, edits)
        if version.source.edits == dataset.source.edits:
            delete_dataset(version_id)
        elif version_id:
            update_dataset(version_id, version)
        else:
            add_dataset(replace(version, name=_next_name(dataset.name)))


def changes(before: Dataset, after: Dataset) -> pd.DataFrame:
    """The class `before` and `after` of each row whose label differs, indexed by position."""
    schema = before.schema()
    positions = sorted({edit.position for edit in {*before.source.edits} ^ {*after.source.edits}})
    sides = {"before": before, "after": after}
    found = pd.DataFrame(
        {side: schema.labels(each.source.load()).iloc[positions] for side, each in sides.items()}
    )
    return found[found["before"].fillna("") != found["after"].fillna("")]


def corrected_file(dataset: Dataset) -> bytes:
    """The whole table in its own format.

    It gains no column, since one that told of the changes would be taken for a feature if the file came
    back. So would a copy of the target that fell out of step with it, so copies are corrected too.
    """
    table = with_edits(dataset.source.load(), _edits_of_copies(dataset))
    return write_table(table, pd.DataFrame(index=table.frame.index), default_suffix(table))


def _edits_of_copies(dataset: Dataset) -> Iterator[Edit]:
    table, schema = dataset.source.original.load(), dataset.schema()
    for column, pairs in target_copies(table, schema, schema.labels(table)):
        beside = dict(zip(pairs["typed"], pairs["text"], strict=True))
        for edit in dataset.source.edits:
            if edit.column == schema.target:
                yield Edit(column, edit.position, beside.get(edit.text, ""))


def _edits(dataset: Dataset, labels: Labels) -> list[Edit]:
    """Each class is written the way that the file most often spells it."""
    split, schema, table = partition(dataset), dataset.schema(), dataset.source.original.load()
    if not np.isin(list(labels), np.append(split.train.positions, split.unlabelled.positions)).all():
        raise ZayanError("Only training rows and unlabelled rows can be relabelled, and no test row.")
    spellings = label_spellings(table, schema).dropna().drop_duplicates("class")
    texts = dict(zip(spellings["class"], spellings["as_typed"], strict=True))
    if unknown := [name for name in labels.values() if name is not None and name not in texts]:
        raise ZayanError(f"There is no class {quote(unknown[0])}, only {quoted(texts)}.")
    typed, first = table.text(schema.target), schema.labels(table).fillna("")
    return [
        Edit(schema.target, int(row), typed[row] if first[row] == (name or "") else texts.get(name, ""))
        for row, name in labels.items()
    ]


def _with_edits(dataset: Dataset, edits: list[Edit]) -> Dataset:
    """A later edit of a cell replaces an earlier one, and one that restores the cell cancels it."""
    latest = {edit[:2]: edit for edit in (*dataset.source.edits, *edits)}
    table = dataset.source.original.load()
    typed = {column: table.text(column) for column in {edit.column for edit in latest.values()}}
    kept = sorted(edit for edit in latest.values() if typed[edit.column][edit.position] != edit.text)
    return replace(dataset, source=replace(dataset.source, edits=tuple(kept)))


def _next_name(name: str) -> str:
    stem, taken = re.sub(r" v\d+$", "", name), [each.name for each in list_datasets().values()]
    numbers = (re.fullmatch(rf"{re.escape(stem)} v(\d{{1,6}})", each) for each in [name, *taken])
    return f"{stem} v{max([int(found[1]) for found in numbers if found], default=1) + 1}"
