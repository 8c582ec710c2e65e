"""Pictures of the learned space beside the raw one, and of one row in it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from zayan_core.charts.parts import LEGEND_ABOVE, TINT, dots_by_place, percent_axis, reference
from zayan_core.charts.style import (
    GREY,
    PALETTE,
    SCALE,
    colours,
    finish,
    named_axis,
    plain,
    rows_height,
    shortened,
)
from zayan_core.tables.labels import class_order

SPACES = {"learned": "Learned space", "raw": "Raw features"}
_LABELLED = 40  # points whose names fit beside them


def point_map(
    points: pd.DataFrame,
    hover: Sequence[str],
    shades: pd.Series,
    palette: dict[str, str] | None = None,
    labels: Sequence[str] = (),
) -> go.Figure:
    """A panel for each `space` of `points`. A point's `customdata` is its position in `hover` and `shades`.

    `shades` colours the points: on a scale if it holds many numbers, and otherwise by `palette`.
    """
    spaces = list(points["space"].unique())
    figure = make_subplots(
        1, len(spaces), subplot_titles=[SPACES[name] for name in spaces], horizontal_spacing=0.03
    )
    texts, layers = np.array([plain(text) for text in hover]), _layers(shades, palette)
    names = (
        np.array([plain(shortened(name, 20)) for name in labels]) if 0 < len(labels) <= _LABELLED else None
    )
    for column, space in enumerate(spaces, start=1):
        x, y = points.loc[points["space"] == space, ["x", "y"]].to_numpy().T
        for name, rows, marker in layers:
            trace = go.Scatter(
                x=x[rows],
                y=y[rows],
                customdata=rows.tolist(),
                name=name,
                legendgroup=name,
                showlegend=column == 1 and bool(name),
                mode="markers" if names is None else "markers+text",
                text=None if names is None else names[rows],
                textposition="top center",
                cliponaxis=names is None,
                marker={"size": 10 if len(x) < 200 else 6 if len(x) < 2000 else 4} | marker,
                hovertext=texts[rows],
                hoverinfo="text",
            )
            figure.add_trace(trace, 1, column)
    bare = {"showticklabels": False, "showgrid": False, "zeroline": False}
    figure.update_xaxes(bare).update_yaxes(bare).update_layout(plot_bgcolor=TINT)
    title = plain(shortened(str(shades.name), 24))
    legend: dict[str, Any] = {"itemsizing": "constant", "title": title}
    if any("coloraxis" in marker for *_, marker in layers):
        figure.update_layout(coloraxis=_scale(shades, title))
        legend = {"y": 0, "yanchor": "bottom"}
    return finish(
        figure.update_annotations(font_size=14, yshift=4),
        400,
        dragmode="lasso",
        legend=legend,
        showlegend=True,
    )


def _layers(
    shades: pd.Series, palette: dict[str, str] | None
) -> list[tuple[str, np.ndarray, dict[str, Any]]]:
    """Each trace's name, points and marker. Points without a colour lie underneath."""
    if palette is None and shades.dtype.kind in "iuf" and shades.nunique() > len(PALETTE):
        known = shades.notna().to_numpy()
        layers = [("", known, {"color": shades.to_numpy()[known], "coloraxis": "coloraxis"})]
    else:
        shades = shades.astype(object).map(
            lambda v: f"{v:.10g}" if isinstance(v, float) else str(v), "ignore"
        )
        palette = palette or colours(class_order(shades.value_counts().index[: len(PALETTE)]))
        layers = [
            (plain(shortened(name, 24)), shades == name, {"color": colour})
            for name, colour in palette.items()
        ]
        layers.insert(0, ("(other)", shades.notna() & ~shades.isin(list(palette)), {"color": GREY}))
    layers.insert(0, ("(none)", shades.isna(), {"color": GREY, "symbol": "x-thin-open"}))
    return [(name, np.flatnonzero(rows), marker) for name, rows, marker in layers if rows.any()]


def _scale(shades: pd.Series, title: object) -> dict[str, Any]:
    """A few outliers must not take the whole scale."""
    low, high = shades.quantile([0.02, 0.98])
    limits = {"cmin": low, "cmax": high} if low < high else {}
    return {
        "colorscale": SCALE,
        "colorbar": {"title": title, "thickness": 12, "len": 0.85, "y": 1, "yanchor": "top"},
        **limits,
    }


def probability_bars(proba: pd.Series, palette: dict[str, str]) -> go.Figure:
    """One row's likeliest classes."""
    top = proba.nlargest(8)
    bars = go.Bar(
        x=top,
        y=list(range(len(top))),
        orientation="h",
        marker_color=[palette[name] for name in top.index],
        texttemplate="%{x:.1%}",
        textposition="outside",
        hoverinfo="skip",
    )
    xaxis = percent_axis("Probability", range=[0, 1.2], tickvals=[0, 0.5, 1])
    return finish(
        go.Figure(bars), rows_height(len(top)), xaxis=xaxis, yaxis=named_axis(top.index, autorange="reversed")
    )


def spectra(tables: dict[str, pd.DataFrame], size: str, title: str) -> go.Figure:
    """From `spectrum`: the column `size` on a log scale, and the cumulative share."""
    figure = make_subplots(1, 2, horizontal_spacing=0.1)
    for (name, table), colour in zip(tables.items(), PALETTE, strict=False):
        for column, y in enumerate((size, "cumulative"), start=1):
            trace = go.Scatter(
                x=table["component"],
                y=table[y],
                name=name,
                legendgroup=name,
                showlegend=column == 1,
                mode="lines+markers" if len(table) < 60 else "lines",
                line_color=colour,
                hovertemplate="Component %{x}: %{y}",
            )
            figure.add_trace(trace, 1, column)
    most = max(map(len, tables.values()))
    figure.update_xaxes(
        title="Component", type="log" if most > 12 else "linear", dtick="D2" if most > 12 else 1
    )
    figure.update_xaxes(minorloglabels="complete")
    figure.update_yaxes(title=title, type="log", exponentformat="power", dtick=1, hoverformat=".3~g", col=1)
    figure.update_yaxes(percent_axis("Cumulative share", range=[0, 1.02]), col=2)
    return finish(figure, 340, legend=LEGEND_ABOVE)


def neighbour_chart(scores: pd.DataFrame, head: float) -> go.Figure:
    """From `neighbour_scores` for each `space`, with a line at the model's own accuracy."""
    figure, ks = go.Figure(), list(scores["k"].unique())
    for (space, name), colour, shift in zip(SPACES.items(), PALETTE, (-0.04, 0.04), strict=False):
        part = scores[scores["space"] == space]
        figure.add_trace(dots_by_place(part, "accuracy", name, colour, shift, mode="lines+markers"))
    figure.add_trace(reference("The model itself", ends := [-0.3, len(ks) - 0.7], [head] * 2))
    xaxis = named_axis(ks, title="Nearest training rows that vote (k)", range=ends)
    return finish(
        figure, 320, xaxis=xaxis, yaxis=percent_axis("Accuracy, with 95% interval"), legend=LEGEND_ABOVE
    )
