"""The Spatial page: block cross-validation, and maps of its folds and errors."""

from typing import Any

import pandas as pd
import streamlit as st

from zayan_core.analysis.blocks import LARGEST, SMALLEST, UNITS, length
from zayan_core.analysis.wording import ranges
from zayan_core.charts import spatial as charts
from zayan_core.experiments import spatial
from zayan_core.tables.phrases import count, quote
from zayan_core.tables.schema import Schema
from zayan_core.ui import experiments, shell, show
from zayan_core.ui.settings import plan_form
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.experiments import Experiment
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.partition import partition

_SCORES = {
    "blocks": ("Block folds", "Accuracy on squares of the map whose labels training never saw."),
    "random": (
        "Random folds",
        "Accuracy on rows drawn from anywhere on the map. Groups stay whole here too.",
    ),
    "change": ("Change", "Block folds minus random folds, on the same rows.", "points"),
}
_SCHEMES = dict(reversed(spatial.SCHEMES.items()))
_ABOUT_SIZE = (
    "Choose it so that held-out rows lie about as far from training rows as your map's pixels do. The "
    "default is the largest round size that gives each fold five blocks."
)


def form(dataset: Dataset) -> None:
    st.caption(
        "Neighbouring samples resemble each other, so random folds can flatter a model. This holds out "
        "whole squares of the map instead, and shows how much accuracy is lost, and where."
    )
    train = partition(dataset).train
    if not (train.schema.x and train.schema.y):
        st.info(spatial.NO_COORDINATES)
        shell.link("data", "Set the roles on the Data page, under Columns")
        return
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    with bar:
        size, units = _block_fields(dataset.key)
    plan = plan_form(train.shape, bar)
    with bar:
        rounds = experiments.fold_options(repeats=True)
    options = _settled(dataset.key, rounds["folds"], size, units, dataset) | rounds
    st.caption(show.safe(_layout(train.schema, options)))
    experiments.start("Start the spatial check", "spatial", spatial.title(options), dataset, plan, options)


def _block_fields(key: str) -> tuple[float | None, str | None]:
    look: dict[str, Any] = {"placeholder": "Automatic", "width": 160}
    size = st.number_input(
        "Block size, in metres", SMALLEST, LARGEST, None, 100.0, "%.10g", f"size-{key}", _ABOUT_SIZE, **look
    )
    return size, st.selectbox("Coordinates are in", UNITS, None, key=f"units-{key}", **look)


def _layout(schema: Schema, options: dict[str, Any]) -> str:
    whole = f" Each {quote(schema.group)} stays whole." if schema.group else ""
    return (
        f"Blocks will be {length(options['size'])} wide, with {quote(str(schema.x))} and "
        f"{quote(str(schema.y))} taken as {options['units']}.{whole} The test rows take no part."
    )


@st.cache_resource(max_entries=16, show_spinner="Laying out the blocks")
def _settled(
    key: str, folds: int, size: float | None, units: str | None, _dataset: Dataset
) -> dict[str, Any]:
    return spatial.settle(partition(_dataset).train, folds, size, units)


def view(experiment: Experiment, findings: Findings) -> None:
    if "scores" not in findings.tables:
        _map(charts.fold_map(findings.tables, "blocks"), findings, "Each colour is held out in turn.")
        return
    st.info(show.safe(findings.note))
    show.numbers(*show.estimates(findings.tables["scores"].iloc[0], _SCORES))
    views = {
        "Errors": _errors,
        "Folds": _folds,
        "Samples": _samples,
        "Each class": _classes,
        "Scores": _scores,
    }
    show.tabs("spatial-tab", views, experiment, findings)


def _errors(experiment: Experiment, findings: Findings) -> None:
    figure = charts.error_map(findings.tables, show.choice("Held out by", _SCHEMES, "scheme"))
    _map(figure, findings, "Where errors bunch, the model needs more samples like those.")


def _folds(experiment: Experiment, findings: Findings) -> None:
    figure = charts.fold_map(findings.tables, show.choice("Held out by", _SCHEMES, "scheme"))
    _map(
        figure, findings, "Each colour is held out in turn. A group goes with the square that has most of it."
    )


def _samples(experiment: Experiment, findings: Findings) -> None:
    _map(
        charts.class_map(findings.tables),
        findings,
        "A class that lies in few places is hard to find elsewhere.",
    )


def _map(figure: Any, findings: Findings, reading: str) -> None:
    points, about = findings.tables["points"], findings.tables["about"].iloc[0]
    drawn = f" A random {charts.MOST_POINTS:,} are drawn." * (len(points) > charts.MOST_POINTS)
    show.chart(figure, "Map of the training rows")
    blocks = count(len(findings.tables["outlines"]), "block")
    st.caption(f"{reading} There are {count(len(points), 'training row')} in {blocks}.{drawn}")
    show.download(points.rename(columns=about[["x", "y"]].to_dict()), "Rows with their folds")


def _classes(experiment: Experiment, findings: Findings) -> None:
    by_class = findings.tables["classes"]
    show.chart(charts.class_chart(by_class), "Each class by kind of fold")
    shown = pd.DataFrame({"Class": by_class["class"].unique()})
    for score, kind in (("recall", "Producer's"), ("precision", "User's")):
        for scheme, label in spatial.SCHEMES.items():
            shown[f"{kind}, {label.lower()}"] = ranges(by_class[by_class["scheme"] == scheme], score)
    show.table(shown, "Each class by kind of fold", full=by_class)


def _scores(experiment: Experiment, findings: Findings) -> None:
    show.table(findings.tables["summary"], "Spatial scores", full=findings.tables["scores"])
    st.caption("Ranges are 95% intervals. Those of block folds and of the change resample whole blocks.")
