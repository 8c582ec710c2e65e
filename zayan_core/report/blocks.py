"""What a report is made of. All text is plain: the template escapes it."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from zayan_core.analysis.wording import number

MOST_LINES = 100


@dataclass(frozen=True)
class Heading:
    text: str


@dataclass(frozen=True)
class Warnings:
    sentences: list[str]


@dataclass(frozen=True)
class Facts:
    """Names and values, a pair to a line. `dense` sets them in two columns."""

    pairs: dict[str, str]
    dense: bool = False


@dataclass(frozen=True, eq=False)
class Chart:
    figure: Any
    caption: str


@dataclass(frozen=True, eq=False)
class Table:
    frame: pd.DataFrame
    caption: str

    @property
    def lines(self) -> list[list[str]]:
        return [[_cell(value) for value in line] for line in self.frame.head(MOST_LINES).itertuples(False)]

    @property
    def left_off(self) -> int:
        return max(len(self.frame) - MOST_LINES, 0)

    @property
    def numeric(self) -> list[bool]:
        """Which columns hold figures, and so are set flush right."""
        columns = zip(*self.lines, strict=True)
        return [
            place > 0
            and all(not text or text[0] in "0123456789+−<" or text == "not estimable" for text in texts)
            for place, texts in enumerate(columns)
        ]


@dataclass(frozen=True, eq=False)
class Matrix:
    """From `accuracy.error_matrix`."""

    frame: pd.DataFrame
    caption: str


Block = str | Heading | Warnings | Facts | Chart | Table | Matrix


@dataclass(frozen=True)
class Section:
    """A string among its blocks is a paragraph."""

    title: str
    blocks: list[Block]


def _cell(value: object) -> str:
    if isinstance(value, float):
        return number(value, ".4g")
    if isinstance(value, bool):
        return "yes" if value else "no"
    return f"{value:,}" if isinstance(value, int) else "" if pd.isna(value) else str(value)
