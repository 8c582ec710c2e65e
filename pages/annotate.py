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

tabs = {"Cards": views.show_cards, "Sheet": views.show_sheet, "Training examples": views.show_examples}
show.tabs("view", tabs | ({"Practice": views.show_practice} if len(deck.practice) else {}), study, annotator)
