"""The workspace folder: one SQLite database, and users' files stored under their hashes."""

import hashlib
import os
import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

import platformdirs
from filelock import FileLock

from zayan_core.errors import ZayanError
from zayan_core.files import write_whole

_FIRST = """
CREATE TABLE datasets (id INTEGER PRIMARY KEY AUTOINCREMENT, used REAL NOT NULL, content TEXT NOT NULL);
CREATE TABLE test_sets (key TEXT PRIMARY KEY, file TEXT NOT NULL, rows BLOB NOT NULL);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, name TEXT NOT NULL, created REAL NOT NULL,
    dataset TEXT, plan TEXT NOT NULL, new_rows TEXT
);
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE,
    kind TEXT NOT NULL, created REAL NOT NULL, state TEXT NOT NULL, stopping INTEGER NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT '', done REAL NOT NULL DEFAULT 0, seconds_left REAL,
    task TEXT NOT NULL DEFAULT ''
);
CREATE TABLE points (run INTEGER NOT NULL REFERENCES runs ON DELETE CASCADE, content TEXT NOT NULL);
CREATE INDEX points_by_run ON points (run);
CREATE TABLE studies (
    id INTEGER PRIMARY KEY AUTOINCREMENT, code TEXT NOT NULL UNIQUE, name TEXT NOT NULL, design TEXT NOT NULL,
    created REAL NOT NULL, closed REAL, key_taken REAL
);
CREATE TABLE study_parts (
    study INTEGER PRIMARY KEY REFERENCES studies ON DELETE CASCADE, deck TEXT NOT NULL, key TEXT NOT NULL
);
CREATE TABLE annotators (
    id INTEGER PRIMARY KEY AUTOINCREMENT, study INTEGER NOT NULL REFERENCES studies ON DELETE CASCADE,
    token TEXT UNIQUE, name TEXT, seen INTEGER NOT NULL DEFAULT 0
);
CREATE TABLE answers (
    id INTEGER PRIMARY KEY AUTOINCREMENT, annotator INTEGER NOT NULL REFERENCES annotators ON DELETE CASCADE,
    row TEXT NOT NULL, label INTEGER, sure INTEGER, receipt TEXT,
    via TEXT NOT NULL, given REAL NOT NULL, late INTEGER NOT NULL, UNIQUE (annotator, receipt)
);
"""
_EXPERIMENTS = """
CREATE TABLE experiments (
    id INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT NOT NULL, name TEXT NOT NULL, created REAL NOT NULL,
    dataset TEXT NOT NULL, plan TEXT NOT NULL, options TEXT NOT NULL, UNIQUE (kind, dataset, plan, options)
);
ALTER TABLE jobs RENAME TO run_jobs;
CREATE TABLE jobs (
    id INTEGER PRIMARY KEY AUTOINCREMENT, run INTEGER REFERENCES runs ON DELETE CASCADE,
    kind TEXT NOT NULL, created REAL NOT NULL, state TEXT NOT NULL, stopping INTEGER NOT NULL DEFAULT 0,
    message TEXT NOT NULL DEFAULT '', done REAL NOT NULL DEFAULT 0, seconds_left REAL,
    task TEXT NOT NULL DEFAULT '', experiment INTEGER REFERENCES experiments ON DELETE CASCADE
);
INSERT INTO jobs SELECT *, NULL FROM run_jobs;
DROP TABLE run_jobs;
"""
_STEPS = (_FIRST, _EXPERIMENTS)  # each takes the database to the next version; one that is out never changes
FORMAT_VERSION = len(_STEPS)


def folder(*parts: str) -> Path:
    """A folder in the workspace, which is `$ZAYAN_HOME` or the platform's user data folder."""
    home = Path(os.environ.get("ZAYAN_HOME") or platformdirs.user_data_dir("zayan-lab", appauthor=False))
    path = home.expanduser().resolve().joinpath(*parts)
    try:
        path.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise ZayanError(
            f"Could not create {path}: {error.strerror}; set ZAYAN_HOME to another folder."
        ) from error
    return path


def lock(name: str) -> FileLock:
    """A lock between processes, which the system frees when its holder dies."""
    return FileLock(folder("locks") / f"{name}.lock")


@contextmanager
def transaction() -> Iterator[sqlite3.Connection]:
    path = folder() / "workspace.sqlite"
    try:
        with closing(sqlite3.connect(path, timeout=30)) as connection, connection:
            connection.row_factory = sqlite3.Row
            connection.execute("PRAGMA foreign_keys = ON")
            _check_format(connection)
            yield connection
    except sqlite3.DatabaseError as error:
        if shutil.disk_usage(path.parent).free < 2**20:  # SQLite mostly calls this an "I/O error"
            raise ZayanError(f"The disk is full; free some space for {path.parent} and try again.") from error
        raise ZayanError(f"Could not use the workspace at {path.parent}: {error}.") from error


def query(sql: str, *values: Any) -> list[sqlite3.Row]:
    """Run one statement as a transaction of its own."""
    with transaction() as connection:
        return connection.execute(sql, values).fetchall()


def _check_format(connection: sqlite3.Connection) -> None:
    def version() -> int:
        return connection.execute("PRAGMA user_version").fetchone()[0]

    if version() < FORMAT_VERSION:
        with lock("creating"):
            if steps := "".join(_STEPS[version() :]):
                connection.execute("PRAGMA journal_mode = WAL")
                connection.executescript(f"BEGIN; {steps} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
    elif version() > FORMAT_VERSION:
        raise ZayanError(f"The workspace at {folder()} was made by a newer ZAYAN Lab; upgrade to open it.")


def store_file(data: bytes) -> str:
    digest = hashlib.sha256(data).hexdigest()
    if not file_path(digest).exists():
        write_whole(file_path(digest), data)
    return digest


def file_path(digest: str) -> Path:
    return folder("files") / digest


def release_files(*digests: str) -> None:
    """Delete those of these files that no dataset, run or experiment refers to any more, and their fits."""
    mentions = (
        "SELECT 1 FROM datasets WHERE instr(content, ?1) UNION ALL SELECT 1 FROM runs WHERE "
        "instr(dataset, ?1) OR instr(new_rows, ?1) UNION ALL "
        "SELECT 1 FROM experiments WHERE instr(dataset, ?1)"
    )
    for digest in digests:
        if not query(mentions, digest):
            query("DELETE FROM test_sets WHERE file = ?", digest)
            file_path(digest).unlink(missing_ok=True)
            shutil.rmtree(folder("fits") / digest, ignore_errors=True)
