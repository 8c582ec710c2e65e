"""The rules that give a column its role. The first that applies wins."""

import re
from collections.abc import Callable

import numpy as np

from zayan_core.tables import names
from zayan_core.tables.evidence import DATE, DECORATED, GEOMETRY, MAX_CATEGORIES, PROSE, Evidence
from zayan_core.tables.phrases import count, quote
from zayan_core.tables.schema import Role
from zayan_core.tables.table import Table

Guess = tuple[Role, str]
MIN_GROUPS = 5


def guess_columns(table: Table, labels: np.ndarray | None, chosen: dict[str, Guess]) -> dict[str, Guess]:
    """A role and a reason for every column, in the file's order, around those already `chosen`."""
    columns = {name: Evidence(table, name, labels) for name in table.cells if name not in chosen}
    known = _coordinates(table, columns, chosen) | _earlier_outputs(columns)
    guesses = {name: known.get(name) or _guess(column) for name, column in columns.items()}
    _keep_one_group(table, guesses, chosen)
    return {name: chosen.get(name) or guesses[name] for name in table.cells}


def _guess(column: Evidence) -> Guess:
    rules: list[Callable[[Evidence], Guess | None]] = [_no_content, _copy, _date, _group, _id, _text]
    return next(filter(None, (rule(column) for rule in rules)), None) or _number(column)


def _no_content(column: Evidence) -> Guess | None:
    named = names.is_geometry(column.name) and not column.numeric and not column.at_most(20)
    if named or column.mostly(GEOMETRY):
        return Role.ignored, "Geometry"
    if column.at_most(1):
        return Role.ignored, "The same value in every row" if column.filled else "Empty"
    if column.name == "random" and column.numeric and column.series.between(0, 1).all():
        return Role.ignored, "Random numbers, as Earth Engine adds for splitting"
    return None


def _copy(column: Evidence) -> Guess | None:
    return (Role.ignored, "A copy of the target: one value for each class") if column.copies_labels else None


def _date(column: Evidence) -> Guess | None:
    named = names.is_date(column.name) and (column.discrete or "date" in column.name.lower())
    return (Role.ignored, "A date or a time") if named or column.mostly(DATE) else None


def _group(column: Evidence) -> Guess | None:
    if not column.discrete:
        return None
    if names.is_group(column.name):
        if column.unique:
            return Role.id, "Named like a group, but different in every row"
        if column.distinct < MIN_GROUPS:
            return Role.ignored, f"Named like a group, but {column.distinct} are too few to split by"
        return Role.group, f"Named like a group: {_sizes(column)}"
    repeated_id = (
        names.is_id(column.name) and 10 <= column.distinct <= column.filled / 2 and column.one_class_each
    )
    if repeated_id or (not names.is_band(column.name) and column.looks_like_groups):
        return Role.group, f"Rows that share a value share a class: {_sizes(column)}"
    return None


def _sizes(column: Evidence) -> str:
    return (
        f"{count(column.distinct, 'group')} of about {count(round(column.filled / column.distinct), 'row')}"
    )


def _id(column: Evidence) -> Guess | None:
    if not column.discrete:
        return None
    if names.is_id(column.name):
        return Role.id, "Named like an id"
    if names.is_unnamed(column.name) and not column.at_most(int(0.1 * column.filled)):
        return Role.id, "A row index with no name"
    if not names.is_band(column.name) and column.counts_rows:
        return Role.id, "Numbers the rows"
    return None


def _text(column: Evidence) -> Guess | None:
    if column.numeric:
        return None
    many = column.distinct > MAX_CATEGORIES or (column.filled >= 8 and column.distinct > 0.6 * column.filled)
    if not many:
        return Role.category, f"Text with {column.distinct} different values"
    if column.mostly(PROSE):
        return Role.ignored, "Free text"
    if column.unique and (not column.mostly(DECORATED) or all(map(str.isdecimal, column.sample))):
        return Role.id, "Different text in every row"
    if column.mostly(DECORATED):
        return Role.ignored, f"Not plain numbers, such as {quote(column.sample[0])}"
    return Role.ignored, f"Text with {column.distinct:,} different values, too many for a category"


def _number(column: Evidence) -> Guess:
    if names.is_code(column.name) and column.discrete and column.at_most(50):
        one_hot = column.series.dropna().isin([0, 1]).all()
        if not one_hot:
            return Role.category, f"Named like a code, with {column.distinct} whole values"
    return Role.numeric, "Numbers"


def _coordinates(table: Table, columns: dict[str, Evidence], chosen: dict[str, Guess]) -> dict[str, Guess]:
    """The first pair gives x and y. Other coordinates, and copies of them, are not features either."""
    axes = {name: names.axis(name) for name, column in columns.items() if column.numeric and column.filled}
    found = {role: [name for name in axes if axes[name] == role] for role in (Role.x, Role.y)}
    taken = {role: name for name, (role, _) in chosen.items() if role in found}
    if not all(found[role] or role in taken for role in found):
        # Alone, `x` or `y` can be anything.
        lone = [name for name in axes if axes[name] and len(name) > 1 and name.lower() != "long"]
        return dict.fromkeys(lone, (Role.ignored, "A coordinate without its pair"))
    guesses: dict[str, Guess] = {}
    for role, candidates in found.items():
        first = taken.get(role) or candidates[0]
        # A join in a GIS adds the coordinates again as X_1, X_12 and so on.
        joined = [name for name in axes if re.fullmatch(rf"{re.escape(first)}_\d+", name)]
        copies = [name for name in axes if table.frame[name].equals(table.frame[first])]
        guesses |= dict.fromkeys(
            candidates + joined + copies, (Role.ignored, f"A coordinate, like {quote(first)}")
        )
        guesses[first] = (role, "Named like a coordinate")
    return guesses


def _earlier_outputs(columns: dict[str, Evidence]) -> dict[str, Guess]:
    """A file of predictions can come back as training data, with a model's answers still in it."""
    if not {"prediction", "confidence"} <= columns.keys():
        return {}
    outputs = [
        name
        for name in columns
        if name in ("prediction", "confidence", "dissimilarity", "applicable") or name.startswith("p_")
    ]
    return dict.fromkeys(outputs, (Role.ignored, "A model's earlier output"))


def _keep_one_group(table: Table, guesses: dict[str, Guess], chosen: dict[str, Guess]) -> None:
    """Of plots within sites, keep the sites if there are enough: no plot then straddles a split either."""
    guessed = [name for name, (role, _) in guesses.items() if role == Role.group]
    guessed.sort(key=lambda name: (not names.is_group(name), table.distinct(name) < 10, table.distinct(name)))
    groups = [name for name, (role, _) in chosen.items() if role == Role.group] + guessed
    for name in groups[1:]:
        guesses[name] = (Role.id, f"Could be the group, but {quote(groups[0])} is")
