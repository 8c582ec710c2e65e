"""Putting text, tables and charts on a page. Users' text stays text, and everything can be downloaded."""

import re
import string
from collections.abc import Iterable
from typing import Any

import pandas as pd
import streamlit as st

from zayan_core.tables.write import frame_to_csv

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
# Streamlit makes emoji, icons, links and arrows after it has undone the escapes, so these are broken up.
_AFTER_ESCAPES = re.compile(r"(?<=:)(?=\S)|(?<=@)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)
_CHART_TOOLS = ["toImage", "zoom2d", "pan2d", "resetScale2d"]
_WORD_JOINER = "\u2060"


def safe(text: object) -> str:
    """Markdown that shows `text` as it is."""
    joined = _AFTER_ESCAPES.sub(_WORD_JOINER, " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


def error(problem: object) -> None:
    st.error(safe(problem), icon=":material/error:")


def warnings(sentences: Iterable[str]) -> None:
    """All in one box, so that they do not push the page's answer out of sight."""
    if lines := [safe(sentence) for sentence in sentences]:
        st.warning(
            "\n".join(f"- {line}" for line in lines) if lines[1:] else lines[0], icon=":material/warning:"
        )


def chart(figure: Any, name: str, key: str | None = None) -> None:
    image = {"filename": _slug(name), "scale": 2}
    config = {"displaylogo": False, "modeBarButtons": [_CHART_TOOLS], "toImageButtonOptions": image}
    st.plotly_chart(figure, key=key or _slug(name), config=config, alt=name)


def table(frame: pd.DataFrame, name: str, *, full: pd.DataFrame | None = None, **options: Any) -> None:
    """`full` is downloaded in place of a `frame` that was shortened or formatted for reading."""
    st.dataframe(frame, hide_index=True, placeholder="", alt=name, **options)
    download(frame if full is None else full, name)


def download(frame: pd.DataFrame, name: str) -> None:
    st.download_button(
        f"Download {name[0].lower()}{name[1:]}",
        lambda: frame_to_csv(frame),
        f"{_slug(name)}.csv",
        "text/csv",
        on_click="ignore",
        type="tertiary",
        icon=":material/download:",
    )


def percent_range(value: float, low: float, high: float) -> str:
    return "not estimable" if pd.isna(value) else f"{value:.1%} ({low:.1%} to {high:.1%})"


def _slug(name: str) -> str:
    return name.lower().replace(" ", "-")
