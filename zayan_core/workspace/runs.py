"""Runs: one training of one dataset, or one model that was brought from elsewhere."""

import json
import shutil
import sqlite3
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.workspace.datasets import Dataset, Source
from zayan_core.workspace.jobs import Job, latest_jobs
from zayan_core.workspace.store import folder, query, release_files, transaction

TRAIN = "train"  # the kind of job that makes a run's model
NO_SCORE = "This is a final model: it learned from every labelled row, so it has no test score of its own."


@dataclass(frozen=True)
class Plan:
    """What the user asked of the estimator. `settings` holds their own choices only.

    A `final` model learns from every labelled row, so it has no test score. `scored_run` is the run that it
    repeats; an uploaded one has none.
    """

    preset: str = "fast"
    seed: int = 0
    device: str = "auto"
    settings: dict[str, Any] = field(default_factory=dict)
    final: bool = False
    scored_run: int | None = None


@dataclass(frozen=True)
class Run:
    """An uploaded model has neither a `dataset` nor a `job`. `new_rows` is the last table or scene
    given to predict."""

    id: int
    name: str
    created: float
    dataset: Dataset | None
    plan: Plan
    new_rows: Source | None
    job: Job | None

    @property
    def folder(self) -> Path:
        return folder("runs") / str(self.id)

    @property
    def model_path(self) -> Path:
        return self.folder / "model.safetensors"

    @property
    def model_with_rows_path(self) -> Path:
        """The same model with the training rows that its area of applicability needs; made on first use."""
        return self.folder / "model-with-rows.safetensors"

    @property
    def active(self) -> bool:
        return bool(self.job and self.job.active)

    @property
    def scored(self) -> bool:
        return self.has_model and self.dataset is not None and not self.plan.final

    @property
    def has_model(self) -> bool:
        return self.job.state == "done" if self.job else self.dataset is None and self.model_path.exists()


def add_run(name: str, dataset: Dataset | None, plan: Plan) -> Run:
    sql = "INSERT INTO runs (name, created, dataset, plan) VALUES (?, ?, ?, ?) RETURNING *"
    row = query(sql, name, time.time(), dataset and dataset.to_json(), json.dumps(asdict(plan)))[0]
    folder("runs", str(row["id"]))
    return _run(row, {})


def list_runs() -> dict[int, Run]:
    """By id, the latest first."""
    jobs = latest_jobs(TRAIN)
    return {row["id"]: _run(row, jobs) for row in query("SELECT * FROM runs ORDER BY id DESC")}


def get_run(run_id: int) -> Run:
    rows = query("SELECT * FROM runs WHERE id = ?", run_id)
    if not rows:
        raise ZayanError(f"There is no run {run_id}; it may have been deleted.")
    return _run(rows[0], latest_jobs(TRAIN))


def _run(row: sqlite3.Row, jobs: dict[int, Job]) -> Run:
    dataset = row["dataset"] and Dataset.from_json(row["dataset"])
    new_rows = row["new_rows"] and Source.from_dict(json.loads(row["new_rows"]))
    plan = Plan(**json.loads(row["plan"]))
    return Run(row["id"], row["name"], row["created"], dataset, plan, new_rows, jobs.get(row["id"]))


def latest_scored() -> Run | None:
    return next((each for each in list_runs().values() if each.scored), None)


def final_of(run: Run) -> Run | None:
    """The latest final model that was refitted from this run, and is finished or under way."""
    finals = (each for each in list_runs().values() if each.plan.scored_run == run.id)
    return next((each for each in finals if each.has_model or each.active), None)


def scored_run_of(final: Run) -> Run | None:
    """None if it was deleted, or the model was uploaded."""
    return list_runs().get(final.plan.scored_run or 0)


def final_note(final: Run) -> str:
    """What must be said wherever a final model is shown."""
    if scored := scored_run_of(final):
        return f"{NO_SCORE} For its likely accuracy, see run {scored.id}, which it repeats."
    return NO_SCORE + " The scored run that it repeats has been deleted." * bool(final.plan.scored_run)


def rename_run(run_id: int, name: str) -> None:
    if not name.strip():
        raise ZayanError("A run needs a name.")
    query("UPDATE runs SET name = ? WHERE id = ?", name.strip(), run_id)


def set_new_rows(run: Run, source: Source) -> None:
    query("UPDATE runs SET new_rows = ? WHERE id = ?", json.dumps(asdict(source)), run.id)
    if run.new_rows:
        release_files(run.new_rows.digest)


def delete_run(run_id: int) -> None:
    run = get_run(run_id)
    if run.active:
        raise ZayanError(f"Run {run.id} is still training; stop it first.")
    query("DELETE FROM runs WHERE id = ?", run_id)
    shutil.rmtree(run.folder, ignore_errors=True)
    release_files(
        *(run.dataset.digests if run.dataset else ()), *([run.new_rows.digest] if run.new_rows else ())
    )


def add_points(run_id: int, points: list[dict[str, Any]]) -> None:
    with transaction() as connection:
        connection.executemany(
            "INSERT INTO points VALUES (?, ?)", [(run_id, json.dumps(each)) for each in points]
        )


def curves(run_id: int) -> pd.DataFrame:
    """The run's `history_` so far."""
    rows = query("SELECT content FROM points WHERE run = ? ORDER BY rowid", run_id)
    return pd.DataFrame([json.loads(row["content"]) for row in rows])
