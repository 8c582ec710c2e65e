"""Previews of a map, and how new rows stand to the training rows."""

import numpy as np
import pandas as pd
import plotly.express as px
import plotly.graph_objects as go
from plotly.colors import sample_colorscale, unlabel_rgb

from zayan_core.charts.parts import KEY_ONLY, LEGEND_ABOVE, marker_line
from zayan_core.charts.style import (
    ACCENT,
    GREY,
    RIVAL,
    WRONG,
    finish,
    named_axis,
    plain,
    rows_height,
    shortened,
)

_SCALE = "Viridis"
_MOST_DISSIMILAR = 4


def class_picture(places: np.ndarray, names: list[str], colours: list[str]) -> go.Figure:
    """`places` (rows, columns) are positions among the `names`, and NaN where there is no data."""
    figure = _picture(places, [tuple(bytes.fromhex(colour[1:])) for colour in colours])
    for name, colour in zip(names, colours, strict=True):
        marker = {"color": colour, "symbol": "square", "size": 14}
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, name=plain(shortened(name)))
    below = {"orientation": "h", "x": 0.5, "xanchor": "center", "y": 0} if len(names) <= 12 else {}
    return figure.update_layout(showlegend=True, legend=below | KEY_ONLY)


def trust_picture(applicable: np.ndarray) -> go.Figure:
    return class_picture(
        applicable, ["Unlike the training rows", "Like the training rows"], [WRONG, "#B8C4CC"]
    )


def confidence_picture(confidence: np.ndarray, classes: int) -> go.Figure:
    """The scale starts where all classes are equally likely."""
    least, shades = 1 / classes, [unlabel_rgb(each) for each in sample_colorscale(_SCALE, 64)]
    figure = _picture(((confidence - least) / (1 - least) * 63).round().clip(0, 63), shades)
    bar = {"title": "Confidence", "tickformat": ".0%", "thickness": 14}
    marker = {"colorscale": _SCALE, "cmin": least, "cmax": 1, "color": [1], "colorbar": bar}
    return figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker, showlegend=False)


def _picture(places: np.ndarray, shades: list[tuple[int, ...]]) -> go.Figure:
    table = np.array([*((*shade, 255) for shade in shades), (0, 0, 0, 0)], np.uint8)
    figure = px.imshow(table[np.nan_to_num(places, nan=-1).astype(int)], binary_string=True)
    figure.update_traces(hoverinfo="skip", hovertemplate=None)
    hidden = {"visible": False}
    return finish(figure, 480, xaxis=hidden, yaxis=hidden)


def dissimilarity_bars(found: pd.DataFrame) -> go.Figure:
    """Rows by `dissimilarity`, coloured by `applicable`. The farthest join the last bar."""
    figure, values = go.Figure(), found["dissimilarity"]
    edges = np.linspace(0, np.clip(np.ceil(values.max()), 2, _MOST_DISSIMILAR), 41)
    for flag, name, colour in ((1, "Like the training rows", ACCENT), (0, "Unlike them", WRONG)):
        counts, _ = np.histogram(values[found["applicable"] == flag].clip(upper=edges[-1]), edges)
        hover = "%{y:,} rows near %{x:.2f}"
        figure.add_bar(
            x=(edges[:-1] + edges[1:]) / 2, y=counts, name=name, marker_color=colour, hovertemplate=hover
        )
    xaxis = {
        "title": "Dissimilarity"
        + " (the last bar holds all that are farther)" * int(values.max() > edges[-1])
    }
    layout = {
        "barmode": "stack",
        "bargap": 0.05,
        "legend": LEGEND_ABOVE | {"traceorder": "normal"},
        "shapes": [marker_line(1)],
    }
    return finish(figure, 300, xaxis=xaxis, yaxis={"title": "Rows"}, **layout)


def shift_ranges(shifts: pd.DataFrame, new: str) -> go.Figure:
    """The middle 90% and the median of each number, among the training rows and the `new` ones."""
    figure, places = go.Figure(), np.arange(len(shifts))
    for side, name, colour, offset in (("training", "Training rows", GREY, -0.16), ("new", new, RIVAL, 0.16)):
        own = shifts[[f"{side}_{end}" for end in ("low", "median", "high")]].to_numpy(float)
        low, median, high = (own.T - shifts["mean"].to_numpy(float)) / shifts["deviation"].to_numpy(float)
        figure.add_scatter(
            x=median,
            y=places + offset,
            mode="markers",
            name=name,
            marker={"color": colour, "size": 8},
            error_x={"array": high - median, "arrayminus": median - low, "thickness": 2.5, "width": 0},
            customdata=own.tolist(),
            hovertemplate="%{customdata[1]:.4~g} (%{customdata[0]:.4~g} to %{customdata[2]:.4~g})",
        )
    xaxis = {"title": "Standard deviations from the training rows' mean", "zeroline": False}
    yaxis = named_axis(shifts["feature"], range=[len(shifts) - 0.5, -0.5])
    return finish(figure, rows_height(len(shifts)) + 20, xaxis=xaxis, yaxis=yaxis, legend=LEGEND_ABOVE)
