"""A run as it trains, and as it ended."""

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from zayan_core.analysis.verdict import beats_guessing, verdict
from zayan_core.charts.curves import loss_curves
from zayan_core.progress import duration
from zayan_core.ui import shell, show
from zayan_core.workspace.jobs import Job, ask_to_stop
from zayan_core.workspace.results import Results, load_results
from zayan_core.workspace.runs import Run, curves, final_note, list_runs, scored_run_of

READING_CURVES = (
    "Stage 1 learns an embedding, a list of numbers, for each feature; stage 2 learns the classes. Losses "
    "should mostly fall. The validation curves come from training rows that are set aside, and end where "
    "those rows rejoin training."
)


def follow(run: Run) -> None:
    if run.active:
        _live(run.id)
        return
    if run.scored:
        show_verdict(load_results(run))
        with st.container(horizontal=True):
            shell.link("results", "See the results", run=run.id)
            shell.link("predict", "Predict new rows", run=run.id)
    elif run.has_model and run.plan.final:
        with show_final(run):
            shell.link("predict", "Predict with it", run=run.id)
    else:
        show_ending(run)
    if len(history := curves(run.id)):
        _curves(run)
        show.download(history, "Curves")


@st.fragment(run_every=0.5)
def _live(run_id: int) -> None:
    run = list_runs().get(run_id)
    if not run or not run.job or not run.active:
        st.rerun()
    bar(run.job, "Stop training")
    _curves(run)
    st.caption("Training goes on if you close this tab or the app.")


def bar(job: Job, stop: str = "Stop") -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        st.progress(job.done, _status(job))
        st.button(
            stop,
            key=f"stop-{job.id}",
            icon=":material/stop:",
            on_click=ask_to_stop,
            args=[job.id],
            disabled=bool(job.stopping),
        )


def _curves(run: Run) -> None:
    show.chart(loss_curves({run.name: curves(run.id)}), "Loss curves", key=f"curves-{run.id}")
    st.caption(READING_CURVES)


def _status(job: Job) -> str:
    if job.stopping:
        return "Stopping"
    return (
        job.message if job.seconds_left is None else f"{job.message}: about {duration(job.seconds_left)} left"
    )


def show_verdict(results: Results) -> None:
    (st.success if beats_guessing(results) else st.error)(show.safe(verdict(results)))
    show.warnings(results.giveaways + results.warnings)


def show_final(run: Run) -> DeltaGenerator:
    """Say that it has no score, and link to the run that has. More links may join the row that it gives."""
    st.info(show.safe(final_note(run)), icon=":material/flag:")
    with (links := st.container(horizontal=True)):
        if scored := scored_run_of(run):
            shell.link("results", f"See the results of run {scored.id}", run=scored.id)
    return links


def show_ending(run: Run) -> None:
    """Why a run that is over has no scores."""
    if run.job and run.job.state == "failed":
        show.error(run.job.message)
    elif run.job:
        st.info("This run was stopped, so it has no model.")
    else:
        st.info("This model was uploaded, so it has no curves or test scores here.")
