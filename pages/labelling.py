"""Do people label rows as well as the model does? Set up a blind study, follow it, close it and score it."""

import streamlit as st

from zayan_core.labelling.scoring import score_study
from zayan_core.labelling.setup import describe
from zayan_core.ui import pickers, shell, show
from zayan_core.ui.labelling import offline, owner, results
from zayan_core.workspace.answers import list_annotators
from zayan_core.workspace.runs import list_runs
from zayan_core.workspace.studies import list_studies

header = shell.header("Labelling")
studies = list_studies()
if not studies or "new" in st.query_params:
    if studies and st.button("Back to the studies", icon=":material/arrow_back:", type="tertiary"):
        del st.query_params["new"]
        st.rerun()
    if not (runs := {key: run for key, run in list_runs().items() if run.scored}):
        shell.empty("There is no trained model to compare people with yet.", "train", "Train a model")
    st.markdown("People label some of the test rows blind, and they and the model are scored on those rows.")
    with header:
        run = pickers.pick_run(runs)
    owner.set_up(run)
    st.stop()

with header:
    study = studies[pickers.pick_study({key: f"Study {key}: {each.name}" for key, each in studies.items()})]
with (bar := st.container(horizontal=True)):
    if not study.closed:
        owner.close_button(study)
    st.button("New study", icon=":material/add:", on_click=st.query_params.update, kwargs={"new": "1"})
    owner.delete_button(study)

views = {"Annotators": lambda: owner.progress(study), "Offline sheets": lambda: offline.exchange(study)}
if study.closed:
    scores = score_study(study)
    if (scores.log["stands"] & ~scores.log["scored"]).any() and st.toggle(
        "Include answers that were not blind"
    ):
        scores = score_study(study, blind_only=False)
    with bar:
        results.export(scores)
    results.conclusion(scores)
    views["Method and history"] = lambda: results.record(scores)
    if any(len(each.rows) for each in scores.annotators):
        results.headline(scores)
        views = {
            "Scores": lambda: results.all_scores(scores),
            "Confusions": lambda: results.confusions(scores),
            "Each class": lambda: results.each_class(scores),
            "Rows to check": lambda: results.rows_to_check(scores),
        } | views
else:
    st.info(show.safe(f"{describe(study.design)} Scores appear when you close it."))
    show.warnings(study.design.warnings)
    people = len(list_annotators(study.id))
    views["What it can detect"] = lambda: owner.show_power(study.design.rows, study.design.accuracy, people)

show.tabs("closed-study-tab" if study.closed else "open-study-tab", views)
