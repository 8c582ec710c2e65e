"""What the experiment pages share: the table, the start button, and following an experiment."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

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
_ABOUT_FOLDS = (
    "The training rows are cut into this many parts, and each is scored by a model that learned from the "
    "others. Two or three are quick, but give very wide intervals."
)
_OUTDATED = (
    "The table's target, roles, classes or test file have changed since this was run. Start a new one to "
    "score it as it is now."
)


def page(title: str, kind: str, new: str, form: Callable[[Dataset], None], view: View) -> None:
    """A whole page: the form, and the experiments on the chosen table."""
    dataset = pick_table(shell.header(title))
    earlier = of_table(kind, dataset)
    with folded(new, earlier.values()):
        form(dataset)
    if earlier:
        follow(earlier, view, dataset)


@contextmanager
def folded(label: str, earlier: Iterable[Experiment]) -> Iterator[None]:
    """A form's frame. It is open until there is something to show, and each new experiment closes it."""
    latest = max((each.created for each in earlier), default=0)
    with st.expander(label, not latest, key=f"{label}-{latest}", icon=":material/add:"), show.errors_here():
        yield


def pick_table(header: DeltaGenerator) -> Dataset:
    """The page ends here unless the table can be trained on."""
    if not (datasets := list_datasets()):
        shell.empty("There is no table yet.", "data", "Upload a table or take the sample")
    with header:
        chosen = pickers.pick_dataset(datasets)
    if not training_shape(chosen, datasets[chosen]):
        st.stop()
    return datasets[chosen]


def training_shape(dataset_id: int, dataset: Dataset) -> tuple[int, int] | None:
    """The training rows and features; or None, after showing why the table cannot be trained on."""
    with show.errors_here(), st.spinner("Reading the table"):
        return partition(dataset).train.shape
    shell.link("data", "Put it right on the Data page", dataset=dataset_id)
    return None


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
    options = {"folds": row.number_input("Folds", 2, MOST_FOLDS, 5, help=_ABOUT_FOLDS)}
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
    with show.errors_here():
        if start_button(label, *expected(kind, dataset, plan, options)):
            pickers.choose("experiment", launch(kind, name, dataset, plan, options).id)
            st.rerun()


def launch(kind: str, name: str, dataset: Dataset, plan: Plan, options: dict[str, Any]) -> Experiment:
    experiment, job_id = add(kind, name, dataset, plan, options, scheduler())
    if job_id:
        runner.launch(job_id)
    return experiment


def resume(experiment: Experiment) -> None:
    if job_id := add_experiment_job(experiment.id, scheduler()):
        runner.launch(job_id)


def start_button(label: str, fits: int, seconds: float) -> bool:
    with st.container(horizontal=True, vertical_alignment="center"):
        clicked = st.button(label, type="primary", icon=":material/play_arrow:")
        time = f"on {scheduler()}" if scheduler() else f"roughly {duration(seconds)} on this computer's CPU"
        st.caption(show.safe(f"Up to {fits:,} fits, {time}."))
    return clicked


def follow(experiments: Mapping[int, Experiment], view: View, dataset: Dataset | None) -> None:
    """Let the user pick one, and show its state and what it has found so far."""
    with st.container(horizontal=True, vertical_alignment="center"):
        experiment = pickers.pick_experiment(experiments)
        if not experiment.active:
            _actions(experiment)
    show.warnings([_OUTDATED] if dataset and not dataset.reads_like(experiment.dataset) else [])
    st.fragment(_body, run_every=1.5 if experiment.active else None)(experiment, view)


def _actions(experiment: Experiment) -> None:
    if not experiment.finished and st.button("Resume", icon=":material/resume:"):
        resume(experiment)
        st.rerun()
    with st.popover("Delete", icon=":material/delete:", key=f"delete-experiment-{experiment.id}"):
        st.markdown("Its tables and charts will be gone. Runs that were trained from it are kept.")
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
    with show.errors_here():
        if findings := experiment.findings():
            view(experiment, findings)


def _state(experiment: Experiment) -> None:
    if not (job := experiment.job) or experiment.finished:
        return
    if job.active:
        progress.bar(job)
        st.caption("It goes on if you close this tab or the app. Each finished fit is kept.")
    elif job.state == "failed":
        show.error(job.message)
    else:
        st.info("This was stopped before it finished. Resuming repeats none of its finished fits.")


def train_button(label: str, dataset: Dataset, plan: Plan, name: str) -> None:
    """Train a plan that an experiment tried as a run of its own, and go to watch it."""
    if st.button(label, icon=":material/model_training:"):
        run, job_id = add_training(dataset, plan, f"{dataset.name}, {name}")
        runner.launch(job_id)
        st.switch_page(shell.page("train"), query_params={"run": str(run.id)})
