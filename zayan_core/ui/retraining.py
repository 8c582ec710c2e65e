"""Training a run's plan again on a changed table. The new model is an ordinary run, so it is found again
after a refresh, and can predict."""

import pandas as pd
import streamlit as st

from zayan_core.jobs import runner
from zayan_core.jobs.start import add_training
from zayan_core.ui import progress
from zayan_core.ui.diagnostics import waiting
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.runs import Run, list_runs


def found(run: Run, dataset: Dataset) -> Run | None:
    same = (each for each in list_runs().values() if (each.dataset, each.plan) == (dataset, run.plan))
    return next(same, None)


def offer(run: Run, dataset: Dataset, label: str, name: str | None = None) -> None:
    """The button that starts it, or its progress."""
    if (earlier := found(run, dataset)) and earlier.job and earlier.active:
        waiting(earlier.job.id)
        return
    if earlier:
        progress.show_ending(earlier)
    if st.button(label, type="primary", icon=":material/play_arrow:"):
        runner.launch(add_training(dataset, run.plan, name)[1])
        st.rerun()


def outcome(change: pd.Series) -> str:
    """From `accuracy_change`."""
    if change["change_high"] < 0:
        return "a real loss"
    return "a real gain" if change["change_low"] > 0 else "within noise"
