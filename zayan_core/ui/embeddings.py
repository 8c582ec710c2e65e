"""The Embeddings page, a function for each tab."""

from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from zayan_core.analysis.geometry import NEIGHBOURS
from zayan_core.analysis.projection import FEWEST, METHODS
from zayan_core.charts import embeddings as charts
from zayan_core.charts.style import RIGHT_AND_WRONG, colours
from zayan_core.ui import selection, show
from zayan_core.ui.diagnostics import finding, held_of, note, ready, remembered, rows_of
from zayan_core.workspace.findings import Task
from zayan_core.workspace.run_rows import column_values
from zayan_core.workspace.runs import Run

SPACE = Task.of("space")
_SHADES = ("True class", "Prediction", "Errors", "Confidence")
_ROWS = (250, 500, 1000, 2500, 5000)
_REACH = "About how many neighbours each point heeds. It is lowered where there are few points."
# Each option's methods, its help, and its widget with a label, limits and default.
_OPTIONS: dict[str, tuple[Any, ...]] = {
    "perplexity": (["t-SNE"], _REACH, st.slider, "Perplexity", 2, 100, 30),
    "neighbours": (["UMAP"], _REACH, st.slider, "Neighbours", 2, 100, 15),
    "min_distance": (["UMAP"], "Lower packs islands tighter.", st.slider, "Least distance", 0.0, 0.9, 0.1),
    "seed": (["t-SNE", "UMAP"], "Trust the shapes that stay.", st.number_input, "Seed", 0, 9999, 0),
    "across": (["PCA"], "The first holds the most variance.", st.number_input, "Component across", 1, 20, 1),
    "up": (["PCA"], None, st.number_input, "Component up", 1, 20, 2),
}
_ISLANDS = "Only closeness counts: the size of an island and the gaps between islands mean little."
_AXES = "The axes are principal components, so points that overlap here may differ along others."


def rows(run: Run) -> None:
    summary, bar = st.container(), st.container(horizontal=True, vertical_alignment="bottom")
    with bar:
        settings = _settings("rows", len(rows_of(run).test))
        shade = _pick_shade(run)
    if not ready(run, task := Task.of("row_map", **settings)):
        return
    with summary:
        _neighbourhoods(run)
    chosen = show.pick_points(_row_map(run, task, shade), "Map of the test rows")
    reading = _AXES if settings["method"] == "PCA" else _ISLANDS
    st.caption(
        "Each point is a test row, and rows that the model sees as alike lie together. **Draw around some "
        f"points to list them and look at each.** {reading} {note(run, task)}"
    )
    if chosen:
        selection.chosen_rows(run, SPACE, chosen)
    else:
        show.download(_coordinates(run, task), "Coordinates")


def _neighbourhoods(run: Run) -> None:
    scores, sizes = finding(run, SPACE, "neighbours"), finding(run, SPACE, "dimensions").iloc[0]
    k = scores.loc[scores["k"] <= NEIGHBOURS, "k"].max()
    learned, raw = (line for _, line in scores[scores["k"] == k].iterrows())
    about = f"The share of a row's {k} nearest test rows that are of its class. Its own group does not count."
    show.numbers(
        show.estimate("Neighbours agree, learned space", learned, "agreement", about),
        show.estimate("Neighbours agree, raw features", raw, "agreement", about),
        _dimension("Effective dimension", sizes),
    )


def _dimension(label: str, sizes: pd.Series) -> show.Number:
    about = "How many directions the rows really spread in: (Σλ)²/Σλ² of the principal components."
    return show.Number(label, f"{sizes['effective']:.1f}", f"of {sizes['size']:,}", about)


def _settings(key: str, rows: int | None = None) -> dict[str, Any]:
    """The options of `project`. They are in a form, since each choice of them is a job."""
    method = show.choice("Method", {name: name for name in METHODS}, key=f"{key}-method")
    with show.form("Settings", "tune", "Redraw", f"{key}-settings"):
        settings = {
            name: widget(*limits, help=about, key=f"{key}-{name}", persist_state="session")
            for name, (methods, about, widget, *limits) in _OPTIONS.items()
            if method in methods
        }
        if rows:
            most = st.select_slider("Most rows", _ROWS, 1000, key=f"{key}-most", persist_state="session")
            settings["rows"] = min(rows, most)
    return settings | {"method": method}


def _pick_shade(run: Run) -> int:
    """A position among `_SHADES` and then the columns, one of which may well be called Confidence."""
    labels = [*_SHADES, *(f"Column: {name}" for name in rows_of(run).test.schema.roles)]
    return st.selectbox(
        "Colour by",
        range(len(labels)),
        format_func=labels.__getitem__,
        key=f"shade-{run.id}",
        width=280,
        persist_state="session",
    )


@remembered()
def _coordinates(run: Run, task: Task) -> pd.DataFrame:
    points = finding(run, task, "points")
    return _with_coordinates(
        selection.describe(run, finding(run, SPACE, "rows").head(len(points) // 2)), points
    )


def _with_coordinates(named: pd.DataFrame, points: pd.DataFrame) -> pd.DataFrame:
    places = (
        points.loc[points["space"] == name, ["x", "y"]].add_prefix(f"{name}_") for name in charts.SPACES
    )
    return pd.concat([named, *places], axis="columns")


@remembered(16, slow=True)
def _row_map(run: Run, task: Task, shade: int) -> Any:
    shown = _coordinates(run, task)
    hover = [
        f"{name}: {true}, " + ("right" if true == called else f"taken for {called}") + f" ({confidence:.0%})"
        for name, true, called, confidence in shown.iloc[:, :4].itertuples(index=False)
    ]
    return charts.point_map(finding(run, task, "points"), hover, *_shades(run, shown, shade))


def _shades(run: Run, shown: pd.DataFrame, shade: int) -> tuple[pd.Series, dict[str, str] | None]:
    test, palette = rows_of(run).test, colours(held_of(run).classes)
    if shade >= len(_SHADES):
        name = list(test.schema.roles)[shade - len(_SHADES)]
        if name == test.schema.target:
            return shown["True class"].rename(name), palette
        return column_values(test, name).iloc[finding(run, SPACE, "rows")["row"].head(len(shown))], None
    if _SHADES[shade] == "Errors":
        right = shown["True class"] == shown["Prediction"]
        return pd.Series(np.where(right, "Right", "Wrong"), name="Prediction"), RIGHT_AND_WRONG
    return shown[_SHADES[shade]], None if _SHADES[shade] == "Confidence" else palette


def features(run: Run) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        settings = _settings("features")
    if not ready(run, task := Task.of("feature_map", **settings)):
        return
    figure, table = _feature_map(run, task)
    chosen = show.pick_points(figure, "Map of the features")
    few = f"Fewer than {FEWEST} features are always drawn by PCA. " * (len(table) < FEWEST)
    st.caption(
        "Each point is a feature, coloured by the class in which it is highest; draw around some to list "
        "them. At the right, features that rise and fall together lie together. Pretraining pushes the "
        f"learned ones apart, so distances at the left say less. {few}{note(run, task)}"
    )
    if chosen:
        shown = table.iloc[chosen, :2].set_axis(["Feature", "Highest in"], axis="columns")
        show.table(shown, "Chosen features", full=table.iloc[chosen])
    else:
        show.download(table, "Coordinates")


@remembered(16)
def _feature_map(run: Run, task: Task) -> tuple[Any, pd.DataFrame]:
    named, points = finding(run, task, "features"), finding(run, task, "points")
    names, palette = named["feature"].tolist(), colours(rows_of(run).classes)
    figure = charts.point_map(points, names, named["highest_in"].rename("Highest in"), palette, names)
    return figure, _with_coordinates(named, points)


def geometry(run: Run) -> None:
    if not ready(run, SPACE):
        return
    sizes, spectrum, scores, head = (
        finding(run, SPACE, name) for name in ("dimensions", "spectrum", "neighbours", "head")
    )
    show.numbers(
        _dimension("Effective dimension, learned space", sizes.iloc[0]),
        _dimension("Effective dimension, raw features", sizes.iloc[1]),
        show.estimate(
            "The model's accuracy", head.iloc[0], "accuracy", "On the same test rows as the votes below."
        ),
    )
    _components(spectrum, sizes, note(run, SPACE))
    _votes(scores, head.at[0, "accuracy"])


def _components(spectrum: pd.DataFrame, sizes: pd.DataFrame, rows_used: str) -> None:
    tables = {label: spectrum[spectrum["space"] == name] for name, label in charts.SPACES.items()}
    show.chart(charts.spectra(tables, "share", "Share of the variance"), "Principal components")
    st.caption(f"The sooner the right-hand curve levels off, the fewer directions matter. {rows_used}")
    show.download(spectrum, "Principal components")
    shown = sizes.drop(columns=["space", "size", "effective"]).add_prefix("Components for ")
    shown.insert(0, "Space", list(charts.SPACES.values()))
    show.table(shown, "Dimensions", full=sizes)


def _votes(scores: pd.DataFrame, accuracy: float) -> None:
    st.subheader("Would the nearest rows do as well as the model?")
    show.chart(charts.neighbour_chart(scores, accuracy), "Nearest neighbours against the model")
    st.caption(
        "If a plain vote in the learned space matches the model, that space has done the work. In the table, "
        "the last two columns use the other test rows as neighbours, leaving out a row's own group."
    )
    shown = pd.DataFrame({"Space": scores["space"].map(charts.SPACES), "k": scores["k"]})
    shown["Vote of training rows"] = show.ranges(scores, "accuracy")
    shown["Lead over the model (points)"] = show.ranges(scores, "lead", "points")
    shown["Vote of test rows"] = show.ranges(scores, "leave_one_out")
    shown["Neighbours agree"] = show.ranges(scores, "agreement")
    show.table(shown, "Neighbour scores", full=scores)
