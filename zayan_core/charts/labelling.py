"""Charts of a labelling study: what it can detect, and humans beside the model."""

from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from zayan_core.charts.parts import KEY_ONLY, LEGEND_ABOVE, percent_axis
from zayan_core.charts.style import ACCENT, GREY, colours, finish, named_axis, plain

# Colour is for classes, so the sides differ in shape.
_SIDES = {
    "human": ("Human", "circle"),
    "model": ("Model, same rows", "diamond-open"),
    "equal": ("Model, equal coverage", "square-open"),
}


def power_chart(power: pd.Series, accuracy: float, enough: float) -> go.Figure:
    hover = "An annotator who is right on %{x:.0%}: %{y:.0%} chance<extra></extra>"
    figure = go.Figure(go.Scatter(x=power.index, y=power, line_color=ACCENT, hovertemplate=hover))
    figure.add_hline(enough, line={"color": GREY, "dash": "dot", "width": 1})
    figure.add_vline(
        accuracy, line={"color": GREY, "width": 1}, annotation_text="Model", annotation_position="top"
    )
    xaxis = percent_axis("The annotator's true accuracy", range=[0, 1.01])
    yaxis = percent_axis("Chance of a conclusive result", range=[0, 1.03])
    return finish(figure, 320, xaxis=xaxis, yaxis=yaxis)


def paired_accuracy(accuracies: pd.DataFrame) -> go.Figure:
    scores = accuracies.rename(columns={"annotator": "name"})
    scores["colour"] = np.where(scores["side"] == "human", ACCENT, GREY)
    return _paired(scores, "Accuracy, with 95% interval")


def paired_recall(by_class: pd.DataFrame) -> go.Figure:
    names = {"class": "name", "recall": "value", "recall_low": "low", "recall_high": "high"}
    scores = by_class.rename(columns=names).assign(
        colour=by_class["class"].map(colours(by_class["class"].unique()))
    )
    return _paired(scores[scores["rows"] > 0], "Share of the class that is found (recall), with 95% interval")


def _paired(scores: pd.DataFrame, title: str) -> go.Figure:
    """A line for each `name`, holding a dot and an interval for each `side`."""
    names, sides, figure = list(scores["name"].unique()), list(scores["side"].unique()), go.Figure()
    for side in sides:
        label, symbol = _SIDES[side]
        used = scores.loc[scores["side"] == side, "colour"].unique()
        marker = _marker(used[0] if len(used) == 1 else GREY, symbol)
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=label)
    for row in scores.to_dict("records"):
        label, symbol = _SIDES[row["side"]]
        figure.add_scatter(
            x=[row["value"]],
            y=[
                names.index(row["name"])
                + (sides.index(row["side"]) - (len(sides) - 1) / 2) / (len(sides) + 1)
            ],
            error_x={
                "array": [row["high"] - row["value"]],
                "arrayminus": [row["value"] - row["low"]],
                "width": 0,
            },
            mode="markers",
            marker=_marker(row["colour"], symbol),
            hovertext=f"{plain(row['name'])}<br>{label}: "
            + "{value:.1%} ({low:.1%} to {high:.1%})".format(**row),
            hoverinfo="text",
            showlegend=False,
        )
    xaxis = percent_axis(title, showgrid=True)
    yaxis = named_axis(names, range=[len(names) - 0.5, -0.5])
    legend = LEGEND_ABOVE | KEY_ONLY
    return finish(figure, 120 + 16 * (len(sides) + 1) * len(names), xaxis=xaxis, yaxis=yaxis, legend=legend)


def _marker(colour: str, symbol: str) -> dict[str, Any]:
    return {"color": colour, "symbol": symbol, "size": 10, "line": {"width": 2, "color": colour}}
