"""Charts of models compared over several tables (the ZAYAN paper's Fig. 2)."""

import numpy as np
import pandas as pd
import plotly.graph_objects as go

from zayan_core.analysis.agreement import LEVEL
from zayan_core.charts.grids import grid, named_points
from zayan_core.charts.parts import percent_axis
from zayan_core.charts.style import ACCENT, GREY, colours, finish, named_axis, plain, rows_height, translucent


def critical_difference(ranks: pd.Series, difference: float, cliques: list[tuple[float, float]]) -> go.Figure:
    """Demšar's diagram. Models hang from their average rank, and a bar joins those not told apart."""
    ordered, last = ranks.sort_values(kind="stable"), len(ranks)
    left, bars = (last + 1) // 2, 0.5 + 0.4 * len(cliques)
    figure = go.Figure()
    for place, (name, rank) in enumerate(ordered.items()):
        depth, end = (bars + place, 1) if place < left else (bars + last - 1 - place, last)
        figure.add_scatter(
            x=[rank, rank, end],
            y=[0, depth, depth],
            mode="lines+markers",
            marker={"size": [9, 0, 0], "color": ACCENT},
            line={"color": GREY, "width": 1.2},
            hovertext=f"{plain(name)}: average rank {rank:.2f}",
            hoverinfo="text",
            cliponaxis=False,
        )
        side = {"xanchor": "right", "xshift": -4} if place < left else {"xanchor": "left", "xshift": 4}
        figure.add_annotation(x=end, y=depth, text=f"{plain(name)} ({rank:.2f})", showarrow=False, **side)
    for level, (low, high) in enumerate(cliques):
        figure.add_trace(_bar([low - 0.03, high + 0.03], 0.4 * (level + 1), 5))
    figure.add_trace(_bar([1, last], 0, 1).update(line_color=GREY))
    figure.add_trace(_bar([1, min(1 + difference, last)], bars + left, 2).update(mode="lines+markers"))
    beyond = ", more than the whole scale" if difference > last - 1 else ""
    label = f"Critical difference: {difference:.2f}{beyond}"
    figure.add_annotation(x=1, y=bars + left, text=label, showarrow=False, xanchor="left", yanchor="bottom")
    room = 0.36 * (last - 1)  # for the names
    xaxis = {"title": "Average rank (1 is best)", "side": "top", "tickvals": list(range(1, last + 1))}
    return finish(
        figure,
        int(130 + 32 * (bars + left)),
        xaxis=xaxis | {"range": [1 - room, last + room], "zeroline": False},
        yaxis={"visible": False, "range": [bars + left + 0.4, -0.2]},
        showlegend=False,
    )


def _bar(x: list[float], y: float, width: float) -> go.Scatter:
    return go.Scatter(x=x, y=[y, y], mode="lines", line={"color": ACCENT, "width": width}, hoverinfo="skip")


def pair_tests(p: pd.DataFrame) -> go.Figure:
    """Each pair's p, shaded where it is under the level."""
    values = p.to_numpy()
    shades = np.where(values < LEVEL, 0.35 + 0.65 * (values < LEVEL / 5), 0.0)
    text = np.where(values < 0.001, "<0.001", np.char.mod("%.3f", values))
    np.fill_diagonal(shades, np.nan)
    return grid(pd.DataFrame(text, p.index, p.columns), shades)


def profiles(steps: pd.DataFrame) -> go.Figure:
    """From `ranks.profiles`. It starts where the first curve leaves 100%."""
    figure, palette = go.Figure(), colours(steps["model"].unique())
    for name, curve in steps.groupby("model", sort=False):
        figure.add_scatter(
            x=curve["kappa"],
            y=curve["share"],
            name=plain(name),
            mode="lines",
            line={"shape": "vh", "color": palette[name]},
            hovertemplate="At least %{x} of the best on %{y} of the tables",
        )
    start = steps.loc[steps["kappa"] > 0, "kappa"].min() - 0.02
    xaxis = percent_axis("Accuracy as a share of the table's best (κ)", range=[start, 1.002])
    return finish(figure, 400, xaxis=xaxis, yaxis=percent_axis("Tables that reach it", range=[-0.03, 1.03]))


def boxes(scores: pd.DataFrame) -> go.Figure:
    """Each model's accuracies, with a dot for each table."""
    figure = go.Figure()
    for place, (name, colour) in enumerate(colours(scores.index).items()):
        known = scores.loc[name].dropna()
        figure.add_box(
            x=known,
            y0=place,
            orientation="h",
            marker_color=colour,
            boxpoints="all",
            pointpos=0,
            jitter=0.4,
            hovertext=[f"{plain(table)}: {score:.1%}" for table, score in known.items()],
            hoveron="points",
            hoverinfo="text",
        )
    yaxis = named_axis(scores.index, autorange="reversed")
    xaxis = percent_axis("Accuracy on each table", showgrid=True)
    return finish(figure, 100 + 36 * len(scores), xaxis=xaxis, yaxis=yaxis, showlegend=False)


def rank_against_accuracy(average: pd.DataFrame) -> go.Figure:
    """From `average_ranks`. A model that missed a table is grey, as its mean is of other tables."""
    marks = np.where(average["tables"] < average["tables"].max(), GREY, ACCENT)
    points = named_points(average["rank"], average["accuracy"], average.index, marks, "Rank %{x:.2f}")
    xaxis = {"title": "Average rank (1 is best)", "zeroline": False}
    return finish(go.Figure(points), 440, xaxis=xaxis, yaxis=percent_axis("Mean accuracy"))


def margins(found: pd.DataFrame) -> go.Figure:
    """From `ranks.margins`."""
    bars = go.Bar(
        x=100 * found["margin"],
        y=list(range(len(found))),
        orientation="h",
        marker_color=translucent(ACCENT, 0.75),
        text=[
            f"{100 * margin:.2f}: {plain(best)} {'over' if margin else 'ties with'} {plain(second)}"
            for best, second, margin in found[["best", "second", "margin"]].to_numpy()
        ],
        textposition="outside",
        hoverinfo="skip",
    )
    reach = [0, 100 * max(found["margin"].max(), 0.001) * 1.7]  # with room for the names
    xaxis = {"title": "Best minus second best, in points of accuracy", "range": reach, "showgrid": True}
    yaxis = named_axis(found["table"], autorange="reversed")
    return finish(go.Figure(bars), rows_height(len(found)), xaxis=xaxis, yaxis=yaxis)
