"""The Results page's Report tab."""

from functools import partial

import streamlit as st

from zayan_core.report.methods import methods
from zayan_core.report.page import render
from zayan_core.report.sections import IMPORTANCE
from zayan_core.ui import show
from zayan_core.ui.diagnostics import ready, results_of, rows_of
from zayan_core.workspace.runs import Run


def report(run: Run) -> None:
    st.markdown(
        "One file to send or print, which opens in any browser without a network: the data and its hash, "
        "the accuracy, importance, curves and settings, and this run's labelling studies and experiments."
    )
    if ready(run, IMPORTANCE):
        file = f"report-run-{run.id}.html"
        show.download_button("Download the report", partial(render, run), file, type="primary")
    st.subheader("Methods")
    st.code(methods(run, rows_of(run), results_of(run)), None, wrap_lines=True)
    st.caption("Written from this run's own settings, for you to copy into a paper.")
