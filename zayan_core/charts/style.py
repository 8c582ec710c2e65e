"""What all charts share: colours, margins, and users' names shown as they were typed."""

import html
from collections.abc import Iterable

import plotly.graph_objects as go

from zayan_core.palette import PALETTE as PALETTE
from zayan_core.palette import colours as colours

ACCENT, RIVAL, WRONG, GREY = PALETTE[0], PALETTE[1], PALETTE[5], "#8C8C8C"


SCALE = ["#5B3A9B", "#2C7FB8", "#21A585", "#7AD151", "#E8C51B"]  # clear of both themes' backgrounds


def translucent(colour: str, opacity: float) -> str:
    red, green, blue = bytes.fromhex(colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"


RIGHT_AND_WRONG = {"Right": translucent(ACCENT, 0.45), "Wrong": WRONG}


def plain(text: object) -> str:
    """Plotly reads tags and entities in any text."""
    return html.escape(str(text), quote=False)


def shortened(name: str, most: int = 32) -> str:
    return name if len(name) <= most else name[: most - 1] + "…"


def named_axis(names: Iterable[object], **options: object) -> dict[str, object]:
    """An axis with names at 0, 1, 2…, so that Plotly cannot take them for numbers or dates."""
    labels = [plain(shortened(str(name))) for name in names]
    return {
        "tickvals": list(range(len(labels))),
        "ticktext": labels,
        "showgrid": False,
        "zeroline": False,
        **options,
    }


def finish(figure: go.Figure, height: int, **layout: object) -> go.Figure:
    """`uirevision` keeps the user's zoom while a live chart is redrawn."""
    usual = {"height": height, "margin": {"l": 8, "r": 8, "t": 32, "b": 8}, "uirevision": "kept"}
    return figure.update_layout(usual, **layout)


def rows_height(rows: int) -> int:
    return 100 + max(rows, 3) * (28 if rows <= 20 else 18)
