"""Starting a job in a process of its own, and running one to its end."""

import os
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from filelock import Timeout

from zayan_core.errors import TrainingStopped, ZayanError
from zayan_core.progress import Watcher
from zayan_core.workspace import jobs
from zayan_core.workspace.experiments import get_experiment
from zayan_core.workspace.runs import get_run
from zayan_core.workspace.store import folder, lock

_WINDOWS_DETACHED = 0x08000200  # CREATE_NO_WINDOW and CREATE_NEW_PROCESS_GROUP


class Reporter:
    """A running job's line to the workspace. Each report raises `TrainingStopped` if the user asked
    for that."""

    def __init__(self, job_id: int, watcher: Watcher | None) -> None:
        self.job_id, self.watcher = job_id, watcher

    def __call__(self, message: str, done: float, seconds_left: float | None = None) -> None:
        if not jobs.report_job(self.job_id, message, done, seconds_left):
            raise TrainingStopped
        if self.watcher:
            self.watcher(message, done, seconds_left)

    @contextmanager
    def turn(
        self, queue: str, waiting: str = "Waiting for another run or experiment to finish"
    ) -> Iterator[None]:
        """Wait until no other job is using this queue."""
        shared = lock(f"queue-{queue}")
        while not shared.is_locked:
            try:
                shared.acquire(timeout=0.2)
            except Timeout:
                self(waiting, 0)
        try:
            yield
        finally:
            shared.release()


def launch(job_id: int) -> None:
    """Start a worker that outlives this process and its terminal."""
    with (folder("logs") / f"job-{job_id}.log").open("wb") as log:
        worker = subprocess.Popen(
            [sys.executable, "-m", "zayan_core.jobs", str(job_id)],
            cwd=Path(__file__).parents[2],  # so that a checkout works without being installed
            env=os.environ | {"ZAYAN_HOME": str(folder())},
            stdin=subprocess.DEVNULL,
            stdout=log,
            stderr=log,
            start_new_session=True,
            creationflags=_WINDOWS_DETACHED if sys.platform == "win32" else 0,
        )
    threading.Thread(target=_reap, args=(worker, job_id), daemon=True).start()


def _reap(worker: subprocess.Popen[bytes], job_id: int) -> None:
    if worker.wait():
        jobs.mark_dead(job_id)


def run_job(job_id: int, watcher: Watcher | None = None) -> None:
    """Call `work(run or experiment, report)` in the module of the job's kind, and record how it ended."""
    with jobs.job_lock(job_id):
        report, job = Reporter(job_id, watcher), jobs.get_job(job_id)
        try:
            report("Starting", 0)
            assert job, "a job that takes reports exists"
            subject = get_experiment(job.experiment) if job.experiment else get_run(job.run or 0)
            import_module(f"zayan_core.jobs.{job.kind}").work(subject, report)
        except (TrainingStopped, KeyboardInterrupt):
            jobs.end_job(job_id, "stopped")
            raise
        except Exception as error:
            jobs.end_job(job_id, "failed", _explain(error, job_id))
            raise
        jobs.end_job(job_id, "done")


def _explain(error: Exception, job_id: int) -> str:
    if isinstance(error, ZayanError):
        return str(error)
    if isinstance(error, MemoryError):
        return "The computer ran out of memory; use fewer rows or features."
    return f"An unexpected {type(error).__name__} ended the job; see {folder('logs') / f'job-{job_id}.log'}."
