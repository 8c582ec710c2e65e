"""The Spatial page: block cross-validation, and maps of its folds and errors."""

from typing import Any

import pandas as pd
import streamlit as st

from zayan_core.analysis.blocks import LARGEST, SMALLEST, UNITS, length
from zayan_core.analysis.wording import ranges
from zayan_core.charts import spatial as charts
from zayan_core.errors import ZayanError
from zayan_core.experiments import spatial
from zayan_core.experiments.samples import MOST_FOLDS
from zayan_core.tables.phrases import count, quote
from zayan_core.ui import experiments, show
from zayan_core.ui.settings import plan_form
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.experiments import Experiment
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.partition import partition

_SCORES = {
    "blocks": ("Block folds", "Accuracy on squares of the map that training never saw."),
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


def set_up(dataset: Dataset) -> None:
    train, key = partition(dataset).train, dataset.key
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    size = bar.number_input(
        "Block size, in metres",
        SMALLEST,
        LARGEST,
        None,
        100.0,
        "%g",
        f"size-{key}",
        _ABOUT_SIZE,
        placeholder="Automatic",
        width=190,
    )
    folds = bar.number_input("Folds", 2, MOST_FOLDS, 5, width=130)
    units = bar.selectbox(
        "Coordinates are in",
        [None, *UNITS],
        format_func=lambda each: each or "Detect",
        key=f"units-{key}",
        width=150,
    )
    plan = plan_form(train.shape, bar)
    try:
        options = _settled(key, folds, size, units, dataset)
    except ZayanError as problem:
        show.error(problem)
        return
    whole = f" Each {quote(train.schema.group)} stays whole." if train.schema.group else ""
    st.markdown(
        show.safe(
            f"Blocks will be {length(options['size'])} wide, with {quote(str(train.schema.x))} and "
            f"{quote(str(train.schema.y))} taken as {options['units']}.{whole} The test rows take no part."
        )
    )
    experiments.start("Run the spatial check", "spatial", spatial.title(options), dataset, plan, options)


@st.cache_resource(max_entries=16, show_spinner="Laying out the blocks")
def _settled(
    key: str, folds: int, size: float | None, units: str | None, _dataset: Dataset
) -> dict[str, Any]:
    return spatial.settle(partition(_dataset).train, folds, size, units) | {"repeats": 1}


def results(experiment: Experiment, findings: Findings) -> None:
    if "scores" not in findings.tables:
        _map(charts.fold_map(findings.tables, "blocks"), findings, "Each colour is held out in turn.")
        return
    st.markdown(show.safe(findings.note))
    show.numbers(*show.estimates(findings.tables["scores"].iloc[0], _SCORES))
    views = {
        "Errors": _errors,
        "Folds": _folds,
        "Samples": _samples,
        "Each class": _classes,
        "Scores": _scores,
    }
    experiments.tabs(experiment, findings, views)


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
