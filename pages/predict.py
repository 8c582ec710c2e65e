"""Classify new rows or a scene, and take a model in or out."""

from functools import partial

import numpy as np
import streamlit as st

from zayan_core.analysis.predictions import model_nodata
from zayan_core.maps.extra import is_tiff
from zayan_core.tables.options import ReadOptions
from zayan_core.ui import pickers, progress, shell, uploads
from zayan_core.ui.models import model_of, unlabelled_of
from zayan_core.ui.predict import model
from zayan_core.ui.predict.rows import show_rows
from zayan_core.ui.predict.scene import show_scene
from zayan_core.ui.predict.upload import upload_form
from zayan_core.workspace.datasets import Source
from zayan_core.workspace.maps import scene_path, stop_mapping
from zayan_core.workspace.runs import list_runs, set_new_rows

header = shell.header("Predict")
runs = {key: run for key, run in list_runs().items() if run.has_model or (run.plan.final and run.job)}
with header:
    run = pickers.pick_run(runs) if runs else None
with st.container(horizontal=True):
    another = st.empty()
    if run and run.scored:
        model.offer_final(run)
    if run and run.has_model:
        model.offer_download(run)
    model.offer_upload(f"add-model-{len(runs)}")
if run is None:
    shell.empty("There is no model to predict with yet.", "train", "Train a model")
if not run.has_model:
    progress.follow(run)
    st.stop()
model.show_standing(run)
save = partial(set_new_rows, run)


def take(data: bytes, name: str) -> None:
    assert run, "the page has stopped without one"
    stop_mapping(run)
    save(Source.store(data, name, ReadOptions(nodata=model_nodata(model_of(run)))))


blank = unlabelled_of(run) if run.dataset else np.array([], dtype=int)
choices = ["New rows", f"The {len(blank):,} rows without a label"]
if (
    run.dataset
    and len(blank)
    and st.radio("Classify", choices, int(not run.new_rows), horizontal=True) != choices[0]
):
    show_rows(run, run.dataset.source, blank)
    st.stop()

if not (source := run.new_rows):
    upload_form(take)
    st.stop()
with another.popover("Classify another file", icon=":material/add:", key=f"another-{source.digest}"):
    upload_form(take)
if is_tiff(scene_path(source.digest)):
    show_scene(run, source)
elif uploads.read_or_ask(source, save, "rows") is not None:
    answer = st.container()
    with st.expander("How the file was read"):
        uploads.reading_form(source, save, "rows")
    with answer:
        show_rows(run, source, None)
