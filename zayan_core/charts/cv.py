"""Cross-validation: each fold's accuracy, and the whole with its interval."""

import pandas as pd
import plotly.graph_objects as go

from zayan_core.charts.parts import LEGEND_ABOVE, dots_by_place, percent_axis
from zayan_core.charts.style import ACCENT, RIVAL, finish, named_axis


def main_chart(tables: dict[str, pd.DataFrame]) -> go.Figure:
    folds, figure = tables["folds"], go.Figure()
    count = int(folds["fold"].max()) if len(folds) else 0
    models = folds.groupby("model", sort=False)
    for (name, lines), colour, shift in zip(models, (ACCENT, RIVAL), (-0.08, 0.08), strict=False):
        marker = {"color": colour, "size": 9, "symbol": "circle-open", "line_width": 2}
        place = {"x": lines["fold"] - 1 + shift, "y": lines["accuracy"]}
        figure.add_scatter(
            **place, mode="markers", marker=marker, name=name, legendgroup=name, hovertemplate="%{y:.1%}"
        )
        if "scores" in tables:
            whole = tables["scores"][tables["scores"]["model"] == name]
            figure.add_trace(
                dots_by_place(whole, "accuracy", name, colour, count + shift).update(showlegend=False)
            )
    axis = named_axis([*(f"Fold {number + 1}" for number in range(count)), "All folds"])
    return finish(
        figure, 320, xaxis=axis, yaxis=percent_axis("Accuracy"), legend=LEGEND_ABOVE, showlegend=True
    )
