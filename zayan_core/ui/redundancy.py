"""The Redundancy page, a function for each tab."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from zayan_core.analysis import geometry, redundancy
from zayan_core.charts import redundancy as charts
from zayan_core.charts.embeddings import spectra
from zayan_core.jobs import runner
from zayan_core.jobs.start import add_training, with_features
from zayan_core.tables.phrases import count
from zayan_core.ui import progress, shell, show
from zayan_core.ui.diagnostics import finding, held_of, note, remembered, rows_of, waiting
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.findings import Task
from zayan_core.workspace.runs import Run, list_runs

TASK = Task.of("redundancy")
_MATRICES = {
    "spearman": "Raw features (Spearman)",
    "before": "Embeddings before pretraining",
    "after": "Embeddings after pretraining",
}
_THRESHOLDS = np.arange(50, 101) / 100
_CAVEAT = (
    "Pretraining pushes the embeddings apart whatever the data, so a clean matrix of embeddings does not "
    "mean that the features differ; the raw correlations tell that."
)


def smaller_set(run: Run) -> None:
    threshold = st.slider(
        "Group features whose correlation (absolute Spearman) is at least",
        0.5,
        1.0,
        0.9,
        0.01,
        key="threshold",
        bind="query-params",
    )
    groups, dataset, figure = _proposal(run, round(threshold, 2))
    kept, constant = groups["kept"].nunique(), int(groups["kept"].isna().sum())
    smaller = next(
        (each for each in list_runs().values() if (each.dataset, each.plan) == (dataset, run.plan)), None
    )
    smaller = smaller if kept < len(groups) else None
    change = _change(run, smaller).iloc[0] if smaller and smaller.scored else None
    about = "Retrained on the features kept, minus the full model, on the same test rows."
    show.numbers(
        show.Number("Features kept", f"{kept:,} of {len(groups):,}", "one from each group"),
        show.Number(
            "Left out",
            f"{len(groups) - kept:,}",
            f"{len(groups) - kept - constant:,} near copies, {constant:,} constant",
        ),
        show.Number(
            "Change in accuracy",
            None,
            "retrain to find out" if kept < len(groups) else "nothing to leave out",
            about,
        )
        if change is None
        else show.estimate("Change in accuracy", change, "change", about, "points"),
    )
    if smaller and change is not None:
        st.markdown(_verdict(change, kept))
        shell.link("results", "See the smaller model's results", run=smaller.id)
    elif smaller and smaller.job and smaller.active:
        waiting(smaller.job.id)
    elif 0 < kept < len(groups):
        if smaller:
            progress.show_ending(smaller)
        if st.button(f"Retrain on {count(kept, 'feature')}", type="primary", icon=":material/play_arrow:"):
            runner.launch(add_training(dataset, run.plan, f"{run.name}, {count(kept, 'feature')}")[1])
            st.rerun()
    show.chart(figure, "Features kept at each threshold")
    st.caption(
        f"The lower the threshold, the fewer features are left. Every two in a group are at least that correlated. {note(run, TASK)}"
    )
    _groups(groups)


def _groups(groups: pd.DataFrame) -> None:
    if not (details := st.expander("Which features are kept", key="groups", on_change="rerun")).open:
        return
    others = groups[groups["feature"] != groups["kept"]].groupby(groups["kept"].fillna("(none: constant)"))
    shown = pd.DataFrame(
        {
            "Stands in for": others["feature"].agg(", ".join),
            "Left out": others.size(),
            "Weakest correlation": others["correlation"]
            .agg(lambda values: values.abs().min())
            .astype(float)
            .round(2),
        }
    )
    shown = shown.reindex(shown.index.union(groups["kept"].dropna().unique(), sort=False))
    with details:
        show.table(
            shown.sort_values("Left out", ascending=False).rename_axis("Kept").reset_index(),
            "Feature groups",
            full=groups,
        )


@remembered()
def _proposal(run: Run, threshold: float) -> tuple[pd.DataFrame, Dataset, Any]:
    groups = redundancy.feature_groups(
        _matrix(run, "spearman"), threshold, finding(run, TASK, "gaps")["gaps"]
    )
    return (
        groups,
        with_features(run, set(groups["kept"].dropna())),
        charts.reduction_chart(_curve(run), threshold),
    )


@remembered(8)
def _curve(run: Run) -> pd.DataFrame:
    return redundancy.reduction_curve(_matrix(run, "spearman"), _THRESHOLDS)


@remembered()
def _change(run: Run, smaller: Run) -> pd.DataFrame:
    """With fewer features, more test rows can be copies of training rows, and are left unscored."""
    _, ours, theirs = np.intersect1d(
        rows_of(run).test.positions, rows_of(smaller).test.positions, return_indices=True
    )
    return redundancy.accuracy_change(held_of(run).take(ours), held_of(smaller).take(theirs))


def _verdict(change: pd.Series, kept: int) -> str:
    outcome = (
        "a real loss"
        if change["change_high"] < 0
        else "a real gain"
        if change["change_low"] > 0
        else "within noise"
    )
    return (
        f"With {count(kept, 'feature')} the model is right on {change['after']:.1%} of {change['rows']:,.0f} test "
        f"rows, against {change['before']:.1%} with all: **{outcome}** for these two fits. Another seed would "
        "differ a little, and the best of many thresholds is partly lucky."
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
    summary, (features, size) = _summary(run), finding(run, TASK, "after").shape
    if features < 2:
        st.info("With one feature there is nothing to compare.")
        return
    about = "The mean absolute similarity between two different features. Opposite signs cancel in the signed mean."
    floor = f"The least root-mean-square cosine that {features:,} embeddings of {size} numbers can have."
    show.numbers(
        *(
            show.Number(
                label,
                f"{summary.at[name, 'mean_absolute']:.3f}",
                f"signed mean {summary.at[name, 'mean']:z.3f}",
                about,
            )
            for name, label in zip(
                _MATRICES, ("Raw correlation", "Before pretraining", "After pretraining"), strict=True
            )
        ),
        show.Number(
            "Floor (RMS)",
            f"{summary.at['after', 'floor']:.3f}",
            f"{summary.at['after', 'rms']:.3f} was reached",
            floor,
        ),
    )
    with st.container(horizontal=True, vertical_alignment="bottom", gap="medium"):
        order = st.segmented_control(
            "Order", ["Clustered", "As in the file"], default="Clustered", required=True, key="order"
        )
        stage = st.segmented_control(
            "Embeddings",
            ["before", "after"],
            default="after",
            format_func=lambda key: f"{key.capitalize()} pretraining",
            required=True,
            key="stage",
        )
        span = (
            st.slider("Features shown", 1, features, (1, features), key=f"span-{run.id}")
            if features > 30
            else (1, features)
        )
    show.chart(_heatmaps(run, order == "Clustered", stage, span), "Similarity of the features")
    blocks = " Each cell is the mean absolute value of a block of features; show fewer to see single ones."
    st.caption(
        f"Strong blocks at the left are features that repeat each other. {_CAVEAT}"
        + blocks * (span[1] - span[0] >= charts.MOST_CELLS)
    )
    with st.container(horizontal=True):
        show.download(_matrix(run, "spearman"), "Correlations")
        show.download(_matrix(run, stage), "Gram matrix")
        show.download(summary.rename(_MATRICES), "Summary")


@remembered(8)
def _heatmaps(run: Run, clustered: bool, stage: str, span: tuple[int, int]) -> Any:
    raw = _matrix(run, "spearman")
    names = (redundancy.clustered_order(raw) if clustered else raw.index)[span[0] - 1 : span[1]]
    return charts.similarity_maps(
        {_MATRICES[name]: _matrix(run, name).loc[names, names] for name in ("spearman", stage)}
    )


def pairs(run: Run) -> None:
    by = st.segmented_control(
        "Most alike in",
        ["spearman", "after"],
        default="spearman",
        format_func=_MATRICES.__getitem__,
        required=True,
        key="pairs",
    )
    found = redundancy.similar_pairs({name: _matrix(run, name) for name in _MATRICES}, by)
    labels = {"first": "Feature", "second": "Other feature"} | _MATRICES
    digits = {label: st.column_config.NumberColumn(format="%.3f") for label in _MATRICES.values()}
    st.caption(f"Near 1 or −1, one feature of the pair tells nearly all of the other. {note(run, TASK)}")
    show.table(found.rename(columns=labels), "Similar pairs", column_config=digits)


def spectrum(run: Run) -> None:
    tables = {
        _MATRICES[name]: geometry.spectrum(finding(run, TASK, name), centre=False)
        for name in ("after", "before")
    }
    features, size = finding(run, TASK, "after").shape
    about = "The effective dimension, (Σλ)²/Σλ² of the Gram matrix's eigenvalues."
    show.numbers(
        *(
            show.Number(
                f"Directions used {name.split(maxsplit=1)[1]}",
                f"{geometry.effective_dimension(table):.1f}",
                f"of {min(features, size):,} possible",
                about,
            )
            for name, table in reversed(tables.items())
        )
    )
    show.chart(spectra(tables, "eigenvalue", "Eigenvalue of the Gram matrix"), "Spectrum of the Gram matrix")
    st.caption(f"A flat spectrum means that the embeddings point in different directions. {_CAVEAT}")
    show.download(pd.concat(tables, names=["embeddings", None]).droplevel(1), "Eigenvalues")
