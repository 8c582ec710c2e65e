"""The Redundancy page's answer: a smaller set of features, and what retraining on it costs."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from zayan_core.analysis import redundancy
from zayan_core.charts import redundancy as charts
from zayan_core.jobs.start import with_features
from zayan_core.tables.phrases import count
from zayan_core.ui import retraining, shell, show
from zayan_core.ui.diagnostics import finding, held_of, note, remembered, rows_of
from zayan_core.ui.redundancy import TASK
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.runs import Run

_THRESHOLDS = np.arange(50, 101) / 100
_CHANGE = "Retrained on the features kept, minus the full model, on the same test rows."


def smaller_set(run: Run) -> None:
    label = "Group features whose rank correlation, positive or negative, is at least"
    threshold = st.slider(label, 0.5, 1.0, 0.9, 0.01, key="threshold", bind="query-params")
    groups, dataset, figure = _proposal(run, round(threshold, 2))
    smaller = retraining.found(run, dataset) if (groups["kept"] != groups["feature"]).any() else None
    change = _change(run, smaller).iloc[0] if smaller and smaller.scored else None
    _counts(groups, change)
    with st.container():
        if smaller and change is not None:
            st.markdown(_verdict(change))
            shell.link("results", "See the smaller model's results", run=smaller.id)
        elif 0 < (kept := groups["kept"].nunique()) < len(groups):
            features = count(kept, "feature")
            retraining.offer(run, dataset, f"Retrain on {features}", f"{run.name}, {features}")
    show.chart(figure, "Features kept at each threshold")
    st.caption(
        f"Every two features in a group are at least that correlated, and one is kept. {note(run, TASK)}"
    )
    if (details := st.expander("Which features are kept", key="groups", on_change="rerun")).open:
        details.dataframe(_by_group(groups), hide_index=True, placeholder="", alt="Feature groups")
    show.download(groups, "Feature groups")


def _counts(groups: pd.DataFrame, change: pd.Series | None) -> None:
    kept, constant = groups["kept"].nunique(), int(groups["kept"].isna().sum())
    left = len(groups) - kept
    unknown = show.Number(
        "Change in accuracy", None, "retrain to find out" if left else "nothing left out", _CHANGE
    )
    show.numbers(
        show.Number("Features kept", f"{kept:,} of {len(groups):,}", "one from each group"),
        show.Number("Left out", f"{left:,}", f"{left - constant:,} redundant, {constant:,} constant"),
        unknown if change is None else show.estimate(unknown.label, change, "change", _CHANGE, "points"),
    )


def _by_group(groups: pd.DataFrame) -> pd.DataFrame:
    """A line for each feature that is kept, the largest groups first."""
    others = groups[groups["feature"] != groups["kept"]].groupby(groups["kept"].fillna("(none: constant)"))
    weakest = others["correlation"].agg(lambda values: values.abs().min()).astype(float).round(2)
    shown = pd.DataFrame({"Left out": others.size(), "Weakest correlation": weakest})
    shown["Stands in for"] = others["feature"].agg(", ".join)
    shown = shown.reindex(shown.index.union(groups["kept"].dropna().unique(), sort=False))
    return shown.sort_values("Left out", ascending=False).rename_axis("Kept").reset_index()


@remembered()
def _proposal(run: Run, threshold: float) -> tuple[pd.DataFrame, Dataset, Any]:
    groups = redundancy.feature_groups(
        finding(run, TASK, "spearman"), threshold, finding(run, TASK, "gaps")["gaps"]
    )
    return (
        groups,
        with_features(run, set(groups["kept"].dropna())),
        charts.reduction_chart(_curve(run), threshold),
    )


@remembered(8)
def _curve(run: Run) -> pd.DataFrame:
    return redundancy.reduction_curve(finding(run, TASK, "spearman"), _THRESHOLDS)


@remembered()
def _change(run: Run, smaller: Run) -> pd.DataFrame:
    """With fewer features, more test rows can be copies of training rows, and are left unscored."""
    _, ours, theirs = np.intersect1d(
        rows_of(run).test.positions, rows_of(smaller).test.positions, return_indices=True
    )
    return redundancy.accuracy_change(held_of(run).take(ours), held_of(smaller).take(theirs))


def _verdict(change: pd.Series) -> str:
    outcome = retraining.outcome(change)
    return (
        f"The smaller model is right on {change['after']:.1%} of {change['rows']:,.0f} test rows, and the "
        f"full one on {change['before']:.1%}: **{outcome}** for these two fits. Another seed would differ a "
        "little, and the best of many thresholds is partly lucky."
    )
