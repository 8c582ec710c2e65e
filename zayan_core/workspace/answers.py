"""Annotators and their answers. Answers are only ever added, so a change keeps what was there before."""

import secrets
import sqlite3
import time
from collections.abc import Iterable
from dataclasses import astuple, dataclass

import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.tables.phrases import quote
from zayan_core.tables.spelling import tidy
from zayan_core.workspace.store import query, transaction

CANT_TELL = -1
SURENESS = ("guess", "fairly sure", "certain")
LONGEST_NAME = 60
STALE_LINK = "This link is incomplete or no longer in use; ask for a new one."


@dataclass(frozen=True)
class Annotator:
    """`token` is the secret in their link, if they have one. `name` is None until they give it, and `seen`
    says that they had seen these rows' labels before."""

    id: int
    study: int
    token: str | None
    name: str | None
    seen: bool


@dataclass(frozen=True)
class Answer:
    """`label` indexes the deck's classes, or is `CANT_TELL`, or None to take an answer back. `sure` indexes
    `SURENESS`. An answer that is delivered twice under one `receipt` is stored once."""

    row: str
    label: int | None
    sure: int | None = None
    receipt: str | None = None


def invite(study_id: int) -> Annotator:
    sql = "INSERT INTO annotators (study, token) VALUES (?, ?) RETURNING *"
    return Annotator(**query(sql, study_id, secrets.token_urlsafe(24))[0])


def replace_link(annotator_id: int) -> None:
    """The old link stops working; the answers stay."""
    query("UPDATE annotators SET token = ? WHERE id = ?", secrets.token_urlsafe(24), annotator_id)


def annotator_of(token: str) -> Annotator:
    if not (rows := query("SELECT * FROM annotators WHERE token = ?", token)):
        raise ZayanError(STALE_LINK)
    return Annotator(**rows[0])


def link_works(token: str | None) -> bool:
    return bool(query("SELECT 1 FROM annotators WHERE token = ?", token))


def list_annotators(study_id: int) -> list[Annotator]:
    return [Annotator(**row) for row in query("SELECT * FROM annotators WHERE study = ?", study_id)]


def find_annotator(study_id: int, name: str) -> Annotator | None:
    with transaction() as connection:
        return _named(connection, study_id, name)


def introduce(annotator: Annotator, name: str, seen: bool) -> None:
    """What was said first stands, if the form is sent from two tabs."""
    annotator_of(annotator.token or "")
    with transaction() as connection:
        connection.execute("BEGIN IMMEDIATE")
        if (other := _named(connection, annotator.study, name)) and other.id != annotator.id:
            raise ZayanError(f"Someone in this study is already called {quote(tidy(name))}; add an initial.")
        sql = "UPDATE annotators SET name = ?, seen = ? WHERE id = ? AND name IS NULL"
        connection.execute(sql, (tidy(name), seen, annotator.id))


def add_answers(annotator: Annotator, answers: Iterable[Answer], via: str) -> None:
    """Through a link, which must still be in use: a tab can stay open after it was replaced."""
    annotator_of(annotator.token or "")
    with transaction() as connection:
        _insert(connection, annotator.id, answers, via)


def add_sheet(study_id: int, name: str, seen: bool, answers: Iterable[Answer]) -> None:
    """All or nothing, for the annotator of this name, who is added if new."""
    with transaction() as connection:
        connection.execute("BEGIN IMMEDIATE")
        if known := _named(connection, study_id, name):
            annotator_id = known.id
            # What was seen after the closing takes nothing from the answers that were locked.
            connection.execute(
                "UPDATE annotators SET seen = 1 WHERE id = ? AND ? AND study IN "
                "(SELECT id FROM studies WHERE closed IS NULL)",
                (known.id, seen),
            )
        else:
            sql = "INSERT INTO annotators (study, name, seen) VALUES (?, ?, ?) RETURNING id"
            annotator_id = connection.execute(sql, (study_id, tidy(name), seen)).fetchall()[0]["id"]
        _insert(connection, annotator_id, answers, "import")


def _named(connection: sqlite3.Connection, study_id: int, name: str) -> Annotator | None:
    if not 0 < len(tidy(name)) <= LONGEST_NAME:
        raise ZayanError(f"An annotator needs a name of 1 to {LONGEST_NAME} characters.")
    rows = connection.execute("SELECT * FROM annotators WHERE study = ? AND name NOT NULL", [study_id])
    same = [Annotator(**row) for row in rows if row["name"].casefold() == tidy(name).casefold()]
    return same[0] if same else None


def _insert(connection: sqlite3.Connection, annotator_id: int, answers: Iterable[Answer], via: str) -> None:
    # One statement both asks whether the study is closed and writes, so no answer slips past the closing.
    connection.executemany(
        "INSERT INTO answers (row, label, sure, receipt, via, given, annotator, late) "
        "SELECT ?, ?, ?, ?, ?, ?, annotators.id, closed NOT NULL FROM annotators JOIN studies "
        "ON studies.id = study WHERE annotators.id = ? ON CONFLICT DO NOTHING",
        [(*astuple(answer), via, time.time(), annotator_id) for answer in answers],
    )


def standing_answers(annotator_id: int) -> dict[str, sqlite3.Row]:
    """The answer that counts for each row: the latest, except that one which stood at closing is locked."""
    standing: dict[str, sqlite3.Row] = {}
    for answer in query("SELECT * FROM answers WHERE annotator = ? ORDER BY id", annotator_id):
        before = standing.get(answer["row"])
        if before and answer["late"] and not before["late"]:
            continue
        standing[answer["row"]] = answer
        if answer["label"] is None:
            del standing[answer["row"]]
    return standing


def answer_log(study_id: int) -> pd.DataFrame:
    """Every answer ever given: id, name, seen, row, label, sure, via, given, late, and whether it stands."""
    columns = ["id", "name", "seen", "row", "label", "sure", "via", "given", "late"]
    sql = (
        f"SELECT answers.{', '.join(columns)} FROM answers JOIN annotators ON annotators.id = annotator "
        "WHERE study = ? ORDER BY answers.id"
    )
    log = pd.DataFrame(map(tuple, query(sql, study_id)), columns=columns)
    standing = [row["id"] for each in list_annotators(study_id) for row in standing_answers(each.id).values()]
    log["stands"] = log["id"].isin(standing)
    return log.astype({"seen": bool, "late": bool, "label": float, "sure": float, "given": float})
