"""What the pages that look inside a model share: the run, its stored findings, and waiting for them."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, TypeVar, cast

import pandas as pd
import streamlit as st

from zayan_core.analysis.scores import HeldOut
from zayan_core.analysis.verdict import beats_guessing
from zayan_core.jobs import runner
from zayan_core.jobs.start import add_diagnosis
from zayan_core.ui import pickers, progress, shell, show
from zayan_core.workspace.findings import DIAGNOSE, Task, load_finding, load_note
from zayan_core.workspace.jobs import Job, get_job, latest_task
from zayan_core.workspace.results import Results, load_results
from zayan_core.workspace.run_rows import RunRows, load_rows
from zayan_core.workspace.runs import Run, list_runs

Function = TypeVar("Function", bound=Callable[..., Any])


def remembered(entries: int = 64, *, slow: bool = False) -> Callable[[Function], Function]:
    """Cache a function of a finished run, which never changes. The result is shared: do not alter it.

    One that is `slow` on a large table gets a spinner.
    """
    by_run: dict[Any, Any] = {Run: lambda run: (run.id, run.created)}
    spinner = slow and "Working it out"
    return cast(Any, st.cache_resource(max_entries=entries, hash_funcs=by_run, show_spinner=spinner))


@remembered(8)
def results_of(run: Run) -> Results:
    return load_results(run)


@remembered(8)
def rows_of(run: Run) -> RunRows:
    return load_rows(run)


@remembered(8)
def held_of(run: Run) -> HeldOut:
    rows = rows_of(run)
    return HeldOut(rows.classes, rows.codes(rows.test), rows.proba, rows.test.groups)


@remembered()
def finding(run: Run, task: Task, name: str) -> pd.DataFrame:
    return load_finding(run, task, name)


@remembered()
def note(run: Run, task: Task) -> str:
    """Which rows the findings rest on."""
    return load_note(run, task)


def scored_run(title: str, *, verdict: bool = False) -> Run:
    """Begin a page with its title and run. The page ends here unless the run has test scores.

    A useless model always gets its `verdict`, lest its pictures be taken for findings.
    """
    header = shell.header(title)
    if not (runs := list_runs()):
        shell.empty("No model has been trained yet.", "train", "Train a model")
    with header:
        run = pickers.pick_run(runs)
    if run.plan.final and run.has_model:
        progress.show_final(run)  # without its curves, whose validation accuracy could pass for a score
        st.stop()
    if not run.scored:
        progress.follow(run)
        if not run.active:
            shell.link("train", "Train a model")
        st.stop()
    if verdict or not beats_guessing(results_of(run)):
        progress.show_verdict(results_of(run))
    return run


def tabs(run: Run, key: str, views: Mapping[str, Callable[[Run], None]]) -> None:
    """Only the open tab is worked out, and its widgets redraw nothing outside it."""
    show.tabs(key, {title: partial(_view, run, view) for title, view in views.items()})


@st.fragment
def _view(run: Run, view: Callable[[Run], None]) -> None:
    """A fragment reruns outside the page, so it sees for itself to errors and to a run that was deleted."""
    if not run.folder.exists():
        st.rerun()
    with show.errors_here():
        view(run)


def ready(run: Run, task: Task) -> bool:
    """Whether the task's findings are stored. If not, it starts the job and shows how that is going."""
    if task.path(run).exists():
        return True
    job = latest_task(run.id, DIAGNOSE, task.text)
    if job is None or job.state == "done":
        job = _start(run, task)
    if job.active:
        waiting(job.id)
    elif job.state != "done":
        if job.state == "failed":
            show.error(job.message)
        else:
            st.info("This was stopped before it finished.")
        if st.button("Try again", icon=":material/refresh:"):
            _start(run, task)
            st.rerun()
    return job.state == "done"


def _start(run: Run, task: Task) -> Job:
    if job_id := add_diagnosis(run, task):
        runner.launch(job_id)
    job = latest_task(run.id, DIAGNOSE, task.text)
    assert job, "it was just added, here or in another tab"
    return job


@st.fragment(run_every=0.5)
def waiting(job_id: int) -> None:
    """Show a job's progress, and redraw the page when it ends."""
    if not (job := get_job(job_id)) or not job.active:
        st.rerun()
    progress.bar(job)
    st.caption("This is worked out once and then kept. It goes on if you leave the page.")
