"""Traces and axes that several charts use. A score is the columns `name`, `name_low` and `name_high`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from zayan_core.analysis.intervals import ENDS
from zayan_core.charts.style import GREY, plain, translucent

LEGEND_ABOVE = {"orientation": "h", "y": 1, "yanchor": "bottom", "x": 0}
KEY_ONLY = {"itemclick": False, "itemdoubleclick": False}  # for a legend whose entries are not the data
TINT = translucent(GREY, 0.07)  # sets a panel off from the page, in either theme


def estimates(frame: pd.DataFrame, name: str) -> pd.DataFrame:
    """One score as `value`, `low` and `high`."""
    return frame[[name + end for end in ENDS]].set_axis(["value", "low", "high"], axis="columns")


def error_bars(scores: pd.DataFrame) -> dict[str, Any]:
    above, below = scores["high"] - scores["value"], scores["value"] - scores["low"]
    return {"array": above, "arrayminus": below, "thickness": 1.5, "width": 3}


def dots(frame: pd.DataFrame, x: str, y: str, name: str, colour: str, mode: str = "markers") -> go.Scatter:
    """A share with its error bars."""
    scores = estimates(frame, y)
    return _share(frame[x], scores, name, colour).update(mode=mode, marker_size=9, error_y=error_bars(scores))


def dots_by_place(
    frame: pd.DataFrame, y: str, name: str, colour: str, shift: float, **options: Any
) -> go.Scatter:
    """Dots for a `named_axis`, shifted so that those of several traces stand side by side."""
    trace = dots(frame.assign(place=np.arange(len(frame)) + shift), "place", y, name, colour, **options)
    return trace.update(hovertemplate=trace.hovertemplate.removeprefix("%{x}: "))


def band(frame: pd.DataFrame, x: str, y: str, name: str, colour: str, **options: Any) -> list[go.Scatter]:
    """A share as a line, in the shade of its interval."""
    known = frame.dropna(subset=y)
    scores = estimates(known, y)
    shade = go.Scatter(
        x=np.concatenate([known[x], known[x][::-1]]),
        y=np.concatenate([scores["low"], scores["high"][::-1]]),
        mode="none",
        fill="toself",
        fillcolor=translucent(colour, 0.16),
        hoverinfo="skip",
        legendgroup=name,
        showlegend=False,
    )
    return [shade, _share(known[x], scores, name, colour).update({"mode": "lines"} | options)]


def _share(x: pd.Series, scores: pd.DataFrame, name: str, colour: str) -> go.Scatter:
    return go.Scatter(
        x=x,
        y=scores["value"],
        name=name,
        legendgroup=name,
        line_color=colour,
        customdata=scores[["low", "high"]].to_numpy().round(4).tolist(),
        hovertemplate="%{x}: %{y:.1%} (%{customdata[0]:.1%} to %{customdata[1]:.1%})",
    )


def reference(name: str, x: Sequence[float] = (0, 1), y: Sequence[float] = (0, 1)) -> go.Scatter:
    """A dotted line to compare with: by default, the diagonal."""
    line = {"color": GREY, "dash": "dot", "width": 1.5}
    return go.Scatter(x=x, y=y, mode="lines", line=line, name=name, hoverinfo="skip")


def histogram(values: pd.Series, edges: np.ndarray, name: str, colour: str) -> go.Bar:
    """Shares of the rows, so that a small set compares with a large one. Outliers join the end bins."""
    counts, _ = np.histogram(values.clip(edges[0], edges[-1]), edges)
    return go.Bar(
        x=(edges[:-1] + edges[1:]) / 2,
        y=counts / max(len(values), 1),
        name=plain(name),
        marker_color=colour,
        customdata=np.column_stack([edges[:-1], edges[1:], counts]).tolist(),
        hovertemplate="%{customdata[0]:.3~g} to %{customdata[1]:.3~g}: %{customdata[2]:,} rows",
    )


def cell_labels(places: np.ndarray, values: np.ndarray, shades: np.ndarray, style: str) -> list[go.Scatter]:
    """The values of a square heatmap's shaded cells. A text trace takes the theme's colour, where a
    heatmap's own labels assume a white page."""
    traces = []
    for strong in (False, True):
        rows, columns = np.nonzero((shades > 0) & ((shades > 0.6) == strong))
        text, font = [f"{n:{style}}" for n in values[rows, columns]], {"color": "white"} if strong else {}
        position = {"x": places[columns], "y": places[rows]}
        traces.append(go.Scatter(**position, text=text, mode="text", textfont=font, hoverinfo="skip"))
    return traces


def marker_line(x: float) -> dict[str, Any]:
    """A shape that shows where a slider stands."""
    line = {"color": GREY, "dash": "dash", "width": 1.5}
    return {"type": "line", "x0": x, "x1": x, "yref": "paper", "y0": 0, "y1": 1, "line": line}


def percent_axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": title, "tickformat": ".1~%", "zeroline": False, **options}
