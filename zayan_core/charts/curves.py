"""Loss curves, for one run as it trains or for several side by side."""

import pandas as pd
import plotly.graph_objects as go
from plotly.subplots import make_subplots

from zayan_core.charts.style import colours, finish, plain

PANELS = {
    "contrastive": "Stage 1: contrastive loss",
    "redundancy": "Stage 1: redundancy",
    "cross_entropy": "Stage 2: cross-entropy",
    "preservation": "Stage 2: preservation loss",
    "validation_loss": "Validation loss",
    "validation_accuracy": "Validation accuracy",
}


def loss_curves(histories: dict[str, pd.DataFrame]) -> go.Figure:
    """A column for each stage and one for validation, from each run's `history_`."""
    titles = list(PANELS.values())
    figure = make_subplots(
        2, 3, subplot_titles=titles[::2] + titles[1::2], vertical_spacing=0.2, horizontal_spacing=0.07
    )
    for name, colour in colours(histories).items():
        history = histories[name].reindex(columns=["step", *PANELS])
        for index, metric in enumerate(PANELS):
            points = history.dropna(subset=metric)
            trace = go.Scatter(
                x=points["step"].tolist(),
                y=points[metric].tolist(),
                name=plain(name),
                meta=metric,
                legendgroup=name,
                showlegend=index == 0 and len(histories) > 1,
                mode="lines+markers",
                marker={"size": 3},
                line={"color": colour},
                hovertemplate="Step %{x}: %{y}",
            )
            figure.add_trace(trace, row=index % 2 + 1, col=index // 2 + 1)
    figure.update_annotations(font_size=14).update_yaxes(hoverformat=".4~g")
    figure.update_xaxes(rangemode="tozero").update_xaxes(title="Step", row=2)
    # On the training axis, a validation curve visibly ends where its rows rejoin.
    figure.update_xaxes(matches="x2", col=3).update_yaxes(tickformat=".1~%", hoverformat=".1%", row=2, col=3)
    return finish(figure, 440, legend={"orientation": "h", "y": -0.2})
