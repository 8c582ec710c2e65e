"""The diagnostic job: do one task on a finished run, and store what it found."""

import time
from importlib import import_module

from threadpoolctl import threadpool_limits

from zayan_core.jobs.runner import Reporter, Watcher, run_job
from zayan_core.jobs.start import add_diagnosis
from zayan_core.jobs.subject import Subject
from zayan_core.workspace.findings import Task, save_findings
from zayan_core.workspace.jobs import get_job
from zayan_core.workspace.runs import Run

# Each task is the function of its name in one of these modules. Each run has a queue for each module, apart
# from training's, so that a picture waits neither for a search nor for a long measurement.
_MODULES = {
    "pictures": ("space", "row_map", "feature_map", "redundancy"),
    "measurements": ("damage", "stress", "importance", "latency"),
    "doubts": ("out_of_fold", "unlabelled"),
}


def work(run: Run, report: Reporter) -> None:
    job = get_job(report.job_id)
    assert job, "a job that takes reports exists"
    task = Task(job.task)
    module = next(module for module, names in _MODULES.items() if task.name in names)
    with report.turn(f"{module}-{run.id}", "Waiting for another diagnostic of this run to finish"):
        if not task.path(run).exists():  # the one before may have needed it too
            report("Loading the model and its rows", 0.02)
            function = getattr(import_module(f"zayan_core.jobs.{module}"), task.name)
            with threadpool_limits(1, "blas"):  # its threads spin, and would slow the pages down
                save_findings(run, task, function(Subject(run, report), **task.options))


def ensure(run: Run, task: Task, watcher: Watcher | None = None) -> None:
    """Have the task's findings stored: do it in this process, or wait for the job that is doing it."""
    while not task.path(run).exists():
        if job_id := add_diagnosis(run, task):
            run_job(job_id, watcher)
        else:
            time.sleep(0.2)
