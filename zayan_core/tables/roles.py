"""Guess a table's target and roles around the user's choices, and say whether it can be trained on."""

from collections import defaultdict
from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.tables import names
from zayan_core.tables.evidence import DATE, GEOMETRY, Evidence
from zayan_core.tables.guess import Guess, guess_columns
from zayan_core.tables.labels import class_order, name_classes
from zayan_core.tables.limits import MAX_CLASSES
from zayan_core.tables.phrases import quote, quoted
from zayan_core.tables.schema import Role, Schema
from zayan_core.tables.spelling import code_key, tidy
from zayan_core.tables.table import Table

CHOSEN = "Your choice"
Classes = dict[str, str | None]


def guess_target(table: Table) -> str | None:
    """A column named like a class; else the last one, a likely name, or text, if it could hold classes."""
    columns = list(table.cells)
    if named := [name for name in columns if names.is_target(name) and table.frame[name].count()]:
        return min(named, key=table.is_numeric)  # names read better than their codes
    likely = [name for name in columns if names.may_be_target(name)]
    texts = [name for name in reversed(columns) if not table.is_numeric(name)]
    candidates = [*columns[-1:], *likely, *texts, columns[0]]
    return next((name for name in candidates if _could_be_classes(Evidence(table, name))), None)


def _could_be_classes(column: Evidence) -> bool:
    if not column.discrete or column.mostly(DATE) or column.mostly(GEOMETRY) or names.is_date(column.name):
        return False
    most = 30 if column.numeric else MAX_CLASSES
    return column.at_most(min(most, max(2, int(column.filled * 0.6)))) and column.distinct > 1


def guess_roles(
    table: Table, target: str | None = None, roles: Mapping[str, Role | str] | None = None
) -> Schema:
    """As `guess_schema`, but the target may be None. The schema's target is then ""."""
    if target is not None:
        return guess_schema(table, target, roles)
    return _schema("", guess_columns(table, None, _check_choices(table, None, roles or {})), {}, ())


def guess_schema(
    table: Table,
    target: str,
    roles: Mapping[str, Role | str] | None = None,
    classes: Mapping[str, str | None] | None = None,
    left_out: Iterable[str] = (),
) -> Schema:
    """Roles and classes for a table. `classes` maps a label, or a whole class, to its new class."""
    target = table.column(target)
    chosen = _check_choices(table, target, roles or {})
    texts, rows = table.spellings(target)
    usual = name_classes(texts, np.bincount(rows), table.decimal, {})
    final = _with_choices(usual, classes or {}, table.decimal)
    # Copies of the target are copies of the classes as they were before any merging.
    labels = pd.factorize(pd.Series([usual[text] for text in texts], dtype=object))[0][rows]
    guesses = guess_columns(table, labels if 0 < labels.max() < MAX_CLASSES else None, chosen)
    return _schema(target, guesses, final, _check_left_out(final, left_out))


def _schema(target: str, guesses: dict[str, Guess], classes: Classes, left_out: tuple[str, ...]) -> Schema:
    roles = {name: role for name, (role, _) in guesses.items()}
    return Schema(target, roles, {name: reason for name, (_, reason) in guesses.items()}, classes, left_out)


def _check_choices(table: Table, target: str | None, roles: Mapping[str, Role | str]) -> dict[str, Guess]:
    chosen = {table.column(name): _as_role(role) for name, role in roles.items()}
    if target is not None and chosen.setdefault(target, Role.target) != Role.target:
        raise ZayanError(
            f"{quote(target)} is the target, so it cannot also have the role '{chosen[target]}'."
        )
    for role in (Role.target, Role.group, Role.x, Role.y):
        if len(holders := [name for name in chosen if chosen[name] == role]) > 1:
            raise ZayanError(f"Only one column can have the role '{role}', not {quoted(holders)}.")
    for name, role in chosen.items():
        if role in (Role.numeric, Role.x, Role.y) and np.isnan(table.numbers(name)).all():
            raise ZayanError(f"{quote(name)} holds no numbers, so it cannot have the role '{role}'.")
    return {
        name: (role, "The classes to predict" if name == target else CHOSEN) for name, role in chosen.items()
    }


def _as_role(role: Role | str) -> Role:
    try:
        return Role(role)
    except ValueError as error:
        raise ZayanError(f"{role!r} is not a role; the roles are {', '.join(Role)}.") from error


def _with_choices(usual: Classes, choices: Mapping[str, str | None], decimal: str) -> Classes:
    if not choices:
        return usual
    spellings = defaultdict(list)
    for text in usual:
        spellings[code_key(text, decimal)].append(text)
    existing = {code_key(name): name for name in usual.values() if name is not None}
    classes, exact = dict(usual), {}
    for text, wanted in choices.items():
        key, name = code_key(text, decimal), tidy(wanted or "") or None
        if key not in spellings:
            raise ZayanError(
                f"No row has the label {quote(text)}; the classes are {quoted(existing.values())}."
            )
        if name is not None and code_key(name) != key:
            name = existing.get(code_key(name), name)
        if text in usual:
            exact[text] = name
        if usual.get(text, text) == text:  # a class's own name stands for all its spellings
            classes |= dict.fromkeys(spellings[key], name)
    return classes | exact


def _check_left_out(classes: Classes, left_out: Iterable[str]) -> tuple[str, ...]:
    known = {name for name in classes.values() if name is not None}
    found = []
    for wanted in left_out:
        matches = (
            [wanted] if wanted in known else [name for name in known if code_key(name) == code_key(wanted)]
        )
        if not matches:
            raise ZayanError(
                f"There is no class {quote(wanted)} to leave out, only {quoted(class_order(known))}."
            )
        found += matches
    return tuple(dict.fromkeys(found))


def check_trainable(table: Table, schema: Schema) -> None:
    """Raise a `ZayanError` that gives every reason why no classifier can be trained."""
    problems = [_target_problem(table, schema)]
    if not schema.feature_names:
        problems.append("it has no features, only ids, coordinates, constants and the like")
    if any(problems):
        raise ZayanError(f"{table.name} cannot be trained on: {', and '.join(filter(None, problems))}.")


def _target_problem(table: Table, schema: Schema) -> str | None:
    if not schema.target:
        return "no target column is chosen"
    labels, target = schema.labels(table), quote(schema.target)
    counts = labels[~labels.isin(schema.left_out)].value_counts()
    if len(counts) < 2:
        return (
            f"{target} has only one class, {quote(counts.index[0])}"
            if len(counts)
            else f"{target} has no labelled rows"
        )
    limit = f"more than the limit of {MAX_CLASSES} classes"
    if _is_continuous(Evidence(table, table.column(schema.target)), counts):
        past = f" ({limit})" if len(counts) > MAX_CLASSES else ""
        values = f"{len(counts):,} different values{past}"
        return f"{target} is a continuous measurement with {values}, and a classifier needs classes"
    if len(counts) > MAX_CLASSES:
        return f"{target} has {len(counts):,} different values, {limit}"
    return (
        f"{target} is different in every row, like an id" if counts.max() == 1 and len(counts) > 5 else None
    )


def _is_continuous(column: Evidence, counts: pd.Series) -> bool:
    """Class codes such as 10 or 3.1 recur. Measurements are many, and many of them occur once."""
    if not column.numeric:
        return False
    if column.discrete:
        return len(counts) > 20 and (counts.median() < 3 or (counts == 1).mean() > 0.15)
    return len(counts) > 50 or (len(counts) > 2 and (counts.median() < 3 or (counts == 1).mean() > 0.15))
