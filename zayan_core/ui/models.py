"""Models and their predictions, kept in memory between reruns. Torch is imported on first use."""

from typing import TYPE_CHECKING

import numpy as np
import streamlit as st

from zayan_core.analysis.predictions import Predictions, predict_table
from zayan_core.jobs.run_model import open_model
from zayan_core.workspace.datasets import Source
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.runs import Run

if TYPE_CHECKING:
    from zayan_core.classifier import ZayanClassifier


def model_of(run: Run) -> "ZayanClassifier":
    return _load(str(run.model_path))


def predictions_of(run: Run, source: Source, rows: np.ndarray | None) -> Predictions:
    return _predict(
        str(run.model_path), repr(source), None if rows is None else rows.tobytes(), run, source, rows
    )


def unlabelled_of(run: Run) -> np.ndarray:
    """The positions of the rows without a label in the run's training file."""
    assert run.dataset, "only runs with a dataset have rows"
    schema = load_rows(run).train.schema if run.scored else run.dataset.schema()
    return np.flatnonzero(schema.labels(run.dataset.source.load()).isna())


@st.cache_resource(max_entries=4, show_spinner="Loading the model")
def _load(path: str) -> "ZayanClassifier":
    from zayan_core.classifier import load_model

    return load_model(path)


@st.cache_resource(max_entries=2, show_spinner="Predicting")
def _predict(
    path: str, file: str, positions: bytes | None, _run: Run, _source: Source, _rows: np.ndarray | None
) -> Predictions:
    return predict_table(open_model(_run), _source.load(), _rows)
