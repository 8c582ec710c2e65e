"""Charts for an HTML file that is read without a network, and printed."""

import plotly.graph_objects as go
from plotly.offline import get_plotlyjs

_WIDTH, _TALLEST = 680, 900  # pixels: fits between the margins of A4 and of US Letter


def library() -> str:
    """All of Plotly's script, to be written into the file once."""
    return get_plotlyjs()


def embed(figure: go.Figure) -> str:
    """The template is named, since importing Streamlit makes its own the default."""
    font = {"family": "system-ui, sans-serif", "size": 12, "color": "#1f2933"}
    drawn = go.Figure(figure).update_layout(template="plotly_white", width=_WIDTH, font=font)
    drawn.update_layout(height=min(figure.layout.height or _TALLEST, _TALLEST))
    config = {"displaylogo": False, "modeBarButtons": [["toImage", "resetScale2d"]], "responsive": False}
    return drawn.to_html(config=config, full_html=False, include_plotlyjs=False)
