"""The Data page's detail, a function for each tab. Summaries are computed once for each dataset."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath
from typing import Any

import pandas as pd
import streamlit as st

from zayan_core.charts import data as charts
from zayan_core.tables import profile
from zayan_core.tables.phrases import count, quoted
from zayan_core.tables.schema import Role
from zayan_core.tables.write import default_suffix
from zayan_core.ui import show
from zayan_core.workspace import versions
from zayan_core.workspace.datasets import Dataset

_PREVIEW_CELLS = 20_000
_MAP_POINTS = 10_000


def summary(function: Callable[..., pd.DataFrame], dataset: Dataset, *arguments: Any) -> pd.DataFrame:
    """`function(table, schema, *arguments)`, remembered. The result is shared, so do not change it."""
    return _summary(function.__name__, dataset.to_json(), arguments, function, dataset)


@st.cache_resource(max_entries=64, show_spinner="Looking through the table")
def _summary(name: str, key: str, arguments: tuple, _function: Callable, _dataset: Dataset) -> pd.DataFrame:
    return _function(_dataset.source.load(), _dataset.schema(), *arguments)


def unasked_changes(dataset: Dataset) -> str:
    """What was set aside or merged, and where to change that."""
    schema, sentences = dataset.schema(), []
    if unused := schema.unused:
        sentences.append(f"Not used as features: {quoted(unused)} (see Columns).")
    spellings = summary(profile.label_spellings, dataset)
    if merged := list(spellings.loc[spellings["class"].duplicated(), "class"].dropna().unique()):
        sentences.append(f"Several labels were merged into {quoted(merged)} (see Classes).")
    if unlabelled := [text for text in spellings.loc[spellings["class"].isna(), "as_typed"] if text.strip()]:
        sentences.append(f"Taken to mean no label: {quoted(unlabelled)} (see Classes).")
    return " ".join(sentences)


def preview(dataset: Dataset) -> None:
    frame, target = dataset.source.load().frame, dataset.schema().target
    head = frame.head(min(200, max(10, _PREVIEW_CELLS // frame.shape[1])))
    st.caption(
        f"The first {len(head):,} of {count(len(frame), 'row')}, as understood. Missing cells are blank."
    )
    order = sorted(head.columns, key=lambda name: name != target)
    show.table(head[order], "Table as read", full=frame)


def quality(dataset: Dataset) -> None:
    columns = summary(profile.columns_summary, dataset)
    gaps = columns.loc[columns["missing"] > 0, ["name", "missing", "nodata"]].sort_values(
        "missing", ascending=False
    )
    if len(gaps):
        st.markdown(
            f"**{count(gaps['missing'].sum(), 'missing cell')}** in {count(len(gaps), 'column')}, of which "
            f"{gaps['nodata'].sum():,} held a nodata value or a stray word. Rows with gaps are still used."
        )
        show.table(gaps.set_axis(["Column", "Missing", "Of which nodata"], axis="columns"), "Missing cells")
    else:
        st.markdown("**No missing cells.**")
    copies = summary(profile.duplicate_summary, dataset)
    if len(copies):
        st.markdown(
            f"**{count(copies['repeat'].sum(), 'duplicate row')}**, with the same features as an earlier "
            "one. Sets of duplicates with conflicting labels: "
            f"{copies.loc[copies['conflict'], 'set'].nunique():,}."
        )
        listed = copies.sort_values("conflict", ascending=False, kind="stable")[
            ["set", "line", "class", "conflict"]
        ]
        listed = listed.set_axis(["Set", "Line in the file", "Class", "Labels conflict"], axis="columns")
        show.table(listed.head(1000), "Duplicates", full=listed)
    else:
        st.markdown("**No duplicate rows.**")


def profiles(dataset: Dataset, palette: dict[str, str]) -> None:
    numeric = dataset.schema().named(Role.numeric)
    if not numeric or not palette:
        st.info("Profiles need a target and at least one number feature.")
        return
    shown = 6 if len(palette) <= 20 else 3
    chosen = st.multiselect(
        "Features", numeric, numeric[:: max(1, len(numeric) // shown)][:shown], max_selections=12
    )
    if chosen:
        ranges = summary(profile.class_profiles, dataset, tuple(chosen))
        show.chart(charts.profile_boxes(ranges, palette), "Class profiles")
        st.caption(
            "Each box spans the middle half of a class, and its whiskers the middle 90%, in the "
            "feature's own units. Boxes that do not overlap mark a feature that tells those classes apart."
        )
        show.download(ranges, "Class profiles")


def locations(dataset: Dataset, palette: dict[str, str]) -> None:
    table, schema = dataset.source.load(), dataset.schema()
    if not (schema.x and schema.y):
        st.info(
            "Give two columns the roles X coordinate and Y coordinate, under Columns, to see where the "
            "samples lie."
        )
        return
    points = pd.DataFrame({name: table.numbers(name) for name in (schema.x, schema.y)})
    points[schema.target] = schema.labels(table) if schema.target else None
    if len(points) > _MAP_POINTS:
        st.caption(f"A random {_MAP_POINTS:,} of the {len(points):,} rows.")
        points = points.sample(_MAP_POINTS, random_state=0)
    show.chart(charts.sample_map(points, palette), "Sample locations")
    if not schema.group:
        st.caption(
            "Neighbouring samples resemble each other. If yours come in fields or plots, give that "
            "column the role Group."
        )


def download_corrected(version: Dataset) -> None:
    file = f"{PurePath(version.source.name).stem}-corrected{default_suffix(version.source.load())}"
    show.download_file("The corrected table", partial(versions.corrected_file, version), file)
