"""What the experiment pages share: the table, the start button, and following an experiment."""

import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st

from zayan_core.errors import ZayanError
from zayan_core.experiments.rounds import MOST_REPEATS
from zayan_core.experiments.samples import MOST_FOLDS
from zayan_core.jobs import runner
from zayan_core.jobs.experiment import add, expected
from zayan_core.jobs.start import add_training
from zayan_core.progress import duration
from zayan_core.ui import pickers, progress, shell, show
from zayan_core.workspace.datasets import Dataset, list_datasets
from zayan_core.workspace.experiments import Experiment, delete_experiment, list_experiments
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.jobs import add_experiment_job
from zayan_core.workspace.partition import partition
from zayan_core.workspace.runs import Plan
from zayan_core.workspace.versions import FLATTERS_FOLDS

View = Callable[[Experiment, Findings], None]


def page(title: str, kind: str, new: str, form: Callable[[Dataset], None], view: View) -> None:
    """A whole page: the form, which folds away once there is something to show, and the experiments."""
    dataset = begin(title)
    earlier = of_table(kind, dataset)
    latest = next((each.created for each in earlier.values()), 0)  # a new key closes the form
    with st.expander(new, not earlier, key=f"new-{kind}-{latest}", icon=":material/add:"):
        form(dataset)
    if earlier:
        follow(earlier, view)


@contextmanager
def told_here() -> Iterator[None]:
    """Show a problem in its place, and go on with the rest of the page."""
    try:
        yield
    except ZayanError as problem:
        show.error(problem)


def begin(title: str) -> Dataset:
    """Begin a page with its title and table. The page ends here unless the table can be trained on."""
    header = st.container(horizontal=True, vertical_alignment="center")
    header.title(title)
    if not (datasets := list_datasets()):
        shell.empty("There is no table yet.", "data", "Upload a table or take the sample")
    with header:
        chosen = pickers.pick_dataset(datasets, label_visibility="collapsed")
    try:
        with st.spinner("Reading the table"):
            partition(datasets[chosen])
    except ZayanError as problem:
        show.error(problem)
        shell.link("data", "Put it right on the Data page", dataset=chosen)
        st.stop()
    return datasets[chosen]


def of_table(kind: str, dataset: Dataset) -> dict[int, Experiment]:
    """The experiments on this table's file and labels, whatever its columns' roles were then."""

    def table(each: Dataset) -> tuple[object, ...]:
        return each.source.digest, each.source.edits

    return {
        key: each for key, each in list_experiments(kind).items() if table(each.dataset) == table(dataset)
    }


def fold_options(repeats: bool) -> dict[str, int]:
    with st.popover("Folds and cluster", icon=":material/view_week:"), st.container(width=340):
        return fold_fields(repeats)


def fold_fields(repeats: bool) -> dict[str, int]:
    row = st.container(horizontal=True)
    options = {
        "folds": row.number_input(
            "Folds", 2, MOST_FOLDS, 5, help="Parts that the training rows are cut into."
        )
    }
    if repeats:
        about = "Rounds with other folds and seeds. More of them narrow the intervals somewhat."
        options["repeats"] = row.number_input("Repeats", 1, MOST_REPEATS, 1, help=about)
    scheduler_field()
    return options


def scheduler_field() -> None:
    st.text_input(
        "Dask scheduler",
        os.environ.get("ZAYAN_SCHEDULER", ""),
        key="scheduler",
        persist_state="session",
        placeholder="None: use this computer",
        help="The address of a cluster that you trust, such as tcp://host:8786. Your table is sent to it.",
    )


def scheduler() -> str:
    return st.session_state.get("scheduler", os.environ.get("ZAYAN_SCHEDULER", "")).strip()


def start(label: str, kind: str, name: str, dataset: Dataset, plan: Plan, options: dict[str, Any]) -> None:
    """The button that starts an experiment, beside the time that it should take."""
    try:
        fits, seconds = expected(kind, dataset, plan, options)
    except ZayanError as problem:
        show.error(problem)
        return
    if start_button(label, fits, seconds):
        experiment, job_id = add(kind, name, dataset, plan, options, scheduler())
        if job_id:
            runner.launch(job_id)
        pickers.choose("experiment", experiment.id)
        st.rerun()


def start_button(label: str, fits: int, seconds: float) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button(label, type="primary", icon=":material/play_arrow:")
        time = f"on {scheduler()}" if scheduler() else f"roughly {duration(seconds)} on this computer's CPU"
        st.caption(show.safe(f"Up to {fits:,} fits, {time}."))
    return clicked


def follow(experiments: Mapping[int, Experiment], view: View) -> None:
    """Let the user pick one, and show its state and what it has found so far."""
    with st.container(horizontal=True, vertical_alignment="center"):
        labels = {key: f"{key}. {each.name}, {each.plan.preset}" for key, each in experiments.items()}
        experiment = experiments[pickers.pick_experiment(labels)]
        if not experiment.active:
            _actions(experiment)
    st.fragment(_body, run_every=1.5 if experiment.active else None)(experiment, view)


def _actions(experiment: Experiment) -> None:
    if not experiment.finished and st.button("Resume", icon=":material/resume:"):
        if job_id := add_experiment_job(experiment.id, scheduler()):
            runner.launch(job_id)
        st.rerun()
    with st.popover("Delete", icon=":material/delete:", key=f"delete-experiment-{experiment.id}"):
        if st.button("Delete this experiment", type="primary"):
            delete_experiment(experiment.id)
            pickers.forget("experiment")
            st.rerun()


def _body(shown: Experiment, view: View) -> None:
    """A fragment reruns outside the page, so it sees for itself to errors and to an experiment's end."""
    experiment = list_experiments(shown.kind).get(shown.id)
    if not experiment or experiment.active != shown.active:
        st.rerun()
    with st.container():  # one element whatever it holds, so that the view below keeps its place
        _state(experiment)
        show.warnings([FLATTERS_FOLDS] if experiment.dataset.source.edits else [])
    with told_here():
        if findings := experiment.findings():
            view(experiment, findings)


def _state(experiment: Experiment) -> None:
    if not (job := experiment.job) or experiment.finished:
        return
    if job.active:
        progress.bar(job, "Stop")
        st.caption("It goes on if you close this tab or the app. Each finished fit is kept.")
    elif job.state == "failed":
        show.error(job.message)
    else:
        st.info("This was stopped before it finished. Resuming repeats none of its finished fits.")


def tabs(experiment: Experiment, findings: Findings, views: Mapping[str, View]) -> None:
    """Only the open tab is worked out."""
    opened = st.tabs(list(views), key=f"{experiment.kind}-tab", on_change="rerun")
    for tab, view in zip(opened, views.values(), strict=True):
        if tab.open:
            with tab:
                view(experiment, findings)


def train_button(label: str, dataset: Dataset, plan: Plan, name: str) -> None:
    """Train a plan that an experiment tried as a run of its own, and go to watch it."""
    if st.button(label, icon=":material/model_training:"):
        run, job_id = add_training(dataset, plan, f"{dataset.name}, {name}")
        runner.launch(job_id)
        st.switch_page(shell.page("train"), query_params={"run": str(run.id)})
