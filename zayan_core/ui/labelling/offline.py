"""Sheets for labelling offline: the downloads, and the import of a filled one."""

from functools import partial

import streamlit as st

from zayan_core.labelling import sheets
from zayan_core.labelling.intake import read_sheet
from zayan_core.labelling.merging import Merge, merge
from zayan_core.tables.phrases import count, quote
from zayan_core.ui import show
from zayan_core.workspace import answers, studies
from zayan_core.workspace.studies import Study


def exchange(study: Study) -> None:
    out, back = st.columns([2, 3], gap="large")
    deck = studies.load_deck(study)
    with out:
        st.markdown("**Send out a blind sheet**")
        with st.container(horizontal=True):
            for suffix, label in zip(sheets.SUFFIXES, ("Excel sheet", "CSV sheet"), strict=True):
                show.download_button(
                    label, partial(sheets.blind_sheet, deck, suffix), f"study-{study.id}-sheet{suffix}"
                )
        st.caption(
            "The Excel sheet has a drop-down, each class's ranges and training examples. With the "
            "CSV, send these too:"
        )
        with st.container(gap=None):
            for title, frame in sheets.guide(deck).items():
                show.download(frame, title)
        st.markdown("**Keep the key to yourself**")
        show.download_button(
            "Owner's key", partial(sheets.take_key, study, ".csv"), f"study-{study.id}-key.csv"
        )
        st.caption(
            "It has the recorded labels and the model's answers. If you take it before closing, the "
            "results say so."
        )
    with back:
        st.markdown("**Import a filled sheet**")
        with show.errors_here():
            _import(study)


def _import(study: Study) -> None:
    turn = st.session_state.get("import-turn", 0)
    if done := st.session_state.pop("imported", None):
        st.success(show.safe(done))
    upload = st.file_uploader("Filled sheet", key=f"import-{study.id}-{turn}", label_visibility="collapsed")
    if not upload:
        return
    filled = read_sheet(upload.getvalue(), upload.name, study=study)
    if len(filled.problems):
        show.warnings(
            [
                f"{count(len(filled.problems), 'line')} cannot be used. Correct the sheet and upload "
                "it again, or import the rest."
            ]
        )
        show.table(
            filled.problems.set_axis(["Line", "Row id", "Problem", "Found"], axis="columns"), "Problems"
        )
    name = st.text_input("Who filled it in?", max_chars=answers.LONGEST_NAME, key=f"who-{turn}")
    seen = st.checkbox("They had seen these rows' labels before", key=f"seen-{turn}")
    found = merge(filled, name) if name.strip() else None
    overwrite = _review(found) if found else False
    rows = len(found.new) + overwrite * len(found.changed) if found else len(filled.answers)
    if st.button(f"Import {count(rows, 'answer')}", type="primary", disabled=not rows):
        found = found or merge(filled, name)
        found.store(seen=seen, overwrite=overwrite)
        st.session_state["imported"] = f"Imported {count(rows, 'answer')} of {quote(found.annotator)}."
        st.session_state["import-turn"] = turn + 1
        st.rerun()


def _review(found: Merge) -> bool:
    """Whether the owner asks for the stored answers to be replaced."""
    late = (
        ["The study is closed, so these answers will be marked unblinded."]
        if found.sheet.study.closed
        else []
    )
    show.warnings([*found.notes, *late])
    if same := len(found.sheet.answers) - len(found.new) - len(found.changed):
        st.caption(f"Already stored: {count(same, 'answer')}.")
    if not found.changed:
        return False
    st.markdown(
        show.safe(
            f"The sheet differs from {count(len(found.changed), 'stored answer')} of "
            f"{quote(found.annotator)}:"
        )
    )
    show.table(found.changes.set_axis(["Row id", "Stored", "In the sheet"], axis="columns"), "Differences")
    return st.checkbox(
        "Replace the stored answers with the sheet's", key=f"overwrite-{found.changes.to_json()}"
    )
