"""What each column is for, and how to take the same features and labels from any file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

import numpy as np
import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.tables.labels import name_classes
from zayan_core.tables.phrases import quote, quoted
from zayan_core.tables.splits import group_ids
from zayan_core.tables.table import Table, categorical


class Role(StrEnum):
    target = "target"
    numeric = "numeric"
    category = "category"
    id = "id"
    group = "group"
    x = "x"
    y = "y"
    ignored = "ignored"


FEATURE_ROLES = (Role.numeric, Role.category)


@dataclass(frozen=True)
class Schema:
    """The reading of a training table that is stored with its model.

    Attributes:
        roles: Every column's role, in the file's order.
        reasons: Why each column has that role.
        classes: The class of each label as typed; None for unlabelled.
        left_out: Classes whose rows take no part. `labels` still names them.
    """

    target: str
    roles: dict[str, Role]
    reasons: dict[str, str] = field(default_factory=dict)
    classes: dict[str, str | None] = field(default_factory=dict)
    left_out: tuple[str, ...] = ()

    def named(self, *roles: Role) -> list[str]:
        return [name for name, role in self.roles.items() if role in roles]

    @property
    def feature_names(self) -> list[str]:
        return self.named(*FEATURE_ROLES)

    @property
    def unused(self) -> list[str]:
        """The columns that are neither features nor the target."""
        return self.named(*(set(Role) - {Role.target, *FEATURE_ROLES}))

    @property
    def group(self) -> str | None:
        return next(iter(self.named(Role.group)), None)

    @property
    def x(self) -> str | None:
        return next(iter(self.named(Role.x)), None)

    @property
    def y(self) -> str | None:
        return next(iter(self.named(Role.y)), None)

    def features(self, table: Table) -> pd.DataFrame:
        """The features, found by name and put in the schema's order: floats and categories."""
        values = {
            name: table.numbers(column) if self.roles[name] == Role.numeric else table.categories(column)
            for name, column in self._match(table, self.feature_names).items()
        }
        return pd.DataFrame(values, index=table.frame.index)

    def labels(self, table: Table) -> pd.Series:
        """Each row's class, missing where it has none. New spellings join the class that they spell."""
        texts, rows = table.spellings(self._match(table, [self.target])[self.target])
        classes = name_classes(texts, np.bincount(rows), table.decimal, self.classes)
        values = categorical([classes[text] for text in texts], rows)
        return pd.Series(values, name=self.target).astype(values.categories.dtype)

    def groups(self, *tables: Table) -> np.ndarray | None:
        """A number for each row's group, through all these tables; None without a group column.

        A row whose group is blank, or whose table lacks the column, is a group of its own.
        """
        if self.group is None:
            return None
        return group_ids(np.concatenate([self._group_names(table, self.group) for table in tables]))

    def _group_names(self, table: Table, name: str) -> np.ndarray:
        if table.find(name) is None:
            return np.full(len(table), None)
        return np.asarray(table.categories(self._match(table, [name])[name]), dtype=object)

    def _match(self, table: Table, names: Iterable[str]) -> dict[str, str]:
        """The table's column for each name."""
        found = {name: self._find(table, name) for name in names}
        if missing := [name for name, column in found.items() if column is None]:
            raise ZayanError(f"{table.name} lacks the column{'s' * (len(missing) > 1)} {quoted(missing)}.")
        matched = {name: column for name, column in found.items() if column is not None}
        for name, column in matched.items():
            if any(copy not in self.roles for copy in table.repeated.get(column, [])):
                raise ZayanError(f"{table.name} has the column {quote(name)} more than once; keep one.")
        return matched

    def _find(self, table: Table, name: str) -> str | None:
        column = table.find(name)
        return None if column != name and column in self.roles else column  # `b1` cannot stand in for `B1`

    def to_dict(self) -> dict[str, Any]:
        # Pairs, because the order of the features must outlive a JSON writer that sorts keys.
        return {
            "target": self.target,
            "roles": [[name, str(role)] for name, role in self.roles.items()],
            "reasons": dict(self.reasons),
            "classes": dict(self.classes),
            "left_out": list(self.left_out),
        }

    @classmethod
    def from_dict(cls, values: Mapping[str, Any]) -> "Schema":
        try:
            roles = {str(name): Role(role) for name, role in dict(values["roles"]).items()}
            reasons, classes = dict(values["reasons"]), dict(values["classes"])
            return cls(values["target"], roles, reasons, classes, tuple(values["left_out"]))
        except (KeyError, TypeError, ValueError) as error:
            raise ZayanError("The stored column roles are damaged.") from error
