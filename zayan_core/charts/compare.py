"""Charts of models compared on one table. A colour tells a model's standing, never which model it is."""

import pandas as pd
import plotly.graph_objects as go

from zayan_core.analysis.leaderboard import BEHIND, METRICS
from zayan_core.charts.grids import grid, named_points
from zayan_core.charts.parts import (
    LEGEND_ABOVE,
    dots_by_place,
    error_bars,
    estimates,
    marker_line,
    percent_axis,
)
from zayan_core.charts.scores import intervals
from zayan_core.charts.style import ACCENT, GREY, PALETTE, RIVAL, finish, named_axis, translucent


def main_chart(tables: dict[str, pd.DataFrame]) -> go.Figure:
    if "leaderboard" not in tables:
        return finish(go.Figure(), 100, xaxis_visible=False, yaxis_visible=False)
    return accuracy(tables["leaderboard"], tables["about"]["guessing"][0])


def accuracy(board: pd.DataFrame, guessing: float) -> go.Figure:
    """The accuracy of `guessing` is drawn if any model's interval comes down to it."""
    scores = estimates(board.set_index("model"), "accuracy")
    figure = intervals(scores, _marks(board), "Accuracy, with 95% interval")
    if scores["low"].min() <= guessing:
        figure.add_shape(marker_line(guessing))
        figure.add_annotation(
            x=guessing, y=1, yref="paper", yanchor="bottom", text="Guessing", showarrow=False
        )
    return figure


def _marks(board: pd.DataFrame) -> list[str]:
    return [GREY if standing == BEHIND else ACCENT for standing in board["standing"]]


def metric_heatmap(board: pd.DataFrame) -> go.Figure:
    """Each column is shaded from its lowest score to its highest, over five points at least."""
    scores = board.set_index("model")[list(METRICS)].rename(columns=METRICS)
    shades = 1 - (scores.max() - scores) / (scores.max() - scores.min()).clip(lower=0.05)
    return grid(scores.map("{:.1%}".format), 0.35 * shades.to_numpy())  # pale enough for the text


def metric_dots(board: pd.DataFrame) -> go.Figure:
    """The macro scores of a few models, side by side."""
    macros = list(METRICS.items())[1:]
    traces = [
        dots_by_place(board, name, label, colour, 0.14 * (place - 1.5))
        for place, ((name, label), colour) in enumerate(zip(macros, PALETTE, strict=False))
    ]
    return _by_model(traces, board["model"], "Mean over the classes, with 95% interval")


def weighting(plain: pd.DataFrame, weighted: pd.DataFrame, metric: str) -> go.Figure:
    """Two leaderboards of the same models in the same order."""
    traces = [
        dots_by_place(plain, metric, "Plain loss", ACCENT, -0.1),
        dots_by_place(weighted, metric, "Class-weighted loss", RIVAL, 0.1),
    ]
    return _by_model(traces, plain["model"], f"{METRICS[metric]}, with 95% interval")


def _by_model(traces: list[go.Scatter], models: pd.Series, title: str) -> go.Figure:
    xaxis = named_axis(models, range=[-0.5, len(models) - 0.5])
    return finish(go.Figure(traces), 380, xaxis=xaxis, yaxis=percent_axis(title), legend=LEGEND_ABOVE)


def accuracy_against_time(board: pd.DataFrame) -> go.Figure:
    seconds = board["seconds"].clip(lower=0.001)
    points = named_points(seconds, board["accuracy"], board["model"], _marks(board), "%{x:.3~r} s", log=True)
    points.error_y = error_bars(estimates(board, "accuracy")) | {"color": translucent(GREY, 0.35)}
    xaxis = {"title": "Seconds to train and predict (log scale)", "type": "log", "showgrid": True}
    xaxis |= {"dtick": "D2", "tickformat": "~g", "minorloglabels": "complete"}
    return finish(go.Figure(points), 440, xaxis=xaxis, yaxis=percent_axis("Accuracy, with 95% interval"))
