"""Experiments: a question about one dataset that takes many fits to answer."""

import json
import sqlite3
import time
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from zayan_core.errors import ZayanError
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.findings import Findings, read_findings
from zayan_core.workspace.jobs import Job, experiment_jobs
from zayan_core.workspace.runs import Plan
from zayan_core.workspace.store import folder, query, release_files


@dataclass(frozen=True)
class Experiment:
    """`kind` names its module in `zayan_core.experiments`, which takes the `options`. `plan` is the model
    that it starts from, and `job` its latest job."""

    id: int
    kind: str
    name: str
    created: float
    dataset: Dataset
    plan: Plan
    options: dict[str, Any]
    job: Job | None

    @property
    def path(self) -> Path:
        return folder("experiments") / f"{self.id}.zip"

    @property
    def active(self) -> bool:
        return bool(self.job and self.job.active)

    @property
    def finished(self) -> bool:
        return bool(self.job and self.job.state == "done")

    def findings(self) -> Findings | None:
        """What it has found so far. `note` is its answer in words, and the table `summary` is fit to show."""
        return read_findings(self.path) if self.path.exists() else None


def add_experiment(kind: str, name: str, dataset: Dataset, plan: Plan, options: dict[str, Any]) -> Experiment:
    """Store an experiment, or find the same one, and make it the latest."""
    sql = (
        "INSERT INTO experiments (kind, name, created, dataset, plan, options) VALUES (?, ?, ?, ?, ?, ?) "
        "ON CONFLICT DO UPDATE SET created = excluded.created RETURNING id"
    )
    texts = (json.dumps(values, sort_keys=True) for values in (asdict(plan), options))
    return get_experiment(query(sql, kind, name, time.time(), dataset.to_json(), *texts)[0]["id"])


def list_experiments(kind: str | None = None) -> dict[int, Experiment]:
    """By id, the latest first."""
    jobs = experiment_jobs()
    rows = query("SELECT * FROM experiments WHERE kind = coalesce(?, kind) ORDER BY created DESC", kind)
    return {row["id"]: _experiment(row, jobs) for row in rows}


def get_experiment(experiment_id: int) -> Experiment:
    if not (rows := query("SELECT * FROM experiments WHERE id = ?", experiment_id)):
        raise ZayanError(f"There is no experiment {experiment_id}; it may have been deleted.")
    return _experiment(rows[0], experiment_jobs())


def _experiment(row: sqlite3.Row, jobs: dict[int, Job]) -> Experiment:
    parts = Dataset.from_json(row["dataset"]), Plan(**json.loads(row["plan"])), json.loads(row["options"])
    return Experiment(row["id"], row["kind"], row["name"], row["created"], *parts, jobs.get(row["id"]))


def delete_experiment(experiment_id: int) -> None:
    """Its fits stay for other experiments, until their table is deleted."""
    experiment = get_experiment(experiment_id)
    if experiment.active:
        raise ZayanError("This experiment is still running; stop it first.")
    query("DELETE FROM experiments WHERE id = ?", experiment_id)
    experiment.path.unlink(missing_ok=True)
    release_files(*experiment.dataset.digests)
