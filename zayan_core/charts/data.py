"""Charts of a table itself: its classes, their profiles, and where the samples lie."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from zayan_core.charts.style import GREY, finish, named_axis, plain, rows_height

_ACROSS = 3


def class_bars(counts: pd.Series, palette: dict[str, str]) -> go.Figure:
    """Rows by class. A class without a colour, such as one that is left out, is grey."""
    bars = go.Bar(
        x=counts.tolist(),
        y=list(range(len(counts))),
        orientation="h",
        marker_color=[palette.get(name, GREY) for name in counts.index],
        text=[f"{rows:,}" for rows in counts],
        textposition="outside",
        cliponaxis=False,
        hovertext=[f"{plain(name)}: {rows:,} ({rows / counts.sum():.1%})" for name, rows in counts.items()],
        hoverinfo="text",
    )
    xaxis = {"title": "Rows", "range": [0, 1.12 * max(counts, default=1)]}
    return finish(
        go.Figure(bars),
        rows_height(len(counts)),
        xaxis=xaxis,
        yaxis=named_axis(counts.index, autorange="reversed"),
    )


def profile_boxes(profiles: pd.DataFrame, palette: dict[str, str]) -> go.Figure:
    """A panel for each feature, in its own units, with a box for each class, from `class_profiles`."""
    features, classes = list(profiles["feature"].unique()), list(profiles["class"].unique())
    lines = -(-len(features) // _ACROSS)
    height = lines * (rows_height(len(classes)) - 20)
    titles = [plain(name) for name in features]
    figure = make_subplots(
        lines, _ACROSS, shared_yaxes=True, subplot_titles=titles, vertical_spacing=70 / height
    )
    panels = [features.index(name) for name in profiles["feature"]]
    boxes = [
        go.Box(
            y=[classes.index(row["class"])],
            **{
                part: [row[f"p{rank}"]]
                for part, rank in (
                    ("lowerfence", 5),
                    ("q1", 25),
                    ("median", 50),
                    ("q3", 75),
                    ("upperfence", 95),
                )
            },
            orientation="h",
            marker_color=palette.get(row["class"], GREY),
            line_width=1.5,
            hoverinfo="x",
        )
        for row in profiles.to_dict("records")
    ]
    figure.add_traces(boxes, [n // _ACROSS + 1 for n in panels], [n % _ACROSS + 1 for n in panels])
    figure.update_annotations(font_size=14).update_yaxes(
        named_axis(classes, range=[len(classes) - 0.5, -0.5])
    )
    return finish(figure, height, showlegend=False)


def sample_map(points: pd.DataFrame, palette: dict[str, str]) -> go.Figure:
    """The columns are x, y and the class, under the user's own names. Both axes have the same scale."""
    x, y, labels = (points.iloc[:, index] for index in range(3))
    figure = go.Figure()
    for name in [None, *palette]:
        chosen = ~labels.isin(list(palette)) if name is None else labels == name
        if chosen.any():
            marker = {"color": palette.get(name or "", GREY), "size": 4 if len(points) > 2000 else 7}
            figure.add_scatter(
                x=np.asarray(x[chosen]),
                y=np.asarray(y[chosen]),
                mode="markers",
                marker=marker,
                name=plain(name or "No class"),
            )
    xaxis = {"title": plain(x.name), "tickformat": ",~f", "zeroline": False}
    yaxis = xaxis | {"title": plain(y.name), "scaleanchor": "x"}
    return finish(figure, 520, xaxis=xaxis, yaxis=yaxis, legend={"itemsizing": "constant"})
