"""Start a run, and watch it train."""

import streamlit as st

from zayan_core.errors import ZayanError
from zayan_core.jobs.runner import launch
from zayan_core.jobs.start import add_training
from zayan_core.tables.giveaways import giveaways
from zayan_core.ui import pickers, progress, shell, show
from zayan_core.ui.inspection import summary
from zayan_core.ui.settings import plan_form
from zayan_core.workspace.datasets import list_datasets
from zayan_core.workspace.partition import partition
from zayan_core.workspace.runs import list_runs

st.title("Train")
datasets = list_datasets()
runs = {key: run for key, run in list_runs().items() if run.job}
if not datasets and not runs:
    shell.empty("There is no table to train on yet.", "data", "Upload a table or take the sample")

if datasets:
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar:
        dataset_id = pickers.pick_dataset(datasets)
    try:
        with st.spinner("Reading the table"):
            shape = partition(datasets[dataset_id]).train.shape
    except ZayanError as problem:
        show.error(problem)
        shell.link("data", "Put it right on the Data page", dataset=dataset_id)
    else:
        plan = plan_form(shape, bar)
        show.warnings(summary(giveaways, datasets[dataset_id])["sentence"].head(3))
        if bar.button("Start training", type="primary", icon=":material/play_arrow:"):
            run, job_id = add_training(datasets[dataset_id], plan)
            launch(job_id)
            pickers.choose("run", run.id)
            st.rerun()

if runs:
    with st.container(border=True):
        progress.follow(pickers.pick_run(runs, label_visibility="collapsed"))
