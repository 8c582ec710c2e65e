"""Charts of a model under damage and stress."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from zayan_core.charts.parts import (
    LEGEND_ABOVE,
    band,
    dots,
    dots_by_place,
    histogram,
    marker_line,
    percent_axis,
    reference,
)
from zayan_core.charts.style import ACCENT, GREY, PALETTE, RIVAL, finish, named_axis

_REGIME_COLOURS = (ACCENT, *PALETTE[2:4], PALETTE[7])


def damage_curves(curve: pd.DataFrame, title: str, style: str, level: float | None = None) -> go.Figure:
    """From `damage_curve`. `style` formats the levels, and `level` is marked."""
    figure = go.Figure()
    for column, name, colour in (("rival", "Random forest", RIVAL), ("accuracy", "ZAYAN", ACCENT)):
        if column in curve:
            figure.add_traces(band(curve, "level", column, name, colour, mode="lines+markers"))
    if "agreement" in curve:
        figure.add_trace(band(curve, "level", "agreement", "Neighbours agree", GREY, line_dash="dot")[1])
    return finish(
        figure,
        400,
        xaxis={"title": title, "tickformat": style, "zeroline": False},
        yaxis=percent_axis("Accuracy, with 95% interval", range=[0, 1.02]),
        legend=LEGEND_ABOVE,
        shapes=[] if level is None else [marker_line(level)],
    )


def sanity_chart(modes: pd.DataFrame, guessing: float) -> go.Figure:
    """From `sanity_modes`, with a line at the accuracy of always giving the commonest class."""
    figure = go.Figure()
    for column, name, colour, shift in (
        ("accuracy", "ZAYAN", ACCENT, -0.08),
        ("rival", "Random forest", RIVAL, 0.08),
    ):
        if column in modes:
            figure.add_trace(dots_by_place(modes, column, name, colour, shift))
    figure.add_trace(reference("Commonest class", ends := [-0.5, len(modes) - 0.5], [guessing] * 2))
    yaxis = percent_axis("Accuracy, with 95% interval", range=[0, 1.02])
    return finish(figure, 360, xaxis=named_axis(modes["mode"], range=ends), yaxis=yaxis, legend=LEGEND_ABOVE)


def votes_chart(votes: pd.DataFrame) -> go.Figure:
    """From `augmented_votes`."""
    figure = go.Figure(dots(votes, "views", "change", "Change", ACCENT, "lines+markers"))
    xaxis = {"title": "Disturbed copies that vote", "tickvals": votes["views"]}
    yaxis = percent_axis("Change in accuracy, with 95% interval", zeroline=True, zerolinecolor=GREY)
    return finish(figure, 320, xaxis=xaxis, yaxis=yaxis)


def unfamiliar_chart(rows: pd.DataFrame, classes: int) -> go.Figure:
    """From `unfamiliar_rows`: a line of two histograms for each regime."""
    regimes = list(rows["regime"].unique())
    figure = make_subplots(len(regimes), 2, shared_xaxes=True, vertical_spacing=0.05, horizontal_spacing=0.06)
    for line, (regime, colour) in enumerate(zip(regimes, _REGIME_COLOURS, strict=True), start=1):
        for side, (name, most) in enumerate((("confidence", 1), ("entropy", np.log(classes))), start=1):
            bars = histogram(
                rows.loc[rows["regime"] == regime, name], np.linspace(0, most, 26), regime, colour
            )
            figure.add_trace(bars.update(legendgroup=regime, showlegend=side == 1), line, side)
    figure.update_yaxes(tickformat=".0%", nticks=3).update_xaxes(tickformat=".0%", col=1)
    figure.update_xaxes(title="Confidence", row=len(regimes), col=1)
    figure.update_xaxes(title="Entropy (nats): higher is less sure", row=len(regimes), col=2)
    return finish(figure, 420, legend=LEGEND_ABOVE, bargap=0.05)


def sensitivity_chart(rows: pd.DataFrame) -> go.Figure:
    """One step of `local_sensitivity`."""
    edges = np.linspace(0, max(rows["change"].max(), 1e-6), 41)
    figure = go.Figure(histogram(rows["change"], edges, "Test rows", ACCENT))
    xaxis = {"title": "Length of the change in the logits"}
    return finish(figure, 320, xaxis=xaxis, yaxis=percent_axis("Share of the rows"), bargap=0.05)
