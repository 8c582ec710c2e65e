"""Every run: rename, compare and delete."""

from datetime import datetime

import pandas as pd
import streamlit as st

from zayan_core.charts.curves import loss_curves
from zayan_core.ui import pickers, progress, shell, show
from zayan_core.workspace.results import load_results
from zayan_core.workspace.runs import Run, curves, delete_run, final_of, list_runs, rename_run
from zayan_core.workspace.studies import list_studies

STATES = {
    "starting": "Training",
    "running": "Training",
    "done": "Done",
    "stopped": "Stopped",
    "failed": "Failed",
}

shell.header("Runs")
if not (runs := list_runs()):
    shell.empty("No model has been trained yet.", "train", "Train a model")

results = {key: load_results(run) for key, run in runs.items() if run.scored}
test_sets = list(dict.fromkeys(each.test_set for each in reversed(results.values())))


def accuracy(run: Run) -> str | None:
    if run.plan.final:
        return "No test score" + (f"; see run {run.plan.scored_run}" if run.plan.scored_run in runs else "")
    return show.percent_range(*results[run.id].accuracy) if run.scored else None


lines = [
    {
        "Run": key,
        "Name": run.name,
        "State": (STATES[run.job.state] if run.job else "Uploaded") + ", final model" * run.plan.final,
        "Accuracy (95% interval)": accuracy(run),
        "Test set": test_sets.index(results[key].test_set) + 1 if run.scored else None,
        "Seconds to train": round(results[key].fit_seconds, 1) if run.scored else None,
        "Started": f"{datetime.fromtimestamp(run.created):%Y-%m-%d %H:%M}",
    }
    for key, run in runs.items()
]
show.table(pd.DataFrame(lines), "Runs")
st.caption(
    "Accuracies compare only on the same test set. The best of many runs is partly lucky, so expect a "
    "little less of it."
)

with st.container(horizontal=True, vertical_alignment="center"):
    run = pickers.pick_run(runs)
    with (
        st.popover("Rename", icon=":material/edit:", key=f"rename-{run.id}-{run.name}"),
        st.form(f"name-{run.id}", border=False),
    ):
        name = st.text_input("New name", run.name, max_chars=100)
        if st.form_submit_button("Save"):
            rename_run(run.id, name)
            st.rerun()
    with st.popover("Delete", icon=":material/delete:", key=f"delete-{run.id}"):
        st.markdown("Its model and results will be gone for good.")
        if any(study.design.run == run.id for study in list_studies().values()):
            st.markdown("Its labelling studies stay, with all their answers and scores.")
        if final := final_of(run):
            st.markdown(f"Its final model, run {final.id}, stays, but has no test score of its own.")
        if st.button("Delete this run", type="primary"):
            delete_run(run.id)
            pickers.forget("run")
            st.rerun()
    shell.link("predict" if run.plan.final and run.has_model else "results", "Open", run=run.id)

trained = [key for key, each in runs.items() if each.job]
chosen = st.multiselect(
    "Compare curves", trained, trained[:2], lambda key: pickers.run_label(runs[key]), max_selections=12
)
if chosen:
    show.chart(loss_curves({pickers.run_label(runs[key]): curves(key) for key in chosen}), "Loss curves")
    st.caption(progress.READING_CURVES)
