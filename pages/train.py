"""Start a run, and watch it train."""

from collections.abc import Callable

import streamlit as st

from zayan_core.jobs.runner import launch
from zayan_core.jobs.start import add_training
from zayan_core.tables.giveaways import giveaways
from zayan_core.tables.phrases import count
from zayan_core.ui import cv, experiments, pickers, progress, shell, show
from zayan_core.ui.inspection import summary
from zayan_core.ui.settings import plan_form
from zayan_core.workspace.datasets import list_datasets
from zayan_core.workspace.experiments import list_experiments
from zayan_core.workspace.runs import list_runs

header = shell.header("Train")
datasets = list_datasets()
runs = {key: run for key, run in list_runs().items() if run.job}
if not datasets and not runs:
    shell.empty("There is no table to train on yet.", "data", "Upload a table or take the sample")

validations = list_experiments("cv")
latest = next((each.created for each in validations.values()), 0)
dataset = None
if datasets:
    with header:
        dataset = datasets[dataset_id := pickers.pick_dataset(datasets)]
    if shape := experiments.training_shape(dataset_id, dataset):
        plan = plan_form(shape, bar := st.container(horizontal=True, vertical_alignment="bottom"))
        show.warnings(summary(giveaways, dataset)["sentence"].head(3))
        if bar.button("Start training", type="primary", icon=":material/play_arrow:"):
            run, job_id = add_training(dataset, plan)
            launch(job_id)
            pickers.choose("run", run.id)
            st.rerun()
        with bar:
            cv.form(dataset, plan, f"cv-{latest}")
        validations = experiments.of_table("cv", dataset)
        if not runs and not validations:
            st.info(
                f"Click **Start training**; the settings that are chosen suit most tables. The model learns "
                f"from {count(shape[0], 'row')}, and is then scored on test rows that it never saw."
            )

views: dict[str, Callable[[], None]] = {}
if runs:
    views["Runs"] = lambda: progress.follow(pickers.pick_run(runs))
if validations:
    views["Cross-validation"] = lambda: experiments.follow(validations, cv.view, dataset)
if len(views) == 2:
    trained = next(iter(runs.values())).created
    newest = "Runs" if trained > latest else "Cross-validation"  # its key changes with it, so that it opens
    show.tabs(f"train-{max(trained, latest)}", views, default=newest)
elif views:
    with st.container(border=True):
        views.popitem()[1]()
