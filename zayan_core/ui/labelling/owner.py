"""Setting a study up and running it. Until it is closed, its owner sees progress and no scores."""

import pandas as pd
import streamlit as st

from zayan_core.charts.labelling import power_chart
from zayan_core.labelling import setup
from zayan_core.labelling.tables import history
from zayan_core.tables.phrases import count, quote
from zayan_core.ui import address, pickers, show
from zayan_core.workspace import answers, studies
from zayan_core.workspace.results import load_results
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.runs import Run
from zayan_core.workspace.studies import Study

_DRAWS = {False: "At random", True: "Equally by class"}


def set_up(run: Run) -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        test, results = load_rows(run).test, load_results(run)
        most, line = setup.most_rows(test), st.container(horizontal=True)
        limit = f"one from each {quote(test.schema.group)}" if test.schema.group else "none a copy of another"
        about = show.safe(f"Up to {most:,} test rows, {limit}.")
        rows = line.number_input("Rows", 1, most, min(setup.Draw.rows, most), 10, help=about)
        people = line.number_input("Annotators", 1, 50, help="Each gets a link. You can add more later.")
        seed = line.number_input("Seed", 0, 2**31 - 1, help="The same seed draws the same rows.")
        about = "At random mirrors the test set. By class gives rare classes as many rows as common ones."
        by_class = st.radio(
            "Draw the rows", list(_DRAWS), format_func=_DRAWS.__getitem__, horizontal=True, help=about
        )
        practice = st.toggle("Offer a practice round", True, help="On training rows, with feedback.")
        name = st.text_input("Name of the study", placeholder=run.name, max_chars=100)
        draw = setup.Draw(rows, by_class, seed, practice)
        show.warnings(setup.revealed(results.test_set, test.positions[setup.draw_rows(test, draw)]))
        if st.button("Start the study", type="primary", icon=":material/play_arrow:"):
            study = setup.start_study(run, draw, name)
            for _ in range(people):
                answers.invite(study.id)
            st.query_params.pop("new", None)
            pickers.choose("study", study.id)
            st.rerun()
    with right:
        show_power(rows, setup.expected_accuracy(results, draw), people)


def show_power(rows: int, accuracy: float, people: int) -> None:
    st.info(setup.detectable(rows, accuracy, people))
    curve = setup.power_curve(rows, accuracy, people)
    show.chart(power_chart(curve, accuracy, setup.POWER), "Chance of a conclusive result")
    st.caption(
        f"To detect is to reach a conclusive result {setup.POWER:.0%} of the time. This takes the model's "
        "accuracy on the whole test set (its mean over classes, for a draw by class), and an "
        "annotator who labels every row and errs independently of it."
    )


@st.fragment(run_every=3)
def progress(study: Study) -> None:
    if studies.list_studies().get(study.id) != study:
        st.rerun()
    total = study.design.rows
    for person in answers.list_annotators(study.id):
        done = len(answers.standing_answers(person.id))
        name, bar, link = st.columns([2, 2, 5], vertical_alignment="center")
        name.markdown(f"**{show.safe(person.name)}**" if person.name else "*Not started*")
        if person.seen:
            name.caption("Had seen the labels")
        bar.progress(done / total, f"{done:,} of {total:,}")
        with link.container(horizontal=True, vertical_alignment="center"):
            _link(person)
    if st.button("Add an annotator", icon=":material/person_add:"):
        answers.invite(study.id)
        st.rerun()
    st.caption(
        "Give each annotator their own link; it shows no labels and no other page. To label the rows "
        "yourself, open one."
    )
    if address.is_local(address.annotator_link("")):
        st.caption(
            "These links work on this computer only. For people elsewhere, start the app with "
            "`zayan app --host 0.0.0.0` (after `make run`, the command is `.venv/bin/zayan`), or send them "
            "an offline sheet."
        )


def _link(person: answers.Annotator) -> None:
    if not person.token:
        st.caption("From a sheet")
        return
    url = address.annotator_link(person.token)
    st.code(url, None)
    st.link_button("Open", url, icon=":material/open_in_new:")
    with st.popover("", icon=":material/link_off:", help="Revoke this link", key=f"link-{person.token}"):
        st.markdown(
            "This link stops working, also where it is open, and a new one takes its place. The answers stay."
        )
        st.button(
            "Replace the link", key=f"replace-{person.id}", on_click=answers.replace_link, args=[person.id]
        )


def close_button(study: Study) -> None:
    with st.popover(
        "Close and score", icon=":material/lock:", type="primary", key=f"close-{study.id}", on_change="rerun"
    ):
        done = pd.Series(
            [len(answers.standing_answers(each.id)) for each in answers.list_annotators(study.id)]
        )
        st.markdown(
            "Closing locks the answers and shows the scores. Any that come later are marked "
            "unblinded. It cannot be undone."
        )
        if unfinished := (done < study.design.rows).sum():
            st.warning(f"Not finished: {unfinished} of {count(len(done), 'annotator')}.")
        if st.button("Close the study", type="primary", disabled=not done.any()):
            studies.close_study(study.id)
            st.rerun()


def delete_button(study: Study) -> None:
    with st.popover("Delete", icon=":material/delete:", key=f"delete-study-{study.id}", on_change="rerun"):
        log = history(study)
        st.markdown(f"The study and its {count(log['stands'].sum(), 'answer')} will be gone for good.")
        show.download(log, "The answers first")
        if st.button("Delete this study", type="primary"):
            studies.delete_study(study.id)
            pickers.forget("study")
            st.rerun()
