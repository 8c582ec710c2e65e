"""Charts of a model's scores on its test rows."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from zayan_core.charts.style import ACCENT, GREY, colours, finish, named_axis, plain, rows_height, translucent

_LABELLED_CLASSES = 20  # beyond this, the counts no longer fit in their cells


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
    xaxis = {"title": title, "tickformat": ".1~%", "showgrid": True, "zeroline": False}
    yaxis = named_axis(scores.index, range=[len(scores) - 0.6, -0.8])
    return finish(figure, 100 + 38 * len(scores), xaxis=xaxis, yaxis=yaxis, showlegend=False)


def model_comparison(accuracy: pd.Series, rivals: pd.DataFrame) -> go.Figure:
    scores = pd.concat([accuracy.to_frame("ZAYAN").T, rivals[accuracy.index]])
    return intervals(scores, [ACCENT, *[GREY] * len(rivals)], "Accuracy, with 95% interval")


def class_recall(by_class: pd.DataFrame) -> go.Figure:
    scores = by_class.set_index("class")[["recall", "recall_low", "recall_high"]]
    marks = list(colours(scores.index).values())
    title = "Share of the class that is found (recall), with 95% interval"
    return intervals(scores.set_axis(["value", "low", "high"], axis="columns"), marks, title)


def confusion_matrix(counts: pd.DataFrame) -> go.Figure:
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
        # A text trace takes the theme's colour, where the heatmap's own labels assume a white page.
        for strong in (False, True):
            rows, columns = np.nonzero((values > 0) & ((np.asarray(heatmap.z) > 0.6) == strong))
            text, font = [f"{n:,}" for n in values[rows, columns]], {"color": "white"} if strong else {}
            figure.add_scatter(x=columns, y=rows, text=text, mode="text", textfont=font, hoverinfo="skip")
    xaxis = named_axis(counts.columns, title="Predicted class", range=[-0.5, len(names) - 0.5])
    yaxis = named_axis(counts.index, title="True class", range=[len(names) - 0.5, -0.5])
    return finish(
        figure, min(rows_height(len(names)) + 160, 1100), xaxis=xaxis, yaxis=yaxis, showlegend=False
    )
