"""Classify new rows, and take a model in or out."""

import re
from functools import partial
from pathlib import PurePath

import numpy as np
import pandas as pd
import streamlit as st

from zayan_core.analysis.predictions import model_nodata
from zayan_core.analysis.verdict import beats_guessing, verdict
from zayan_core.charts.data import class_bars
from zayan_core.charts.style import colours
from zayan_core.jobs.start import add_model
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.write import SUFFIXES, default_suffix, write_table
from zayan_core.ui import pickers, shell, show, uploads
from zayan_core.ui.models import model_of, predictions_of
from zayan_core.workspace.datasets import Source
from zayan_core.workspace.results import load_results
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.runs import list_runs, set_new_rows

st.title("Predict")
runs = {key: run for key, run in list_runs().items() if run.has_model}
bar = st.container(horizontal=True, vertical_alignment="bottom")
with bar:
    run = pickers.pick_run(runs) if runs else None
    if run:
        name = re.sub(r"\W+", "-", run.name).strip("-")[:80] or "model"
        st.download_button(
            "Download model",
            run.model_path.read_bytes,
            f"{name}.safetensors",
            on_click="ignore",
            icon=":material/download:",
        )
    with st.popover("Upload a model", icon=":material/upload:", key=f"add-model-{len(runs)}"):
        uploads.on_upload(
            "Model file",
            "model",
            lambda data, name: pickers.choose("run", add_model(data, PurePath(name).stem).id),
            help="A .safetensors file saved by ZAYAN Lab.",
        )
if run is None:
    shell.empty("There is no model to predict with yet.", "train", "Train a model")
if run.scored and not beats_guessing(results := load_results(run)):
    show.error(verdict(results))

save, model = partial(set_new_rows, run), partial(model_of, run)
rows: np.ndarray | None
blank = np.array([], dtype=int)
if run.dataset:
    trained = load_rows(run).train
    blank = np.flatnonzero(trained.schema.labels(trained.source.load()).isna())
choices = ["New rows", f"The {len(blank):,} rows without a label"]
if (
    run.dataset
    and len(blank)
    and st.radio("Classify", choices, int(not run.new_rows), horizontal=True) != choices[0]
):
    source, rows = run.dataset.source, blank
else:
    uploads.on_upload(
        "Upload rows to classify",
        "rows",
        lambda data, name: save(Source.store(data, name, ReadOptions(nodata=model_nodata(model())))),
        help=f"{uploads.FORMATS} It needs the model's feature columns, in any order.",
    )
    if not run.new_rows:
        st.stop()
    source, rows = run.new_rows, None
if (table := uploads.read_or_ask(source, save, "rows")) is None:
    st.stop()
answer = st.container()
if rows is None:
    with st.expander("How the file was read"):
        uploads.reading_form(source, save, "rows")

with answer:
    predictions = predictions_of(run, source, rows)
    added = predictions.columns
    show.warnings([*predictions.warnings, *table.doubts])
    left, right = st.columns([2, 3], gap="large", vertical_alignment="center")
    with left:
        st.metric("Rows classified", f"{added['prediction'].count():,}")
        st.caption(
            show.safe(
                f"You get the rows of {table.name} back as they came, followed by the prediction, its "
                "confidence and each class's probability."
            )
        )
        with st.container(horizontal=True, vertical_alignment="bottom"):
            suffix = st.selectbox("Format", SUFFIXES, SUFFIXES.index(default_suffix(table)), width=120)
            st.download_button(
                "Download predictions",
                partial(write_table, table, added, suffix),
                f"{PurePath(table.name).stem}-predictions{suffix}",
                on_click="ignore",
                type="primary",
                icon=":material/download:",
            )
    with right.container(height=380 if len(predictions.classes) > 10 else "content", border=False):
        counts = added["prediction"].value_counts().reindex(predictions.classes, fill_value=0)
        show.chart(class_bars(counts, colours(predictions.classes)), "Rows predicted in each class")
    head = added.head(100)
    own = table.frame.iloc[head.index, :50].drop(columns=head.columns, errors="ignore")
    confidence = st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, step=0.001)
    st.caption(f"The first {len(head):,} rows:")
    st.dataframe(
        pd.concat([head.iloc[:, :2], own], axis="columns"),
        hide_index=True,
        placeholder="",
        column_config={"confidence": confidence},
    )
