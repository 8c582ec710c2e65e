"""Putting text, tables and charts on a page. Users' text stays text, and everything can be downloaded."""

import re
import string
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from pathlib import PurePath
from typing import Any, NamedTuple

import pandas as pd
import streamlit as st
from streamlit.runtime import memory_media_file_storage

from zayan_core.analysis.intervals import ENDS
from zayan_core.analysis.wording import number
from zayan_core.analysis.wording import percent_range as percent_range
from zayan_core.analysis.wording import ranges as ranges
from zayan_core.errors import ZayanError
from zayan_core.tables.table import Table
from zayan_core.tables.write import default_suffix, frame_to_csv, write_table

PERCENT_BAR = st.column_config.ProgressColumn(
    format="percent", min_value=0, max_value=1, step=0.01, width=130
)

_PUNCTUATION = re.compile(f"[{re.escape(string.punctuation)}]")
# Streamlit makes emoji, icons, links and arrows after it has undone the escapes, so these are broken up.
_AFTER_ESCAPES = re.compile(r"(?<=:)(?=\S)|(?<=@)|(?<=www)(?=\.)|(?<=[-<>~])(?=[->=])", re.IGNORECASE)
_CHART_TOOLS = ["toImage", "zoom2d", "pan2d", "resetScale2d"]
_WORD_JOINER = "\u2060"


# Streamlit knows a download of over 1 MB by its name, length and three samples, so a table with one more
# corrected label would be served as the one before. It has no option for this.
memory_media_file_storage._PARTIAL_HASH_THRESHOLD = sys.maxsize  # type: ignore[misc]


def safe(text: object) -> str:
    """Markdown that shows `text` as it is."""
    joined = _AFTER_ESCAPES.sub(_WORD_JOINER, " ".join(str(text).split()))
    return _PUNCTUATION.sub(r"\\\g<0>", joined)


def error(problem: object) -> None:
    st.error(safe(problem), icon=":material/error:")


@contextmanager
def errors_here() -> Iterator[None]:
    """Show a problem in its place, and go on with the rest of the page."""
    try:
        yield
    except ZayanError as problem:
        error(problem)


def warnings(sentences: Iterable[str]) -> None:
    """All in one box, so that they do not push the page's answer out of sight."""
    if lines := [safe(sentence) for sentence in sentences]:
        st.warning(
            "\n".join(f"- {line}" for line in lines) if lines[1:] else lines[0], icon=":material/warning:"
        )


def chart(figure: Any, name: str, key: str | None = None) -> None:
    st.plotly_chart(figure, key=key or _slug(name), config=_config(name, _CHART_TOOLS), alt=name)


def pick_points(figure: Any, name: str) -> list[int]:
    """A chart in which points can be lassoed. It gives their `customdata`."""
    config = _config(name, ["lasso2d", "select2d", *_CHART_TOOLS])
    event = st.plotly_chart(figure, key=_slug(name), config=config, alt=name, on_select="rerun")
    return sorted({point["customdata"] for point in event.selection.points})


def clickable(figure: Any, name: str, target: str) -> None:
    """A click on a point puts its `customdata` in the session's state, under `target`."""
    key = f"{_slug(name)}-{target}"

    def clicked() -> None:
        for point in st.session_state[key].selection.points:
            st.session_state[target] = point.get("customdata")

    options: dict[str, Any] = {"on_select": clicked, "selection_mode": "points"}
    st.plotly_chart(figure, key=key, config=_config(name, _CHART_TOOLS), alt=name, **options)


def _config(name: str, tools: list[str]) -> dict[str, Any]:
    image = {"filename": _slug(name), "scale": 2}
    return {"displaylogo": False, "modeBarButtons": [tools], "toImageButtonOptions": image}


def tabs(
    key: str, views: Mapping[str, Callable[..., object]], *arguments: object, default: str | None = None
) -> None:
    """Only the open tab's view is called, with the `arguments`."""
    opened = st.tabs(list(views), default=default, key=key, on_change="rerun")
    for tab, view in zip(opened, views.values(), strict=True):
        if tab.open:
            with tab:
                view(*arguments)


def choice(label: str, options: Mapping[str, str], key: str) -> str:
    """A row of buttons, one of which is always chosen: at first, the first. `options` has their labels."""
    chosen = st.segmented_control(
        label,
        list(options),
        default=next(iter(options)),
        format_func=options.__getitem__,
        required=True,
        key=key,
        persist_state="session",
    )
    return str(chosen)


@contextmanager
def form(label: str, icon: str, submit: str, key: str) -> Iterator[None]:
    """Widgets behind a button, which take effect together. A new key is what closes it afterwards."""
    sent = st.session_state.get(f"{key}-sent", 0)
    with (
        st.popover(label, icon=f":material/{icon}:", key=f"{key}-{sent}"),
        st.form(key, border=False, width=400),
    ):
        yield
        st.form_submit_button(
            submit, type="primary", on_click=st.session_state.update, args=[{f"{key}-sent": sent + 1}]
        )


class Number(NamedTuple):
    """A figure at the top of a view, with a few words under it and an explanation on hover."""

    label: str
    value: str | None
    under: str
    about: str | None = None


def numbers(*figures: Number) -> None:
    row = st.container(horizontal=True)
    for label, value, under, about in figures:
        row.metric(label, value, under, "off", delta_arrow="off", help=about, border=True)


def estimate(label: str, line: pd.Series, name: str, about: str, style: str = ".1%") -> Number:
    """The columns `name`, `name_low` and `name_high`. The style "points" is for a change in a share."""
    value, low, high = (number(line[name + end], style) for end in ENDS)
    unit = " points" * (style == "points")
    if not value:
        return Number(label, None, "not estimable", about)
    return Number(label, value + unit, f"{low} to {high}" if low else "too few rows for an interval", about)


def estimates(line: pd.Series, about: Mapping[str, tuple[str, ...]]) -> list[Number]:
    """`about` has each score's label, its explanation, and perhaps its style."""
    return [estimate(label, line, name, *rest) for name, (label, *rest) in about.items()]


def table(frame: pd.DataFrame, name: str, *, full: pd.DataFrame | None = None, **options: Any) -> None:
    """`full` is downloaded in place of a `frame` that was shortened or formatted for reading."""
    st.dataframe(frame, hide_index=True, placeholder="", alt=name, **options)
    download(frame if full is None else full, name)


def table_height(frame: pd.DataFrame, most: int) -> int:
    """Pixels for the header and up to `most` lines."""
    return 38 + 35 * min(len(frame), most)


def download_rows(name: str, table: Table, added: pd.DataFrame, ending: str) -> None:
    """The user's own rows as they were typed, for a GIS, with the columns of `added`."""
    suffix = default_suffix(table)
    file = f"{PurePath(table.name).stem}-{_slug(ending)}{suffix}"
    download_file(name, partial(write_table, table, added, suffix), file)


def download(frame: pd.DataFrame, name: str) -> None:
    download_file(name, lambda: frame_to_csv(frame), f"{_slug(name)}.csv")


def download_file(name: str, make: Callable[[], bytes], file: str) -> None:
    label = f"Download {name if name[1].isupper() else name[0].lower() + name[1:]}"
    download_button(label, make, file, type="tertiary")


def download_button(label: str, make: Callable[[], bytes | str], file: str, **options: Any) -> None:
    """`make` is called only on a click."""
    st.download_button(label, make, file, on_click="ignore", icon=":material/download:", **options)


def _slug(name: str) -> str:
    return name.lower().replace("'", "").replace(" ", "-")
