"""A search: its history, its trials' settings, and what they say about each setting."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from zayan_core.charts.parts import LEGEND_ABOVE, error_bars, estimates, marker_line, percent_axis
from zayan_core.charts.style import ACCENT, GREY, RIVAL, SCALE, finish, named_axis, plain, rows_height
from zayan_core.config import SETTINGS


def main_chart(tables: dict[str, pd.DataFrame]) -> go.Figure:
    """Each trial's accuracy in turn, and the best so far (the paper's Figure A.9)."""
    trials = tables["trials"]
    complete, figure = trials[trials["state"] == "complete"], go.Figure()
    best = trials["accuracy"].where(trials["state"] == "complete").cummax().ffill()
    line = {"color": ACCENT, "shape": "hv", "width": 1.5}
    figure.add_scatter(
        x=trials["trial"], y=best, mode="lines", line=line, name="Best so far", hoverinfo="skip"
    )
    marks = (
        ("Untuned", trials[:1], {"color": RIVAL, "symbol": "diamond", "size": 12}),
        ("Complete", complete[1:], {"color": ACCENT, "size": 9}),
        (
            "Pruned (estimated)",
            trials[trials["state"] == "pruned"],
            {"color": GREY, "symbol": "circle-open", "size": 8},
        ),
    )
    for name, lines, marker in marks:
        place = {"x": lines["trial"], "y": lines["accuracy"], "hovertemplate": "Trial %{x}: %{y:.1%}"}
        figure.add_scatter(**place, mode="markers", marker=marker, name=name)
    xaxis = {"title": "Trial", "dtick": 1 if len(trials) < 12 else None, "zeroline": False}
    return finish(figure, 360, xaxis=xaxis, yaxis=percent_axis("Accuracy in the search"), legend=LEGEND_ABOVE)


def parallel(tables: dict[str, pd.DataFrame]) -> go.Figure:
    """A line a trial, coloured by its accuracy (Figure A.7). The best lines are drawn last."""
    accuracy = 100 * tables["trials"]["accuracy"].dropna().sort_values()
    axes = [
        _axis(tables["values"].loc[accuracy.index, name], log) for name, log in tables["space"].to_numpy()
    ]
    axes.append({"label": "Accuracy (%)", "values": accuracy, "tickformat": ".1f"})
    line = {"color": accuracy, "colorscale": SCALE}
    figure = go.Figure(
        go.Parcoords(dimensions=axes, line=line, labelangle=-25, rangefont_color="rgba(0,0,0,0)")
    )
    return finish(figure, 500, margin={"l": 70, "r": 70, "t": 110, "b": 24})


def _axis(values: pd.Series, logarithmic: bool) -> dict[str, object]:
    scale = np.log10 if logarithmic else np.asarray
    ticks = np.unique(values)
    if len(ticks) > 5:
        spread = (np.geomspace if logarithmic else np.linspace)(ticks[0], ticks[-1], 5)
        ticks = np.unique([float(f"{tick:.2g}") for tick in spread])
    return {
        "label": plain(SETTINGS[str(values.name)].title),
        "values": scale(values.to_numpy(float)),
        "range": scale([min(ticks[0], values.min()), max(ticks[-1], values.max())]),
        "tickvals": scale(ticks),
        "ticktext": [f"{tick:g}" for tick in ticks],
    }


def _by_setting(trace: go.Bar | go.Scatter, table: pd.DataFrame, **layout: object) -> go.Figure:
    yaxis = named_axis([SETTINGS[name].title for name in table["setting"]], range=[len(table) - 0.5, -0.5])
    figure = go.Figure(trace.update(y=np.arange(len(table))))
    return finish(figure, rows_height(len(table)), yaxis=yaxis, **layout)


def importance(table: pd.DataFrame) -> go.Figure:
    bars = go.Bar(
        x=table["share"], orientation="h", marker_color=ACCENT, hovertemplate="%{x:.1%}<extra></extra>"
    )
    return _by_setting(bars, table, xaxis=percent_axis("Share of the explained variation (fANOVA)"))


def correlations(table: pd.DataFrame) -> go.Figure:
    r = estimates(table, "r")
    marker = {"color": np.where((r["low"] > 0) | (r["high"] < 0), ACCENT, GREY), "size": 9}
    bars = error_bars(r) | {"color": GREY}
    dots = go.Scatter(
        x=r["value"], mode="markers", marker=marker, error_x=bars, hovertemplate="%{x:.2f}<extra></extra>"
    )
    return _by_setting(
        dots, table, xaxis={"title": "Correlation with accuracy", "range": [-1, 1]}, shapes=[marker_line(0)]
    )
