"""Charts of how alike the features are."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from zayan_core.charts.parts import cell_labels, marker_line
from zayan_core.charts.style import ACCENT, GREY, WRONG, finish, plain, shortened, translucent

MOST_CELLS = 200  # along a heatmap's side; a screen cannot show more
_LABELLED = 10  # features whose values fit in their cells


def reduction_chart(curve: pd.DataFrame, threshold: float) -> go.Figure:
    """From `reduction_curve`, with a line at the chosen threshold."""
    trace = go.Scatter(
        x=curve["threshold"],
        y=curve["features"],
        mode="lines",
        line={"color": ACCENT, "shape": "hvh"},
        hovertemplate="At %{x:.2f}: %{y:,} features<extra></extra>",
    )
    most = curve["features"].max()
    xaxis = {"title": "Correlation from which features are grouped", "range": [0.495, 1.005]}
    yaxis = {"title": "Features kept", "range": [0, most * 1.08], "dtick": 1 if most < 8 else None}
    return finish(go.Figure(trace), 280, xaxis=xaxis, yaxis=yaxis, shapes=[marker_line(threshold)])


def similarity_maps(matrices: dict[str, pd.DataFrame]) -> go.Figure:
    """Square matrices of the same features side by side, on one scale. Zooming one zooms all."""
    figure = make_subplots(1, len(matrices), subplot_titles=list(matrices), horizontal_spacing=0.02)
    for column, matrix in enumerate(matrices.values(), start=1):
        values, names = _blocks(matrix)
        hover = "%{y}<br>%{x}<br>%{z:.2f}<extra></extra>"
        heatmap = go.Heatmap(
            z=values, x=names, y=names, coloraxis="coloraxis", hovertemplate=hover, hoverongaps=False
        )
        figure.add_trace(heatmap, 1, column)
        if len(names) <= _LABELLED:
            figure.add_traces(cell_labels(np.array(names), values, abs(values), ".2f"), 1, column)
    short = {plain(name): plain(shortened(name, 24)) for name in matrix.index if len(name) > 24}
    axis = {"type": "category", "showgrid": False, "labelalias": short, "tickfont": {"size": 10}}
    figure.update_xaxes(axis, matches="x", tickangle=-90, range=[-0.5, len(names) - 0.5]).update_annotations(
        font_size=14
    )
    figure.update_yaxes(axis, matches="y", range=[len(names) - 0.5, -0.5], showticklabels=False)
    figure.update_yaxes(showticklabels=True, col=1)
    scale = [[0, WRONG], [0.5, translucent(GREY, 0.05)], [1, ACCENT]]
    return finish(
        figure,
        500,
        showlegend=False,
        coloraxis={"cmin": -1, "cmax": 1, "colorscale": scale, "colorbar_thickness": 12},
    )


def _blocks(matrix: pd.DataFrame) -> tuple[np.ndarray, list[str]]:
    """A matrix that is too large becomes blocks of neighbouring features, each its mean absolute value."""
    names = [plain(name) for name in matrix.index]
    if len(names) <= MOST_CELLS:
        return matrix.to_numpy(dtype=np.float32), names
    size = -(-len(names) // MOST_CELLS)
    block = np.arange(len(names)) // size
    means = matrix.abs().groupby(block).mean().T.groupby(block).mean()
    labels = [
        f"{names[start]} and {len(names[start : start + size]) - 1} more"
        for start in range(0, len(names), size)
    ]
    return means.to_numpy(dtype=np.float32), labels
