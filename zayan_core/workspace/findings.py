"""What the diagnostics found. Each is computed once and stored with its run, as a zip of Parquet tables."""

import hashlib
import io
import json
import zipfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import pandas as pd

from zayan_core.files import write_whole
from zayan_core.workspace.runs import Run

DIAGNOSE = "diagnose"  # the kind of job that makes findings


@dataclass(frozen=True)
class Task:
    """A diagnostic and its options, as one piece of JSON."""

    text: str

    @classmethod
    def of(cls, name: str, **options: Any) -> Self:
        return cls(json.dumps([name, options], sort_keys=True))

    @property
    def name(self) -> str:
        return json.loads(self.text)[0]

    @property
    def options(self) -> dict[str, Any]:
        return json.loads(self.text)[1]

    def path(self, run: Run) -> Path:
        """Options may hold users' text, so the file is named by their hash."""
        return run.folder / f"{self.name}-{hashlib.sha256(self.text.encode()).hexdigest()[:16]}.zip"


@dataclass(frozen=True, eq=False)
class Findings:
    """`note` says which rows the tables rest on."""

    tables: dict[str, pd.DataFrame]
    note: str = ""


def save_findings(run: Run, task: Task, findings: Findings) -> None:
    write_findings(task.path(run), findings)


def write_findings(path: Path, findings: Findings) -> None:
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        archive.writestr("note.txt", findings.note)
        for name, table in findings.tables.items():
            archive.writestr(f"{name}.parquet", table.rename(columns=str).to_parquet())
    write_whole(path, buffer.getvalue())


def read_findings(path: Path) -> Findings:
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as archive:
        names = [name.removesuffix(".parquet") for name in archive.namelist() if name != "note.txt"]
        return Findings({name: _table(archive, name) for name in names}, archive.read("note.txt").decode())


def _table(archive: zipfile.ZipFile, name: str) -> pd.DataFrame:
    return pd.read_parquet(io.BytesIO(archive.read(f"{name}.parquet")))


def load_finding(run: Run, task: Task, name: str) -> pd.DataFrame:
    with zipfile.ZipFile(task.path(run)) as archive:
        return _table(archive, name)


def load_note(run: Run, task: Task) -> str:
    with zipfile.ZipFile(task.path(run)) as archive:
        return archive.read("note.txt").decode()
