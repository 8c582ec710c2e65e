"""What an annotator's link opens. Like the cards and the sheet, it has the study's deck and never its key."""

import hashlib

import pandas as pd
import streamlit as st

from zayan_core.errors import ZayanError
from zayan_core.labelling.words import beside
from zayan_core.tables.phrases import count
from zayan_core.ui import show
from zayan_core.ui.labelling import cards
from zayan_core.workspace.answers import LONGEST_NAME, Annotator, introduce
from zayan_core.workspace.studies import Deck, Study, load_deck

_READING_CARDS = (
    "The upright line is this row's value, dashed if it is off the scale. A class's box holds the middle "
    "half of its training rows and its thin line 90%; they are pale where this row lies outside. The most "
    "telling features come first."
)
_READING_SHEET = "Choose a label, or type its first letters; Enter moves down. Click a name to sort."
CLOSED = (
    "This study is closed, and the answers given until then are locked. Any that you add are marked "
    "unblinded."
)


def own_order(deck: Deck, annotator: Annotator) -> pd.DataFrame:
    """Shuffled for each annotator, and the same at every visit."""

    def place(row: str) -> bytes:
        return hashlib.sha256(f"{annotator.id} {row}".encode()).digest()

    return deck.rows.loc[sorted(deck.rows.index, key=place)]


def welcome(deck: Deck, annotator: Annotator) -> None:
    with st.container(width=640):
        st.title("Which class is it?")
        st.markdown(
            f"You will see {count(len(deck.rows), 'row')} of measurements, one at a time, and choose one of "
            f"{len(deck.classes)} classes for each. A model has labelled the same rows, and your "
            "answers will be compared with its own. If you have nothing to go on, answer *can't tell*.\n\n"
            "Each answer is saved at once. You can stop at any time, and come back with the same link."
            + (" To warm up, try the Practice tab first." if len(deck.practice) else "")
        )
        with st.form("welcome"):
            name = st.text_input("Your name", max_chars=LONGEST_NAME)
            seen = st.radio(
                "Have you seen the labels of these rows before?",
                ["No", "Yes, or I may have"],
                None,
                horizontal=True,
                help="For example, because you collected them or have worked with the labelled table.",
            )
            if st.form_submit_button("Start", type="primary"):
                _begin(annotator, name, seen)


def _begin(annotator: Annotator, name: str, seen: str | None) -> None:
    with show.errors_here():
        if seen is None:
            raise ZayanError("Say whether you have seen these rows' labels before.")
        introduce(annotator, name, seen != "No")
        st.rerun()


def show_cards(study: Study, annotator: Annotator) -> None:
    cards.show_rows(study, annotator, own_order(load_deck(study), annotator), "cards")
    st.caption(_READING_CARDS)


def show_sheet(study: Study, annotator: Annotator) -> None:
    cards.show_rows(study, annotator, own_order(load_deck(study), annotator), "sheet")
    st.caption(_READING_SHEET)


def show_practice(study: Study, _: Annotator) -> None:
    cards.show_practice(study)
    st.caption(f"These are training rows, and your answers to them are not kept. {_READING_CARDS}")


def show_examples(study: Study, _: Annotator) -> None:
    deck = load_deck(study)
    chosen = st.multiselect("Classes", deck.classes, placeholder="All classes", width=640) or deck.classes
    examples = deck.examples.loc[chosen]
    frame = beside(pd.DataFrame({"Class": examples.index}), examples.reset_index(drop=True))
    config = {"Class": st.column_config.TextColumn(pinned=True)}
    st.dataframe(
        frame,
        height=show.table_height(frame, 14),
        hide_index=True,
        placeholder="",
        column_config=config,
        alt="Training examples",
    )
    st.caption("These are rows that the model learned from. None of them is among those that you label.")
