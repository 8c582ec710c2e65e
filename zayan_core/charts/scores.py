"""Charts of a model's scores on its test rows."""

import textwrap

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from zayan_core.analysis import accuracy
from zayan_core.charts.parts import (
    KEY_ONLY,
    LEGEND_ABOVE,
    TINT,
    cell_labels,
    dots,
    error_bars,
    estimates,
    percent_axis,
    reference,
)
from zayan_core.charts.style import (
    ACCENT,
    GREY,
    RIVAL,
    colours,
    finish,
    named_axis,
    plain,
    rows_height,
    shortened,
    translucent,
)
from zayan_core.workspace.results import FOREST

_LABELLED_CLASSES = 20  # beyond this, the counts no longer fit in their cells
_UPRIGHT_CLASSES = 10  # up to this, names are wrapped so that they need not be slanted


def intervals(scores: pd.DataFrame, marks: list[str], title: str) -> go.Figure:
    """A dot and its interval for each row of `value`, `low` and `high`, named by the index."""
    figure = go.Figure()
    for position, ((name, row), colour) in enumerate(zip(scores.iterrows(), marks, strict=True)):
        if pd.isna(row["value"]):
            figure.add_annotation(x=0.5, xref="paper", y=position, text="not estimable", showarrow=False)
            continue
        figure.add_scatter(
            x=[row["value"]],
            y=[position],
            error_x={"array": [row["high"] - row["value"]], "arrayminus": [row["value"] - row["low"]]},
            marker={"color": colour, "size": 11},
            mode="markers+text",
            text=[f"{row['value']:.1%}"],
            textposition="top center",
            hovertext=f"{plain(name)}: {row['value']:.1%} ({row['low']:.1%} to {row['high']:.1%})",
            hoverinfo="text",
        )
    xaxis = percent_axis(title, showgrid=True)
    yaxis = named_axis(scores.index, range=[len(scores) - 0.6, -0.8])
    return finish(figure, 100 + 38 * len(scores), xaxis=xaxis, yaxis=yaxis, showlegend=False)


def model_comparison(accuracy: pd.Series, rivals: pd.DataFrame) -> go.Figure:
    scores = pd.concat([accuracy.to_frame("ZAYAN").T, rivals[accuracy.index]])
    marks = [ACCENT, *(RIVAL if name == FOREST else GREY for name in rivals.index)]
    return intervals(scores, marks, "Accuracy, with 95% interval")


def class_accuracy(by_class: pd.DataFrame) -> go.Figure:
    """Producer's and user's accuracy, from `class_scores`. Colour is for classes, so they differ in shape."""
    figure = go.Figure()
    kinds = (
        ("recall", accuracy.PRODUCERS, "circle", -0.17),
        ("precision", accuracy.USERS, "diamond-open", 0.17),
    )
    for score, label, symbol, shift in kinds:
        scores, marker = estimates(by_class, score), {"symbol": symbol, "size": 10, "line_width": 0}
        figure.add_scatter(x=[None], y=[None], mode="markers", marker=marker | {"color": GREY}, name=label)
        figure.add_scatter(
            x=scores["value"],
            y=np.arange(len(scores)) + shift,
            error_x=error_bars(scores) | {"color": GREY, "width": 0},
            mode="markers",
            marker=marker | {"color": list(colours(by_class["class"]).values())},
            hovertext=[
                f"{plain(name)}<br>{label}: {value:.1%} ({low:.1%} to {high:.1%})"
                for name, (value, low, high) in zip(by_class["class"], scores.to_numpy(), strict=True)
            ],
            hoverinfo="text",
            showlegend=False,
        )
    figure.update_traces(marker_line_width=2, selector={"marker_symbol": "diamond-open"})
    return finish(
        figure,
        120 + 40 * len(by_class),
        xaxis=percent_axis("Accuracy of the class, with 95% interval", showgrid=True),
        yaxis=named_axis(by_class["class"], range=[len(by_class) - 0.5, -0.5]),
        legend=LEGEND_ABOVE | KEY_ONLY,
    )


def recall_by_support(by_class: pd.DataFrame, support: np.ndarray) -> go.Figure:
    """Each class's recall against its number of training rows."""
    figure = go.Figure()
    for position, (name, colour) in enumerate(colours(by_class["class"]).items()):
        line = by_class.iloc[[position]].assign(support=support[position])
        figure.add_trace(dots(line, "support", "recall", plain(name), colour))
    xaxis = {"title": "Training rows of the class", "rangemode": "tozero", "hoverformat": ","}
    return finish(figure, 360, xaxis=xaxis, yaxis=percent_axis("Recall, with 95% interval"))


def roc(curves: pd.DataFrame, palette: dict[str, str], mark: tuple[float, float] | None = None) -> go.Figure:
    """From `roc_curves`. `mark` is a point of false alarms and share found."""
    figure = go.Figure(reference("Chance"))
    for name, curve in curves.groupby("class", sort=False):
        figure.add_scatter(
            x=curve["false_alarms"],
            y=curve["found"],
            name=plain(name),
            mode="lines",
            line_color=palette[name],
            hovertemplate="Finds %{y} with %{x} false alarms",
        )
    if mark:
        marker = {"size": 13, "symbol": "diamond", "color": RIVAL}
        figure.add_scatter(x=mark[:1], y=mark[1:], mode="markers", marker=marker, name="At the threshold")
    xaxis = percent_axis("Other rows that are flagged (false alarms)", range=[-0.01, 1.01])
    return finish(figure, 400, xaxis=xaxis, yaxis=percent_axis("Rows of the class that are found"))


def importance(found: pd.DataFrame, measure: str, title: str) -> go.Figure:
    """From `permutation_importance`. A bar is grey where its interval reaches zero."""
    scores = estimates(found, measure) * 100
    bars = go.Bar(
        x=scores["value"],
        y=list(range(len(found))),
        orientation="h",
        error_x=error_bars(scores) | {"color": GREY},
        marker_color=[ACCENT if low > 0 else translucent(GREY, 0.45) for low in scores["low"]],
        hovertext=[
            f"{plain(name)}: {value:.2f} ({low:.2f} to {high:.2f})"
            for name, (value, low, high) in zip(found["feature"], scores.to_numpy(), strict=True)
        ],
        hoverinfo="text",
    )
    yaxis = named_axis(found["feature"], autorange="reversed")
    return finish(
        go.Figure(bars), rows_height(len(found)), xaxis={"title": title, "showgrid": True}, yaxis=yaxis
    )


def confusion_matrix(counts: pd.DataFrame, height: int | None = None) -> go.Figure:
    """Shaded by the share of each true class, so that a small class reads as clearly as a large one."""
    values, names = counts.to_numpy(), [plain(name) for name in counts.index]
    heatmap = go.Heatmap(
        z=values / np.maximum(values.sum(axis=1, keepdims=True), 1),
        zmin=0,
        zmax=1,
        colorscale=[[0, translucent(GREY, 0.08)], [0.001, translucent(ACCENT, 0.14)], [1, ACCENT]],
        colorbar={"title": "Share of<br>true class", "tickformat": ".0%", "thickness": 12},
        hovertext=[
            [f"True {true}, predicted {called}: {n:,}" for called, n in zip(names, row, strict=True)]
            for true, row in zip(names, values, strict=True)
        ],
        hoverinfo="text",
        xgap=2,
        ygap=2,
    )
    figure = go.Figure(heatmap)
    if len(names) <= _LABELLED_CLASSES:
        figure.add_traces(cell_labels(np.arange(len(names)), values, np.asarray(heatmap.z), ","))
    xaxis = named_axis(counts.columns, title="Predicted class", range=[-0.5, len(names) - 0.5])
    yaxis = named_axis(counts.index, title="True class", range=[len(names) - 0.5, -0.5])
    height = height or min(rows_height(len(names)) + 160, 1100)
    return finish(figure, height, xaxis=xaxis, yaxis=yaxis, showlegend=False)


def error_matrix(counts: pd.DataFrame) -> go.Figure:
    """The confusion matrix under the field's names, with its totals and accuracies where they fit."""
    size, matrix = len(counts), accuracy.error_matrix(counts)
    figure = confusion_matrix(counts).update_xaxes(title="Predicted class (the map)", side="top")
    figure.update_yaxes(title="Reference class (the label)")
    if size > _LABELLED_CLASSES:
        return figure
    down, across = np.nonzero(matrix.notna().to_numpy() & (np.indices(matrix.shape).max(axis=0) >= size))
    text = [
        f"{matrix.iat[cell]:,.0f}" if max(cell) == size else f"<b>{matrix.iat[cell]:.1%}</b>"
        for cell in zip(down, across, strict=True)
    ]
    figure.add_scatter(x=across, y=down, text=text, mode="text", hoverinfo="skip")
    tint = {"fillcolor": TINT, "line_width": 0, "layer": "below"}
    figure.add_vrect(size - 0.48, size + 0.48, **tint).add_hrect(size - 0.48, size + 0.48, **tint)
    across_axis = named_axis(matrix.columns, range=[-0.5, size + 1.5])
    if size <= _UPRIGHT_CLASSES:
        lines = (textwrap.wrap(shortened(name), 12, break_long_words=False) for name in matrix.columns)
        across_axis["ticktext"] = ["<br>".join(map(plain, each)) for each in lines]
    figure.update_xaxes(across_axis)
    figure.update_yaxes(named_axis(matrix.index, range=[size + 1.5, -0.5]))
    return figure.update_layout(height=rows_height(size + 2) + 120)
