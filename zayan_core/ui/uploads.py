"""Getting files in: uploads, samples, and the options that a file is read with."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from pathlib import PurePath

import streamlit as st

from zayan_core.errors import ZayanError
from zayan_core.tables.options import MARK_NAMES, SEPARATORS, ReadOptions
from zayan_core.tables.table import Table
from zayan_core.ui import pickers, show
from zayan_core.workspace import samples
from zayan_core.workspace.datasets import Dataset, Source, add_dataset

FORMATS = "CSV, TSV, Excel or Parquet, zipped or not, with one row for each sample."
_ENCODINGS = [
    "utf-8",
    "utf-16",
    "cp1252",
    "cp1250",
    "cp1251",
    "cp1253",
    "cp1254",
    "cp1256",
    "gb18030",
    "shift_jis",
]


def on_upload(label: str, key: str, take: Callable[[bytes, str], object], help: str = FORMATS) -> None:
    """Hand a file's bytes and name to `take`, once. The workspace keeps it from then on, not the widget."""
    turn = st.session_state.get(f"{key}-turn", 0)
    if upload := st.file_uploader(label, key=f"{key}-{turn}", help=help):
        with show.errors_here():
            take(upload.getvalue(), upload.name)
            st.session_state[f"{key}-turn"] = turn + 1
            st.rerun()


def upload_dataset() -> None:
    on_upload(
        "Upload your samples",
        "table",
        lambda data, name: _open(Dataset(PurePath(name).stem, Source.store(data, name))),
    )


def offer_samples() -> None:
    if st.button("Use the Landsat sample", icon=":material/satellite_alt:", type="primary"):
        _open(samples.landsat())
        st.rerun()
    st.caption("6,435 pixels of soil and crop classes. Or download one of the paper's tables from UCI:")
    row = st.container(horizontal=True)
    for sample in samples.DOWNLOADS:
        if row.button(sample.name, help=sample.summary, icon=":material/cloud_download:"):
            with show.errors_here(), st.spinner("Downloading"):
                _open(samples.download(sample))
                st.rerun()


def _open(dataset: Dataset) -> None:
    pickers.choose("dataset", add_dataset(dataset))


def read_or_ask(source: Source, save: Callable[[Source], object], key: str) -> Table | None:
    """The table; or None, after showing why it cannot be read and the options that may put that right."""
    with show.errors_here(), st.spinner("Reading the table"):
        return source.load()
    with st.expander("Say how to read this file"):
        reading_form(source, save, key)
    return None


def reading_form(source: Source, save: Callable[[Source], object], key: str) -> None:
    """What was detected in a file, and the means to override it."""
    table = None
    with suppress(ZayanError):
        table = source.load()
    for note in table.notes if table else ():
        st.markdown(f"- {show.safe(note)}")
    with st.form(f"reading-{key}-{hash(source)}", border=False):
        choices = _reading_widgets(source.options, table)
        if st.form_submit_button("Read again"):
            with show.errors_here():
                save(replace(source, options=ReadOptions(**choices)))
                st.rerun()


def _reading_widgets(chosen: ReadOptions, table: Table | None) -> dict:
    found, row = table.options if table else ReadOptions(), st.container(horizontal=True)

    def hint(field: str) -> str:
        value = getattr(found, field)
        return (
            "Detect"
            if value is None or getattr(chosen, field) is not None
            else f"Detected: {MARK_NAMES.get(value, value)}"
        )

    def select(label: str, field: str, options: list[str], own: bool = False) -> str | None:
        value = getattr(chosen, field)
        every = list(dict.fromkeys([None, *options, value]))
        return row.selectbox(
            label,
            every,
            every.index(value),
            lambda each: hint(field) if each is None else MARK_NAMES.get(each, each),
            accept_new_options=own,
            placeholder=hint(field),
        )

    choices: dict = {"decimal": select("Decimal mark", "decimal", [".", ","])}
    if table is None or table.format == "csv":
        choices["separator"] = select("Separator", "separator", list(SEPARATORS.values()), own=True)
        choices["encoding"] = select("Encoding", "encoding", _ENCODINGS, own=True)
    if table is None or table.sheets:
        choices["sheet"] = select(
            "Sheet or file", "sheet", list(table.sheets if table else ()), own=table is None
        )
    if table is None or table.format != "parquet":
        about = "The line that holds the column names; 0 if there is none."
        choices["header_row"] = row.number_input(
            "Header row", 0, value=chosen.header_row, placeholder=hint("header_row"), help=about
        )
    about = "Values that mean missing, besides the usual ones such as NA and -9999."
    choices["nodata"] = st.multiselect(
        "Extra nodata values",
        chosen.nodata,
        chosen.nodata,
        accept_new_options=True,
        placeholder="Type a value, such as 0 or 255",
        help=about,
    )
    return choices
