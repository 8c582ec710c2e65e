"""Setting a study up and running it. Until it is closed, its owner sees progress and no scores."""

from collections.abc import Mapping
from functools import partial
from urllib.parse import urljoin

import pandas as pd
import streamlit as st

from zayan_core.charts.labelling import power_chart
from zayan_core.errors import ZayanError
from zayan_core.labelling import setup, sheets
from zayan_core.labelling.intake import read_sheet
from zayan_core.labelling.merging import Merge, merge
from zayan_core.labelling.tables import history
from zayan_core.tables.phrases import count, quote
from zayan_core.ui import pickers, shell, show
from zayan_core.workspace import answers, studies
from zayan_core.workspace.results import load_results
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.runs import Run
from zayan_core.workspace.studies import Study

_DRAWS = {False: "At random", True: "Equally by class"}


def set_up(runs: Mapping[int, Run]) -> None:
    left, right = st.columns([2, 3], gap="large")
    with left:
        run = pickers.pick_run(runs)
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
        if st.button("Start the study", type="primary"):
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


def _link(person: answers.Annotator) -> None:
    if not person.token:
        st.caption("From a sheet")
        return
    url = urljoin(st.context.url or "/", f"./?{shell.TOKEN}={person.token}")
    st.code(url, None)
    st.link_button("Open", url, icon=":material/open_in_new:")
    with st.popover("", icon=":material/link_off:", help="Replace this link", key=f"link-{person.token}"):
        st.markdown("This link stops working and a new one takes its place. The answers stay.")
        st.button(
            "Replace the link", key=f"replace-{person.id}", on_click=answers.replace_link, args=[person.id]
        )


def offline(study: Study) -> None:
    out, back = st.columns([2, 3], gap="large")
    deck = studies.load_deck(study)
    with out:
        st.markdown("**Send out a blind sheet**")
        with st.container(horizontal=True):
            for suffix, label in zip(sheets.SUFFIXES, ("Excel sheet", "CSV sheet"), strict=True):
                download(label, partial(sheets.blind_sheet, deck, suffix), f"study-{study.id}-sheet{suffix}")
        st.caption(
            "The Excel sheet has a drop-down, each class's ranges and training examples. With the "
            "CSV, send these too:"
        )
        with st.container(gap=None):
            for title, frame in sheets.guide(deck).items():
                show.download(frame, title)
        st.markdown("**Keep the key to yourself**")
        download("Owner's key", partial(sheets.take_key, study, ".csv"), f"study-{study.id}-key.csv")
        st.caption(
            "It has the recorded labels and the model's answers. If you take it before closing, the "
            "results say so."
        )
    with back:
        st.markdown("**Import a filled sheet**")
        try:
            _import(study)
        except ZayanError as problem:
            show.error(problem)


def download(label: str, data: partial[bytes], name: str) -> None:
    st.download_button(label, data, name, on_click="ignore", icon=":material/download:")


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
