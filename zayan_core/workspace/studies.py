"""Labelling studies. Each holds its own copy of all that it needs, so it outlives its run.

A study has two parts, stored and loaded apart: the `Deck`, which annotators may see, and the `Key`.
"""

import json
import sqlite3
import time
from dataclasses import asdict, dataclass, replace
from functools import lru_cache
from typing import Any

import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.workspace.store import query, transaction


@dataclass(frozen=True)
class Design:
    """How the rows were drawn, and from what. `model` is the SHA-256 of the model file, `accuracy` its
    expected score, and `group` the column of whose values no two rows share one."""

    rows: int
    by_class: bool
    seed: int
    run: int
    run_name: str
    model: str
    test_set: str
    test_rows: int
    accuracy: float
    group: str | None
    warnings: list[str]


@dataclass(frozen=True)
class Study:
    """`code` starts the id of each of its rows. `key_taken` is when the key first left an open study."""

    id: int
    code: str
    name: str
    design: Design
    created: float
    closed: float | None
    key_taken: float | None


@dataclass(frozen=True, eq=False)
class Deck:
    """All that an annotator may see. Apart from the features in `rows`, it comes from training rows.

    Attributes:
        classes: The classes that the model can answer with.
        rows: The features, the most telling first, indexed and sorted by random ids.
        ranges: feature, class, p5, p25, p50, p75, p95, for the number features.
        shares: feature, class, value, share, for the category features.
        examples, practice: Training rows, indexed by their class.
    """

    classes: list[str]
    rows: pd.DataFrame
    ranges: pd.DataFrame
    shares: pd.DataFrame
    examples: pd.DataFrame
    practice: pd.DataFrame


@dataclass(frozen=True, eq=False)
class Key:
    """What only the owner may see, indexed by row id, in the order of the source file.

    Attributes:
        classes: The deck's classes, then any that only test rows have.
        rows: `truth` and `model`, which index `classes`, and the model's `confidence`.
        source: Each row's position and line in its file, and its ids, group and coordinates.
    """

    classes: list[str]
    rows: pd.DataFrame
    source: pd.DataFrame


def add_study(code: str, name: str, design: Design, deck: Deck, key: Key) -> Study:
    sql = "INSERT INTO studies (code, name, design, created) VALUES (?, ?, ?, ?) RETURNING *"
    with transaction() as connection:
        row = connection.execute(sql, (code, name, json.dumps(asdict(design)), time.time())).fetchall()[0]
        connection.execute("INSERT INTO study_parts VALUES (?, ?, ?)", (row["id"], _pack(deck), _pack(key)))
    return _study(row)


def list_studies() -> dict[int, Study]:
    """By id, the latest first."""
    return {row["id"]: _study(row) for row in query("SELECT * FROM studies ORDER BY id DESC")}


def get_study(study_id: int) -> Study:
    return _study(_one("SELECT * FROM studies WHERE id = ?", study_id))


def close_study(study_id: int) -> Study:
    """There is no way back, since the owner can read the labels from here on."""
    query("UPDATE studies SET closed = ? WHERE id = ? AND closed IS NULL", time.time(), study_id)
    return get_study(study_id)


def note_key_taken(study_id: int) -> None:
    sql = "UPDATE studies SET key_taken = ? WHERE id = ? AND closed IS NULL AND key_taken IS NULL"
    query(sql, time.time(), study_id)


def delete_study(study_id: int) -> None:
    query("DELETE FROM studies WHERE id = ?", study_id)


def load_deck(study: Study) -> Deck:
    return _deck(study.id, study.created)


@lru_cache(maxsize=4)
def _deck(study_id: int, created: float) -> Deck:
    """`created` tells apart the studies of different workspaces."""
    return Deck(**_unpack(_one("SELECT deck FROM study_parts WHERE study = ?", study_id)[0]))


def load_key(study: Study) -> Key:
    return Key(**_unpack(_one("SELECT key FROM study_parts WHERE study = ?", study.id)[0]))


def _one(sql: str, study_id: int) -> sqlite3.Row:
    if not (rows := query(sql, study_id)):
        raise ZayanError(f"There is no study {study_id}; it may have been deleted.")
    return rows[0]


def _study(row: sqlite3.Row) -> Study:
    return replace(Study(**row), design=Design(**json.loads(row["design"])))


def _pack(part: Deck | Key) -> str:
    return json.dumps(vars(part), default=lambda frame: frame.to_dict("tight"))


def _unpack(text: str) -> dict[str, Any]:
    return {
        name: pd.DataFrame.from_dict(value, "tight") if isinstance(value, dict) else value
        for name, value in json.loads(text).items()
    }
