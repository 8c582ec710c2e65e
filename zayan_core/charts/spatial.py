"""Maps of the samples, their folds and their errors. They are plain charts, and need no tile server."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from zayan_core.charts.data import sample_map
from zayan_core.charts.parts import LEGEND_ABOVE, dots_by_place, percent_axis
from zayan_core.charts.style import ACCENT, GREY, RIGHT_AND_WRONG, colours, finish, named_axis, translucent
from zayan_core.experiments.spatial import SCHEMES

MOST_POINTS, _MOST_OUTLINES = 10_000, 2000
Tables = dict[str, pd.DataFrame]


def main_chart(tables: Tables) -> go.Figure:
    return error_map(tables, "blocks") if "scores" in tables else fold_map(tables, "blocks")


def error_map(tables: Tables, scheme: str) -> go.Figure:
    points = _drawn(tables)
    labels = np.where(points[f"{scheme}_prediction"] == points["class"], "Right", "Wrong")
    figure = _map(tables, points, labels, RIGHT_AND_WRONG)
    figure.update_traces(marker={"symbol": "x", "size": 7}, selector={"name": "Wrong"})
    return _outlined(figure, tables["outlines"].assign(colour=GREY), 0) if scheme == "blocks" else figure


def fold_map(tables: Tables, scheme: str) -> go.Figure:
    points, column = _drawn(tables), f"{scheme}_fold"
    palette = colours(f"Fold {number + 1}" for number in range(tables["points"][column].max()))
    figure = _map(tables, points, "Fold " + points[column].astype(str), palette)
    outlines = tables["outlines"].assign(
        colour=lambda each: ("Fold " + each["fold"].astype(str)).map(palette)
    )
    return _outlined(figure, outlines, 0.12) if scheme == "blocks" else figure


def class_map(tables: Tables) -> go.Figure:
    points = _drawn(tables)
    return _map(tables, points, points["class"], colours(points["class"].cat.categories))


def _drawn(tables: Tables) -> pd.DataFrame:
    points = tables["points"].dropna(subset="x")
    return points.sample(min(len(points), MOST_POINTS), random_state=0)


def _map(
    tables: Tables, points: pd.DataFrame, labels: pd.Series | np.ndarray, palette: dict[str, str]
) -> go.Figure:
    about = tables["about"].iloc[0]
    frame = (
        points[["x", "y"]].assign(label=labels).set_axis([about["x"], about["y"], "label"], axis="columns")
    )
    figure = sample_map(frame, palette).update_layout(legend=LEGEND_ABOVE)
    if about["units"] == "degrees":  # a degree of longitude is shorter than one of latitude
        figure.update_yaxes(scaleratio=1 / max(np.cos(np.radians(points["y"].median())), 0.05))
    return figure.update_xaxes(showgrid=False).update_yaxes(showgrid=False)


def _outlined(figure: go.Figure, outlines: pd.DataFrame, shade: float) -> go.Figure:
    """One trace draws all the squares of a `colour`, with a gap between them, beneath the points."""
    if len(outlines) > _MOST_OUTLINES:
        return figure
    for colour, squares in outlines.assign(gap=np.nan).groupby("colour"):
        figure.add_scatter(
            x=squares[["west", "east", "east", "west", "west", "gap"]].to_numpy().ravel(),
            y=squares[["south", "south", "north", "north", "south", "gap"]].to_numpy().ravel(),
            mode="lines",
            fill="toself",
            fillcolor=translucent(colour, shade),
            line={"color": translucent(colour, 0.45), "width": 1},
            hoverinfo="skip",
            showlegend=False,
            zorder=-1,
        )
    return figure


def class_chart(by_class: pd.DataFrame) -> go.Figure:
    """Each class's producer's accuracy under both kinds of fold."""
    figure = go.Figure()
    for (scheme, label), colour, shift in zip(SCHEMES.items(), (GREY, ACCENT), (-0.1, 0.1), strict=True):
        figure.add_trace(
            dots_by_place(by_class[by_class["scheme"] == scheme], "recall", label, colour, shift)
        )
    yaxis = percent_axis("Producer's accuracy, with 95% interval")
    return finish(figure, 360, xaxis=named_axis(by_class["class"].unique()), yaxis=yaxis, legend=LEGEND_ABOVE)
