"""An annotator's own view of a study, opened by their link. It is not among the app's pages."""

import streamlit as st

from zayan_core.ui import address, show
from zayan_core.ui.labelling import annotator as views
from zayan_core.ui.labelling import cards
from zayan_core.workspace.answers import annotator_of
from zayan_core.workspace.studies import get_study, load_deck

annotator = annotator_of(st.query_params.get(address.ANNOTATOR, ""))
study = get_study(annotator.study)
deck = load_deck(study)
cards.watch(study, annotator)
if annotator.name is None:
    views.welcome(deck, annotator)
    st.stop()

with st.container(horizontal=True, vertical_alignment="center"):
    st.markdown(f"Labelling as **{show.safe(annotator.name)}**", width="stretch")
    with st.container(width=420):
        cards.outbox(study, annotator)
notice = st.container()  # always there, so that the tabs below keep their place when the study closes
if study.closed:
    notice.warning(views.CLOSED, icon=":material/lock:")

rows = views.own_order(deck, annotator)
titles = ["Cards", "Sheet", "Training examples", *(["Practice"] if len(deck.practice) else [])]
card_tab, sheet_tab, example_tab, *practice_tab = st.tabs(titles, key="view", on_change="rerun")
if card_tab.open:
    with card_tab:
        cards.show_rows(study, annotator, rows, "cards")
        st.caption(views.READING_CARDS)
if sheet_tab.open:
    with sheet_tab:
        cards.show_rows(study, annotator, rows, "sheet")
        st.caption(views.READING_SHEET)
if example_tab.open:
    with example_tab:
        views.show_examples(deck)
if practice_tab and practice_tab[0].open:
    with practice_tab[0]:
        cards.show_practice(study)
        st.caption(f"These are training rows, and your answers to them are not kept. {views.READING_CARDS}")
