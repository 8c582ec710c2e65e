"""Labelled heatmaps and named points, for the charts that compare models."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from zayan_core.charts.parts import cell_labels
from zayan_core.charts.style import ACCENT, GREY, WRONG, finish, named_axis, plain, translucent

_STOPS = WRONG, translucent(WRONG, 0.08), translucent(GREY, 0.1), translucent(ACCENT, 0.08), ACCENT
_SCALE = list(zip((0, 0.49, 0.5, 0.51, 1), _STOPS, strict=True))


def grid(text: pd.DataFrame, shades: np.ndarray) -> go.Figure:
    """Cells of text. `shades` run from −1 (orange) through 0 (clear) to 1 (blue); NaN is no cell."""
    rows, columns = text.shape
    cells = text.map(plain).to_numpy()
    hover = [
        [f"{plain(down)}, {plain(across)}: {cell}" for across, cell in zip(text.columns, line, strict=True)]
        for down, line in zip(text.index, cells, strict=True)
    ]
    look = {"colorscale": _SCALE, "zmin": -1, "zmax": 1, "showscale": False, "xgap": 2, "ygap": 2}
    figure = go.Figure(go.Heatmap(z=shades, hovertext=hover, hoverinfo="text", hoverongaps=False, **look))
    if columns <= 16:  # beyond this, the text no longer fits in its cells
        strength = np.nan_to_num(abs(shades) + 1e-9)
        figure.add_traces(cell_labels(np.arange(max(rows, columns)), cells, strength, "s"))
    xaxis = named_axis(text.columns, side="top", range=[-0.5, columns - 0.5])
    yaxis = named_axis(text.index, range=[rows - 0.5, -0.5])
    return finish(figure, 110 + 30 * rows, xaxis=xaxis, yaxis=yaxis, showlegend=False)


def changes(differences: pd.DataFrame) -> go.Figure:
    """Differences between shares, in points: blue for a gain and orange for a loss."""
    values = differences.to_numpy(float)
    text = differences.map(lambda value: f"{100 * value:+z.1f}".replace("-", "−"))
    return grid(text, values / max(np.nan_to_num(abs(values)).max(), 0.05))


def named_points(
    x: pd.Series, y: pd.Series, names: Iterable[str], marks: Iterable[str], hover: str, log: bool = False
) -> go.Scatter:
    """Points with names, each on the side away from its nearest neighbour. `y` is a share."""
    places = np.column_stack([np.log(x) if log else x, y])
    places = places / (np.ptp(places, axis=0) + 1e-12) * [1, 2]  # a name is wider than it is high
    distances = np.linalg.norm(places[:, None] - places, axis=2) + np.diag(np.full(len(y), np.inf))
    heights = np.argsort(np.argsort(y.to_numpy()))
    below = heights < heights[distances.argmin(axis=1)]
    return go.Scatter(
        x=x,
        y=y,
        mode="markers+text",
        marker={"color": list(marks), "size": 10},
        text=[plain(name) for name in names],
        textposition=np.where(below, "bottom center", "top center"),
        hovertemplate="%{text}<br>" + hover + "<br>Accuracy %{y:.1%}<extra></extra>",
        cliponaxis=False,
    )
