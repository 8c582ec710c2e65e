"""The Redundancy page's detail, a function for each tab."""

from typing import Any

import pandas as pd
import streamlit as st

from zayan_core.analysis import geometry, redundancy
from zayan_core.charts import redundancy as charts
from zayan_core.charts.embeddings import spectra
from zayan_core.ui import show
from zayan_core.ui.diagnostics import finding, note, remembered
from zayan_core.workspace.findings import Task
from zayan_core.workspace.runs import Run

TASK = Task.of("redundancy")
_MATRICES = {
    "spearman": "Raw features (Spearman)",
    "before": "Embeddings before pretraining",
    "after": "Embeddings after pretraining",
}
_STAGES = {"after": "After pretraining", "before": "Before pretraining"}
_NAMES_THAT_FIT = 30
_CAVEAT = (
    "Pretraining pushes the embeddings apart whatever the data, so a clean matrix of embeddings does not "
    "mean that the features differ; the raw correlations tell that."
)


@remembered(6)
def _matrix(run: Run, name: str) -> pd.DataFrame:
    stored = finding(run, TASK, name)
    return stored if name == "spearman" else redundancy.gram(stored)


@remembered()
def _summary(run: Run) -> pd.DataFrame:
    size = finding(run, TASK, "after").shape[1]
    parts = {
        name: redundancy.off_diagonal(_matrix(run, name), None if name == "spearman" else size)
        for name in _MATRICES
    }
    return pd.concat(parts).droplevel(1)


def heatmaps(run: Run) -> None:
    if (features := len(finding(run, TASK, "after"))) < 2:
        st.info("With one feature there is nothing to compare.")
        return
    _off_diagonal(run)
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        order = show.choice("Order", {"clustered": "Clustered", "file": "As in the file"}, key="order")
        stage = show.choice("Embeddings", _STAGES, key="stage")
        span = (1, features)
        if features > _NAMES_THAT_FIT:
            span = st.slider("Features shown", 1, features, span, key=f"span-{run.id}")
    show.chart(_heatmaps(run, order == "clustered", stage, span), "Similarity of the features")
    blocks = " Each cell is the mean absolute value of a block of features; show fewer to see single ones."
    st.caption(
        f"Strong blocks at the left are features that repeat each other. {_CAVEAT}"
        + blocks * (span[1] - span[0] >= charts.MOST_CELLS)
    )
    with st.container(horizontal=True):
        show.download(_matrix(run, "spearman"), "Correlations")
        show.download(_matrix(run, stage), "Gram matrix")
        show.download(_summary(run).rename(_MATRICES), "Summary")


def _off_diagonal(run: Run) -> None:
    summary, (features, size) = _summary(run), finding(run, TASK, "after").shape
    about = "The mean absolute similarity of two different features. Signs cancel in the signed mean."
    means = (
        show.Number(label, f"{line['mean_absolute']:.3f}", f"signed mean {line['mean']:z.3f}", about)
        for label, (_, line) in zip(
            ("Raw correlation", _STAGES["before"], _STAGES["after"]), summary.iterrows(), strict=True
        )
    )
    floor, reached = summary.loc["after", ["floor", "rms"]]
    least = f"The least root-mean-square cosine that {features:,} embeddings of {size} numbers can have."
    show.numbers(
        *means, show.Number("Floor (RMS)", f"{floor:.3f}", f"pretraining reached {reached:.3f}", least)
    )


@remembered(8)
def _heatmaps(run: Run, clustered: bool, stage: str, span: tuple[int, int]) -> Any:
    raw = _matrix(run, "spearman")
    names = (redundancy.clustered_order(raw) if clustered else raw.index)[span[0] - 1 : span[1]]
    return charts.similarity_maps(
        {_MATRICES[name]: _matrix(run, name).loc[names, names] for name in ("spearman", stage)}
    )


def pairs(run: Run) -> None:
    by = show.choice("Most alike in", {name: _MATRICES[name] for name in ("spearman", "after")}, key="pairs")
    found = redundancy.similar_pairs({name: _matrix(run, name) for name in _MATRICES}, by)
    labels = {"first": "Feature", "second": "Other feature"} | _MATRICES
    digits = {label: st.column_config.NumberColumn(format="%.3f") for label in _MATRICES.values()}
    st.caption(f"Near 1 or −1, one feature of the pair tells nearly all of the other. {note(run, TASK)}")
    show.table(found.rename(columns=labels), "Similar pairs", column_config=digits)


def spectrum(run: Run) -> None:
    tables = {
        label: geometry.spectrum(finding(run, TASK, name), centre=False) for name, label in _STAGES.items()
    }
    possible = f"of {min(finding(run, TASK, 'after').shape):,} possible"
    about = "The effective dimension, (Σλ)²/Σλ² of the Gram matrix's eigenvalues."
    used = {
        f"Directions used {label.lower()}": geometry.effective_dimension(each)
        for label, each in tables.items()
    }
    show.numbers(
        *(show.Number(label, f"{size:.1f}", possible, about) for label, size in reversed(used.items()))
    )
    show.chart(spectra(tables, "eigenvalue", "Eigenvalue of the Gram matrix"), "Spectrum of the Gram matrix")
    st.caption(f"A flat spectrum means that the embeddings point in different directions. {_CAVEAT}")
    show.download(pd.concat(tables, names=["embeddings", None]).droplevel(1), "Eigenvalues")
