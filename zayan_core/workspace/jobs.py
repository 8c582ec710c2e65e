"""The state of background work. A worker holds its job's lock, so a free lock means that it died."""

import sqlite3
import time
from dataclasses import dataclass, replace
from typing import Literal

from filelock import FileLock, Timeout

from zayan_core.workspace.store import lock, query

State = Literal["starting", "running", "done", "stopped", "failed"]
_START_SECONDS = 60  # how long a new worker may take to claim its job
_DIED = (
    "The job ended before it finished: its process was killed, memory or disk space ran out, or the "
    "computer shut down."
)


@dataclass(frozen=True)
class Job:
    """`done` is the share of the work; `message` says what is going on, or what went wrong. A job is a
    run's or an experiment's. `task` tells apart a run's jobs of one kind, or holds the Dask scheduler."""

    id: int
    run: int | None
    kind: str
    created: float
    state: State
    stopping: bool
    message: str
    done: float
    seconds_left: float | None
    task: str
    experiment: int | None

    @property
    def active(self) -> bool:
        return self.state in ("starting", "running")


def add_job(run_id: int, kind: str) -> int:
    sql = (
        "INSERT INTO jobs (run, kind, created, state, message) VALUES (?, ?, ?, 'starting', "
        "'Starting') RETURNING id"
    )
    return query(sql, run_id, kind, time.time())[0]["id"]


def add_task(run_id: int, kind: str, task: str) -> int | None:
    """None if the same job is under way already, as when two tabs ask at once."""
    latest_task(run_id, kind, task)  # marks one that has died, which would otherwise stand in the way
    sql = (
        "INSERT INTO jobs (run, kind, task, created, state, message) "
        "SELECT ?1, ?2, ?3, ?4, 'starting', 'Starting' WHERE NOT EXISTS (SELECT 1 FROM jobs "
        "WHERE run = ?1 AND kind = ?2 AND task = ?3 AND state IN ('starting', 'running')) RETURNING id"
    )
    return next((row["id"] for row in query(sql, run_id, kind, task, time.time())), None)


def add_experiment_job(experiment_id: int, scheduler: str) -> int | None:
    """None if the experiment is under way already."""
    sql = (
        "INSERT INTO jobs (experiment, kind, task, created, state, message) "
        "SELECT ?1, 'experiment', ?2, ?3, 'starting', 'Starting' WHERE NOT EXISTS (SELECT 1 FROM jobs "
        "WHERE experiment = ?1 AND state IN ('starting', 'running')) RETURNING id"
    )
    return next((row["id"] for row in query(sql, experiment_id, scheduler, time.time())), None)


def experiment_jobs() -> dict[int, Job]:
    """Each experiment's latest job, by experiment id."""
    sql = "SELECT * FROM jobs WHERE id IN (SELECT max(id) FROM jobs WHERE experiment GROUP BY experiment)"
    return {row["experiment"]: _checked(row) for row in query(sql)}


def latest_task(run_id: int, kind: str, task: str) -> Job | None:
    sql = "SELECT * FROM jobs WHERE run = ? AND kind = ? AND task = ? ORDER BY id DESC LIMIT 1"
    return next(map(_checked, query(sql, run_id, kind, task)), None)


def get_job(job_id: int) -> Job | None:
    return next(map(_checked, query("SELECT * FROM jobs WHERE id = ?", job_id)), None)


def latest_jobs(kind: str) -> dict[int, Job]:
    """Each run's latest job of this kind, by run id."""
    rows = query(
        "SELECT * FROM jobs WHERE id IN (SELECT max(id) FROM jobs WHERE kind = ? GROUP BY run)", kind
    )
    return {row["run"]: _checked(row) for row in rows}


def job_lock(job_id: int) -> FileLock:
    return lock(f"job-{job_id}")


def report_job(job_id: int, message: str, done: float, seconds_left: float | None = None) -> bool:
    """Record progress, and tell whether the job should go on."""
    rows = query(
        "UPDATE jobs SET state = 'running', message = ?, done = ?, seconds_left = ? "
        "WHERE id = ? AND state IN ('starting', 'running') RETURNING stopping",
        *(message, done, seconds_left, job_id),
    )
    return bool(rows) and not rows[0]["stopping"]


def end_job(job_id: int, state: State, message: str = "") -> bool:
    """False if the job had ended already."""
    sql = (
        "UPDATE jobs SET state = ?, message = ? WHERE id = ? AND state IN ('starting', 'running') "
        "RETURNING id"
    )
    return bool(query(sql, state, message, job_id))


def mark_dead(job_id: int) -> bool:
    return end_job(job_id, "failed", _DIED)


def ask_to_stop(job_id: int) -> None:
    query("UPDATE jobs SET stopping = 1 WHERE id = ?", job_id)


def _checked(row: sqlite3.Row) -> Job:
    job = Job(**row)
    claimed = job.state == "running" or time.time() - job.created > _START_SECONDS
    if job.active and claimed and _is_free(job.id) and mark_dead(job.id):
        return replace(job, state="failed", message=_DIED)
    return job


def _is_free(job_id: int) -> bool:
    try:
        with job_lock(job_id).acquire(blocking=False):
            return True
    except Timeout:
        return False
