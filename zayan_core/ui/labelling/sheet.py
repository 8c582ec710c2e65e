"""The annotator's rows as an editable table."""

import pandas as pd
import streamlit as st

from zayan_core.errors import ZayanError
from zayan_core.labelling.words import SURENESS_NAMES, answer_names, beside
from zayan_core.ui import show
from zayan_core.ui.labelling.annotator import table_height
from zayan_core.workspace.answers import SURENESS, Annotator, Answer, add_answers, standing_answers
from zayan_core.workspace.studies import Study, load_deck

_NUMBER, _LABEL, _SURE = "Row", "Your label", "How sure"


def show_sheet(study: Study, annotator: Annotator, rows: pd.DataFrame) -> None:
    """The editor tracks edits against its input, so it keeps the input that it opened with."""
    names, state = answer_names(load_deck(study).classes), st.session_state
    key = "locked-sheet" if study.closed else "sheet"
    if key not in state:
        state["sheet-opened"], state["sheet-saved"] = _answers(annotator, rows, names), {}
    frame = beside(state["sheet-opened"], rows).reset_index(drop=True)
    st.data_editor(
        frame,
        key=key,
        height=table_height(frame),
        hide_index=True,
        placeholder="",
        disabled=True if study.closed else [name for name in frame if name not in (_LABEL, _SURE)],
        column_config={
            _NUMBER: st.column_config.NumberColumn(pinned=True, width=50),
            _LABEL: st.column_config.SelectboxColumn(options=list(names.values()), pinned=True, width=170),
            _SURE: st.column_config.SelectboxColumn(options=SURENESS, pinned=True, width=110),
        },
        on_change=_save_edits,
        args=(key, annotator, names),
    )
    if study.closed:
        st.caption("The sheet is locked. Rows without an answer can still be labelled on the cards.")
        return
    # After a restart of the app the editor comes back with its edits, and with no call of `on_change`.
    _save_edits(key, annotator, names)
    done = len(standing_answers(annotator.id))
    st.caption(f"{done:,} of {len(rows):,} saved. Double-click a cell under *{_LABEL}* to choose.")


def _answers(annotator: Annotator, rows: pd.DataFrame, names: dict[int, str]) -> pd.DataFrame:
    given = pd.DataFrame(map(dict, standing_answers(annotator.id).values()), columns=["row", "label", "sure"])
    given = given.set_index("row").reindex(rows.index)
    texts = pd.DataFrame({_LABEL: given["label"].map(names), _SURE: given["sure"].map(SURENESS_NAMES)})
    texts.insert(0, _NUMBER, range(1, len(rows) + 1))
    return texts.astype({_LABEL: "string", _SURE: "string"})


def _save_edits(key: str, annotator: Annotator, names: dict[int, str]) -> None:
    """The editor reports all its edits each time. Storing old ones again could undo another tab's work."""
    state = st.session_state
    opened, saved = state["sheet-opened"], state["sheet-saved"]
    edits = {int(at): dict(edit) for at, edit in state[key]["edited_rows"].items()}
    try:
        standing, answers = standing_answers(annotator.id), []
        for at in sorted(edits.keys() | saved.keys()):
            row, start = opened.index[at], opened.iloc[at].dropna().to_dict()
            now, before = start | edits.get(at, {}), start | saved.get(at, {})
            if now != before:
                same = row in standing and now.get(_LABEL) == before.get(_LABEL)
                label = standing[row]["label"] if same else _code(names, now.get(_LABEL))
                answers.append(Answer(row, label, _code(SURENESS_NAMES, now.get(_SURE))))
        add_answers(annotator, answers, "sheet")
    except ZayanError as problem:
        st.toast(
            show.safe(f"Your last change is not saved yet. {problem}"),
            icon=":material/error:",
            duration="infinite",
        )
    else:
        state["sheet-saved"] = edits


def _code(names: dict[int, str], text: str | None) -> int | None:
    return next((code for code, name in names.items() if name == text), None)
