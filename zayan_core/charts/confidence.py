"""Charts of how far a model's confidence can be believed."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from zayan_core.charts.parts import LEGEND_ABOVE, band, dots, histogram, marker_line, percent_axis, reference
from zayan_core.charts.style import ACCENT, GREY, RIVAL, WRONG, finish, translucent


def reliability_diagram(bins: pd.DataFrame) -> go.Figure:
    """From `reliability`. The bars show where the rows are, since thin bins stray by chance."""
    rows = go.Bar(
        x=(bins["start"] + bins["end"]) / 2,
        y=bins["rows"] / bins["rows"].sum(),
        width=(bins["end"] - bins["start"]) * 0.95,
        name="Share of the rows",
        marker_color=translucent(GREY, 0.3),
        hovertext=[f"{rows:,} rows" for rows in bins["rows"]],
        hoverinfo="text",
    )
    accuracy = dots(bins, "confidence", "accuracy", "Accuracy", ACCENT, "lines+markers")
    figure = go.Figure([rows, reference("Perfectly calibrated"), accuracy])
    xaxis, yaxis = (
        percent_axis(title, range=[0, 1.02]) for title in ("Confidence", "Accuracy, with 95% interval")
    )
    return finish(figure, 380, xaxis=xaxis, yaxis=yaxis, legend=LEGEND_ABOVE)


def coverage_chart(curve: pd.DataFrame, title: str, threshold: float | None = None) -> go.Figure:
    """From `coverage_curve`, with a line at the chosen `threshold`."""
    accuracy = band(curve, "threshold", "accuracy", "Accuracy on the rows kept", ACCENT)
    figure = go.Figure([*accuracy, *band(curve, "threshold", "coverage", "Rows kept", RIVAL)])
    return finish(
        figure,
        340,
        xaxis=percent_axis(title, range=[0, 1]),
        yaxis=percent_axis("Share, with 95% interval", range=[0, 1.02]),
        legend=LEGEND_ABOVE,
        shapes=[] if threshold is None else [marker_line(threshold)],
    )


def margin_histogram(margins: pd.DataFrame, kind: str, title: str) -> go.Figure:
    """One kind of `margins`, for the rows that are right and those that are wrong."""
    edges = np.linspace(-1 if kind == "signed_margin" else 0, 1, 21)
    sides = (("Right", margins["right"], ACCENT), ("Wrong", ~margins["right"], WRONG))
    figure = go.Figure(
        [histogram(margins.loc[rows, kind], edges, name, colour) for name, rows, colour in sides]
    )
    yaxis = percent_axis("Share of the right, or wrong, rows")
    return finish(figure, 340, xaxis=percent_axis(title), yaxis=yaxis, legend=LEGEND_ABOVE)
