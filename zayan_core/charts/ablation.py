"""Ablations: each variant's paired difference from the full model, and accuracy along a curve.

Every mark's first `customdata` is its variant's position, so that a click can choose it.
"""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from zayan_core.analysis.wording import number, ranges
from zayan_core.charts import grids
from zayan_core.charts.parts import LEGEND_ABOVE, error_bars, estimates, marker_line, percent_axis
from zayan_core.charts.style import (
    ACCENT,
    GREY,
    PALETTE,
    RIVAL,
    WRONG,
    finish,
    named_axis,
    plain,
    rows_height,
)
from zayan_core.experiments.ablation import BETTER, NOISE, SAME, WORSE

_VERDICTS = {
    WORSE: (WRONG, "circle"),
    BETTER: (ACCENT, "circle"),
    NOISE: (GREY, "circle"),
    SAME: (GREY, "diamond"),
}
_CHANGE = "Change in accuracy from the full model, in points"
_MODELS = {
    "Full model": ACCENT,
    "Random forest": RIVAL,
    "No pretraining": PALETTE[2],
    "No consistency": PALETTE[3],
}


def main_chart(tables: dict[str, pd.DataFrame]) -> go.Figure:
    variants, axes = tables["variants"], tables["axes"].iloc[0]
    if axes["kind"] == "table":
        return differences(variants, sections=True)
    return {"sweep": _sweep, "grid": _grid, "curve": _curve}[axes["kind"]](variants, axes)


def differences(variants: pd.DataFrame, sections: bool = False) -> go.Figure:
    """A row for each variant. With `sections`, each value of `y` gets a heading."""
    compared = variants[variants["against"] != variants.index]
    labels: list[str] = []
    places: list[int] = []
    for heading, lines in compared.groupby(
        compared["y"] if sections else np.zeros(len(compared)), sort=False
    ):
        labels += [f"<b>{plain(heading)}</b>"] * sections
        places += range(len(labels), len(labels) + len(lines))
        labels += map(plain, lines["name"])
    figure = go.Figure(_marks(compared.assign(place=places), across=True))
    yaxis = named_axis(labels, range=[len(labels) - 0.4, -0.6]) | {"ticktext": labels}
    layout = {"xaxis": {"title": _CHANGE, "showgrid": True}, "yaxis": yaxis, "shapes": [marker_line(0)]}
    return finish(figure, 120 + 22 * max(len(labels), 4), **layout, legend=LEGEND_ABOVE, showlegend=True)


def _marks(lines: pd.DataFrame, across: bool) -> list[go.Scatter]:
    traces = []
    for verdict, (colour, symbol) in _VERDICTS.items():
        if len(own := lines[lines["verdict"] == verdict]):
            points = 100 * estimates(own, "change")
            value, place = ("x", "y") if across else ("y", "x")
            trace = {value: points["value"], place: own["place"], f"error_{value}": error_bars(points)}
            marker = {"color": colour, "symbol": symbol, "size": 10}
            traces.append(go.Scatter(**trace, mode="markers", marker=marker, name=verdict, **_hover(own)))
    return traces


def _hover(lines: pd.DataFrame) -> dict[str, object]:
    texts = zip(lines["name"], ranges(lines, "accuracy"), ranges(lines, "change", "points"), strict=True)
    return {
        "customdata": lines.index.tolist(),
        "hovertext": [
            f"{plain(name)}<br>Accuracy {score}<br>Change {change}" for name, score, change in texts
        ],
        "hoverinfo": "text",
        "unselected": {"marker": {"opacity": 1}},
    }


def _sweep(variants: pd.DataFrame, axes: pd.Series) -> go.Figure:
    lines = variants.iloc[1:].assign(place=range(len(variants) - 1))
    thread = {"line": {"color": GREY, "width": 1}, "hoverinfo": "skip", "showlegend": False}
    figure = go.Figure([go.Scatter(x=lines["place"], y=100 * lines["change"], mode="lines", **thread)])
    figure.add_traces(_marks(lines, across=False))
    xaxis = named_axis(lines["x"], title=plain(axes["x"]), range=[-0.5, len(lines) - 0.5])
    yaxis = {"title": "Change from the full model, in points", "zeroline": True, "zerolinecolor": GREY}
    return finish(figure, 380, xaxis=xaxis, yaxis=yaxis, legend=LEGEND_ABOVE, showlegend=True)


def _grid(variants: pd.DataFrame, axes: pd.Series) -> go.Figure:
    """A change that is within noise is in brackets, and hardly coloured."""
    lines = variants.iloc[1:]
    clear, text = (
        lines["verdict"].isin([BETTER, WORSE]),
        lines["change"].map(lambda each: number(each, "points")),
    )
    shade = lines["change"] / max(np.nan_to_num(lines["change"].abs().max()), 0.05) * np.where(clear, 1, 0.3)
    across, down = (pd.Index(lines[name].unique()) for name in ("x", "y"))
    cells = pd.DataFrame(
        text.where(lines["verdict"] != NOISE, "(" + text + ")").to_numpy().reshape(len(across), -1).T
    )
    figure = grids.grid(
        cells.set_axis(across, axis=1).set_axis(down), shade.to_numpy().reshape(len(across), -1).T
    )
    place = {"x": across.get_indexer(lines["x"]), "y": down.get_indexer(lines["y"])}
    unseen = {"size": 30, "opacity": 0}  # a heatmap's own cells cannot be clicked, so the nearest of these is
    figure.update_traces(hoverinfo="skip").update_layout(hovermode="closest", hoverdistance=-1)
    # Without a colour for selected text, Plotly fades all the other text after a click.
    figure.update_traces(selected_textfont_color=GREY, selector={"mode": "text"})
    figure.add_scatter(**place, mode="markers", marker=unseen, **_hover(lines) | {"unselected": None})
    titles = {"xaxis_title": plain(axes["x"]), "yaxis_title": plain(axes["y"])}
    return figure.update_layout(height=150 + 44 * len(down), **titles)


def _curve(variants: pd.DataFrame, axes: pd.Series) -> go.Figure:
    levels, figure = pd.Index(variants["x"].unique()), go.Figure()
    models = variants.groupby("y", sort=False)
    for number_, (name, lines) in enumerate(models):
        scores, shift = estimates(lines, "accuracy"), 0.07 * (number_ - (len(models) - 1) / 2)
        look = {
            "line_color": _MODELS[str(name)],
            "marker_size": 9,
            "error_y": error_bars(scores) | {"thickness": 1},
        }
        place = {"x": levels.get_indexer(lines["x"]) + shift, "y": scores["value"]}
        figure.add_scatter(**place, mode="lines+markers", name=name, **look, **_hover(lines))
    xaxis = named_axis(levels, title=plain(axes["x"]), range=[-0.5, len(levels) - 0.5])
    finish(figure, 420, xaxis=xaxis, yaxis=percent_axis("Accuracy"), legend=LEGEND_ABOVE)
    return figure.update_layout(margin_t=60)  # the legend is too wide to stand beside the chart's tools


def class_changes(classes: pd.DataFrame) -> go.Figure:
    """One variant's change in the share of each class that is found."""
    points = 100 * estimates(classes, "change")
    tone = np.select([points["low"] > 0, points["high"] < 0], [ACCENT, WRONG], GREY)
    trace = go.Scatter(
        x=points["value"],
        y=np.arange(len(classes)),
        mode="markers",
        marker={"color": tone, "size": 9},
        error_x=error_bars(points) | {"color": GREY},
        hovertext=ranges(classes, "change", "points"),
        hoverinfo="text",
    )
    yaxis = named_axis(classes["class"], range=[len(classes) - 0.5, -0.5])
    xaxis = {"title": "Change in the share that is found, in points"}
    return finish(
        go.Figure(trace), rows_height(len(classes)), xaxis=xaxis, yaxis=yaxis, shapes=[marker_line(0)]
    )
