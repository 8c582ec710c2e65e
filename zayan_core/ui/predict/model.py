"""Taking a model in or out, and refitting it on all labelled rows."""

import re
from functools import partial
from pathlib import PurePath

import streamlit as st

from zayan_core.analysis.verdict import beats_guessing, verdict
from zayan_core.jobs import runner
from zayan_core.jobs.run_model import has_rows, model_file
from zayan_core.jobs.start import add_final, add_model
from zayan_core.ui import pickers, progress, show, uploads
from zayan_core.ui.diagnostics import results_of
from zayan_core.workspace.runs import Run, final_of, scored_run_of


def file_stem(name: str) -> str:
    return re.sub(r"\W+", "-", name).strip("-")[:80] or "model"


def offer_download(run: Run) -> None:
    with st.popover("Download model", icon=":material/download:"):
        rows = has_rows(run) and st.checkbox("Include training rows", key=f"with-rows-{run.id}")
        if has_rows(run):
            st.container(width=400).caption(
                "With them, the model can flag rows and pixels unlike its training rows on any computer. "
                "But whoever gets the file can read the features of up to 10,000 of your samples."
            )
        show.download_button(
            "Download with training rows" if rows else "Download without training rows",
            partial(model_file, run, training_rows=rows),
            f"{file_stem(run.name)}{'-with-rows' * rows}.safetensors",
            type="primary",
        )


def offer_upload(key: str) -> None:
    with st.popover("Upload a model", icon=":material/upload:", key=key):
        uploads.on_upload(
            "Model file",
            "model",
            lambda data, name: pickers.choose("run", add_model(data, PurePath(name).stem).id),
            help="A .safetensors file saved by ZAYAN Lab.",
        )


def offer_final(run: Run) -> None:
    final, results = final_of(run), results_of(run)
    with st.popover("Final model", icon=":material/flag:", key=f"final-{run.id}"):
        st.container(width=400).markdown(
            f"This model learned from {results.train_rows:,} rows, and {results.test_rows:,} were kept to "
            "test it. A final model learns from them all, which usually gives a slightly better map. "
            "Nothing is left to test it on, so quote this run's score for it."
        )
        if st.button(f"Use run {final.id}" if final else "Refit on all labelled rows", type="primary"):
            if not final:
                final, job_id = add_final(run)
                runner.launch(job_id)
            pickers.choose("run", final.id)
            st.rerun()


def show_standing(run: Run) -> None:
    """A useless model says so before any of its predictions, and so does its final model."""
    if run.plan.final:
        progress.show_final(run)
    scored = run if run.scored else scored_run_of(run)
    if scored and not beats_guessing(results := results_of(scored)):
        show.error(f"Run {scored.id}: " * run.plan.final + verdict(results))
