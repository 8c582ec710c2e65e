"""One colour a class, the same in every chart and in every map."""

from collections.abc import Iterable

# Okabe and Ito's colours, then Paul Tol's: distinct with colour blindness, and visible in both themes.
PALETTE = (
    *("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00"),
    *("#999933", "#7B68C8", "#DDCC77", "#44AA99", "#AA4499", "#CC6677"),
)
_NAMES = (
    *("blue", "orange", "green", "pink", "sky", "red"),
    *("olive", "violet", "sand", "teal", "purple", "rose"),
)
NAMED = dict(zip(_NAMES, PALETTE, strict=True)) | {"grey": "#8C8C8C", "brown": "#8C5A2B", "white": "#F5F5F5"}


def colours(names: Iterable[str]) -> dict[str, str]:
    """Give it a dataset's classes in their usual order, and each keeps its colour on every page."""
    return {name: _shade(*divmod(place, len(PALETTE))) for place, name in enumerate(names)}


def _shade(turn: int, place: int) -> str:
    """Further classes take the palette again, lighter and darker by turns, so that no two share a colour."""
    share, towards = 0.55 * ((turn + 1) // 2 * 0.618 % 1), 255 * (turn % 2)
    mixed = (round(value + share * (towards - value)) for value in bytes.fromhex(PALETTE[place][1:]))
    return f"#{bytes(mixed).hex().upper()}"
