"""One row beside the two classes that it might belong to."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from zayan_core.charts.parts import LEGEND_ABOVE
from zayan_core.charts.style import GREY, finish, named_axis, plain, translucent


def profile_chart(profile: pd.DataFrame, palette: dict[str, str]) -> go.Figure:
    """From `doubts.profile`. Features share one scale, and hovering gives their own units."""
    figure, ends = go.Figure(), ["low", "median", "high", "value"]
    scaled = profile[ends].sub(profile["centre"], axis=0).div(profile["spread"], axis=0)
    for name, lines in profile.groupby("class", sort=False):
        places, span = np.arange(len(lines)), scaled.loc[lines.index]
        figure.add_scatter(
            x=np.concatenate([places, places[::-1]]),
            y=np.concatenate([span["low"], span["high"][::-1]]),
            mode="none",
            fill="toself",
            fillcolor=translucent(palette[name], 0.2),
            hoverinfo="skip",
            legendgroup=plain(name),
            showlegend=False,
        )
        figure.add_trace(
            _line(lines, span, "median", plain(name)).update(line_color=palette[name], marker_size=4)
        )
    row = _line(lines, span, "value", "This row")
    figure.add_trace(row.update(line={"color": GREY, "width": 2.5}, marker={"size": 8, "symbol": "diamond"}))
    yaxis = {"title": "Standard deviations from the mean", "zeroline": False}
    legend = LEGEND_ABOVE | {"traceorder": "normal"}
    return finish(figure, 340, xaxis=named_axis(lines["feature"]), yaxis=yaxis, legend=legend)


def _line(lines: pd.DataFrame, scaled: pd.DataFrame, column: str, name: str) -> go.Scatter:
    texts = [
        f"{name}, {plain(feature)}: {value:.6g}" for feature, value in lines[["feature", column]].to_numpy()
    ]
    place = {"x": np.arange(len(lines)), "y": scaled[column]}
    return go.Scatter(
        **place, mode="lines+markers", name=name, legendgroup=name, hovertext=texts, hoverinfo="text"
    )
