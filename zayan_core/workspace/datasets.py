"""Datasets: a stored file, how to read it, and what the user chose about its columns and classes."""

import hashlib
import json
import time
from dataclasses import asdict, dataclass, field, replace
from functools import lru_cache
from typing import Any, Self

from zayan_core.errors import ZayanError
from zayan_core.tables.edits import Edit, same_rows, with_edits
from zayan_core.tables.limits import check_size
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.read import load_table
from zayan_core.tables.roles import guess_roles, guess_schema, guess_target
from zayan_core.tables.schema import Role, Schema
from zayan_core.tables.table import Table
from zayan_core.workspace.store import file_path, query, release_files, store_file

Pairs = tuple[tuple[str, Any], ...]


@dataclass(frozen=True)
class Source:
    """A file in the workspace, under the name that the user gave it. The file never changes: `edits` are
    laid over it when it is loaded."""

    digest: str
    name: str
    options: ReadOptions = field(default_factory=ReadOptions)
    edits: tuple[Edit, ...] = ()

    @classmethod
    def store(cls, data: bytes, name: str, options: ReadOptions | None = None) -> Self:
        check_size(len(data), name)
        return cls(store_file(data), name, options or ReadOptions())

    @classmethod
    def from_dict(cls, values: dict[str, Any]) -> Self:
        edits = tuple(Edit(*each) for each in values.get("edits", ()))
        return cls(values["digest"], values["name"], ReadOptions.from_dict(values["options"]), edits)

    @property
    def original(self) -> Self:
        return replace(self, edits=())

    def sibling(self, data: bytes, name: str) -> Self:
        """Another file of the same survey: it may be saved differently, but has the same nodata values."""
        return self.store(data, name, ReadOptions(nodata=self.options.nodata))

    def load(self) -> Table:
        return _edited(self) if self.edits else _load(self)


@lru_cache(maxsize=3)  # a training file, a test file and rows to predict
def _load(source: Source) -> Table:
    return load_table(file_path(source.digest), source.options, name=source.name)


@lru_cache(maxsize=2)  # a run's version, and the next
def _edited(source: Source) -> Table:
    return with_edits(source.original.load(), source.edits)


@dataclass(frozen=True)
class Dataset:
    """A value: each run keeps the one that it was trained on, whatever is changed afterwards.

    `target`, `roles`, `classes` and `left_out` hold the user's choices only; the rest is guessed.
    `caveat` is what Results must say of every score on this dataset. A version with corrected labels has
    the `key` of the dataset that it came from as its `parent`.
    """

    name: str
    source: Source
    test: Source | None = None
    target: str | None = None
    roles: Pairs = ()
    classes: Pairs = ()
    left_out: tuple[str, ...] = ()
    credit: str = ""
    caveat: str = ""
    parent: str = ""

    @property
    def key(self) -> str:
        return hashlib.sha256(self.to_json().encode()).hexdigest()[:16]

    @property
    def sources(self) -> list[Source]:
        """The table, and then the test file if there is one."""
        return [source for source in (self.source, self.test) if source]

    @property
    def digests(self) -> list[str]:
        return [source.digest for source in self.sources]

    def reads_like(self, other: "Dataset") -> bool:
        """The same rows, labels and roles, whatever the files are called and whether a role was guessed."""

        def content(dataset: Dataset) -> tuple[list[Source], Schema]:
            return [replace(each, name="") for each in dataset.sources], replace(dataset.schema(), reasons={})

        return self.digests == other.digests and content(self) == content(other)

    def schema(self) -> Schema:
        """The roles and classes. Its target is "" if none was chosen and none is evident.

        They are guessed from the labels as they were, since corrections would hide a copy of the target.
        """
        return _schema(replace(self, source=self.source.original))

    def with_source(self, source: Source) -> Self:
        """Read the file another way. The test file shares its nodata values. Choices about columns go if
        the columns do."""
        test = self.test and replace(
            self.test, options=replace(self.test.options, nodata=source.options.nodata)
        )
        changed = replace(self, source=source, test=test)
        source.original.load()
        if source.edits and not same_rows(self.source.original.load(), source.original.load()):
            raise ZayanError(
                "Reading it that way would move the rows whose labels were corrected; "
                "change how the original table is read instead."
            )
        try:
            changed.schema()
        except ZayanError:
            return replace(changed, target=None, roles=(), classes=(), left_out=())
        return changed

    def with_target(self, target: str) -> Self:
        """Choices about the old target's classes go with it."""
        roles = tuple(pair for pair in self.roles if pair[0] != target)
        return replace(self, target=target, roles=roles, classes=(), left_out=())

    def with_role(self, column: str, role: Role) -> Self:
        """A role that only one column can have is taken from the column that was given it before."""
        if role == Role.target:
            return self.with_target(column)
        single = role in (Role.group, Role.x, Role.y)
        others = [(name, old) for name, old in self.roles if name != column and not (single and old == role)]
        return replace(self, roles=(*others, (column, str(role))))

    def with_class(self, label: str, name: str | None) -> Self:
        """Put a label, as typed, in another class, or in none."""
        changed = replace(self, classes=tuple((dict(self.classes) | {label: name}).items()), left_out=())
        remaining = set(changed.schema().classes.values())
        return replace(changed, left_out=tuple(each for each in self.left_out if each in remaining))

    def to_json(self) -> str:
        return json.dumps(asdict(self))

    @classmethod
    def from_json(cls, text: str) -> Self:
        values = json.loads(text)
        values |= {name: values[name] and Source.from_dict(values[name]) for name in ("source", "test")}
        values |= {name: tuple(map(tuple, values[name])) for name in ("roles", "classes")}
        return cls(**values | {"left_out": tuple(values["left_out"])})


@lru_cache(maxsize=8)
def _schema(dataset: Dataset) -> Schema:
    choices = dataset.target, dict(dataset.roles), dict(dataset.classes), dataset.left_out
    return interpret(dataset.source.load(), *choices)


def interpret(
    table: Table,
    target: str | None,
    roles: dict[str, str],
    classes: dict[str, str | None],
    left_out: tuple[str, ...],
) -> Schema:
    """The user's choices, with guesses for the rest."""
    if (target := target or guess_target(table)) is None:
        return guess_roles(table, None, roles)
    return guess_schema(table, target, roles, classes, left_out)


def add_dataset(dataset: Dataset) -> int:
    """Store a dataset, or find the same one, and make it the latest."""
    values = time.time(), dataset.to_json()
    found = query("UPDATE datasets SET used = ? WHERE content = ? RETURNING id", *values)
    rows = found or query("INSERT INTO datasets (used, content) VALUES (?, ?) RETURNING id", *values)
    return rows[0]["id"]


def list_datasets() -> dict[int, Dataset]:
    """By id, the latest first."""
    rows = query("SELECT id, content FROM datasets ORDER BY used DESC")
    return {row["id"]: Dataset.from_json(row["content"]) for row in rows}


def update_dataset(dataset_id: int, dataset: Dataset) -> None:
    before = list_datasets().get(dataset_id, dataset)
    query(
        "UPDATE datasets SET used = ?, content = ? WHERE id = ?", time.time(), dataset.to_json(), dataset_id
    )
    release_files(*before.digests)


def delete_dataset(dataset_id: int) -> None:
    """Its runs stay, and keep the files that they need."""
    for row in query("DELETE FROM datasets WHERE id = ? RETURNING content", dataset_id):
        release_files(*Dataset.from_json(row["content"]).digests)
