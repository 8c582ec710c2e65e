"""A table's predictions, and their downloads."""

from collections.abc import Callable
from functools import partial
from pathlib import PurePath

import numpy as np
import pandas as pd
import streamlit as st

from zayan_core.analysis.predictions import Predictions, model_schema, trust_warnings
from zayan_core.charts.data import class_bars
from zayan_core.charts.maps import dissimilarity_bars
from zayan_core.errors import ZayanError
from zayan_core.maps import geojson
from zayan_core.palette import colours
from zayan_core.tables.table import Table
from zayan_core.tables.write import SUFFIXES, default_suffix, write_table
from zayan_core.ui import diagnostics, show
from zayan_core.ui.models import model_of, predictions_of
from zayan_core.ui.predict import trust
from zayan_core.workspace.datasets import Source
from zayan_core.workspace.runs import Run

_SHOWN = 100


def show_rows(run: Run, source: Source, rows: np.ndarray | None) -> None:
    table, found = source.load(), predictions_of(run, source, rows)
    classified = int(found.columns["prediction"].count())
    show.warnings([*trust_warnings(found.outside, classified, found.shifts), *found.warnings, *table.doubts])
    left, right = st.columns(2, gap="large", vertical_alignment="center")
    with left:
        show.numbers(
            show.Number("Rows classified", f"{classified:,}", f"of {len(found.columns):,}"),
            trust.outside_number(found.outside, classified, "row"),
        )
        _download(run, source, found.columns)
    with right.container(height=380 if len(found.classes) > 10 else "content", border=False):
        counts = found.columns["prediction"].value_counts().reindex(found.classes, fill_value=0)
        show.chart(class_bars(counts, colours(found.classes)), "Rows predicted in each class")
    views: dict[str, Callable[[Run], None]] = {
        "Rows": lambda _: _rows(table, found.columns.head(_SHOWN), "The first {:,} rows:"),
        "Where not to trust it": lambda _: _untrusted(table, found),
        "Shifted features": lambda _: trust.show_shifts(found.shifts, "These rows"),
    }
    diagnostics.tabs(run, "rows-tab", views)


def _download(run: Run, source: Source, added: pd.DataFrame) -> None:
    table, flags = source.load(), ", and whether the model is applicable to the row" * ("applicable" in added)
    st.caption(
        show.safe(
            f"You get the rows of {table.name} back as they came, followed by the prediction, its confidence "
            f"and each class's probability{flags}."
        )
    )
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    suffix = bar.selectbox(
        "Format", [*SUFFIXES, geojson.SUFFIX], SUFFIXES.index(default_suffix(table)), width=120
    )
    make = (
        _points(run, source, added)
        if suffix == geojson.SUFFIX
        else partial(write_table, table, added, suffix)
    )
    file = f"{PurePath(table.name).stem}-predictions{suffix}"
    with bar:
        show.download_button("Download predictions", make or bytes, file, type="primary", disabled=not make)


def _points(run: Run, source: Source, added: pd.DataFrame) -> Callable[[], bytes] | None:
    """Ask where the rows are. None until that is known."""
    table, row = source.load(), st.container(horizontal=True)
    numbers = [name for name in table.cells if table.is_numeric(name)]
    x, y = (
        row.selectbox(
            label, numbers, numbers.index(usual) if usual in numbers else None, placeholder="Column"
        )
        for label, usual in zip(
            ("Easting or longitude", "Northing or latitude"), _usual(run, source), strict=True
        )
    )
    about = "The EPSG code that your GIS shows for the layer. Longitude and latitude are usually EPSG:4326."
    crs = row.text_input("Coordinate system", placeholder="EPSG:32633", help=about, max_chars=40)
    if not (x and y and crs):
        st.caption("GeoJSON needs each row's coordinates, and the system that they are in.")
        return None
    try:
        places = _places(source, x, y, crs)
    except ZayanError as problem:
        show.error(problem)
        return None
    (west, south), (east, north) = np.nanmin(places, axis=0), np.nanmax(places, axis=0)
    lost = int(np.isnan(places[added.index, 0]).sum())
    st.caption(
        f"Check the place: longitude {west:.4f} to {east:.4f}, latitude {south:.4f} to {north:.4f} (WGS 84)."
        + f" Rows without coordinates ({lost:,}) are kept, without a point." * bool(lost)
    )
    return partial(geojson.write_points, table, added, places)


@diagnostics.remembered(4)
def _usual(run: Run, source: Source) -> tuple[str | None, str | None]:
    return geojson.coordinate_columns(source.load(), model_schema(model_of(run)))


@diagnostics.remembered(2)
def _places(source: Source, x: str, y: str, crs: str) -> np.ndarray:
    return geojson.locate(source.load(), x, y, crs)


def _rows(table: Table, added: pd.DataFrame, caption: str) -> None:
    first = added.filter(["prediction", "confidence", "applicable", "dissimilarity"])
    own = table.frame.iloc[added.index, :50].drop(columns=added.columns, errors="ignore")
    columns = {
        "confidence": st.column_config.ProgressColumn(format="percent", min_value=0, max_value=1, step=0.001),
        "applicable": st.column_config.CheckboxColumn(help="Whether the row is like the training rows."),
        "dissimilarity": st.column_config.NumberColumn(
            format="%.2f", help="Above 1 is unlike the training rows."
        ),
    }
    st.caption(caption.format(len(added)))
    shown = pd.concat(
        [first.astype({"applicable": "boolean"} if "applicable" in first else {}), own], axis="columns"
    )
    st.dataframe(shown, hide_index=True, placeholder="", column_config=columns)


def _untrusted(table: Table, found: Predictions) -> None:
    if found.outside is None:
        st.info(trust.NO_ROWS)
        return
    known = found.columns.dropna(subset="applicable")
    if len(known):
        show.chart(dissimilarity_bars(known), "Dissimilarity from the training rows")
    st.caption(
        f"{trust.MEANING} Rows right of the dashed line are flagged, and so is filler: one number "
        "throughout, or every feature's mean or median."
    )
    if len(flagged := known[known["applicable"] == 0].sort_values("dissimilarity", ascending=False)):
        _rows(table, flagged.head(_SHOWN), "The {:,} most dissimilar of the flagged rows:")
        show.download_rows("Flagged rows", table, flagged, "flagged")
