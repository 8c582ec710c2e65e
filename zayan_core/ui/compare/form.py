"""Choosing the models of a comparison, and the terms that they share."""

import streamlit as st

from zayan_core.baselines.registry import MODELS, NOT_IMPLEMENTED, default_models
from zayan_core.experiments.contest import KIND, MOST_TRIALS, Contest, catalogue
from zayan_core.experiments.preparation import Preparation
from zayan_core.tables.phrases import listing
from zayan_core.ui import experiments, show
from zayan_core.ui.settings import seed_and_device
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.partition import partition
from zayan_core.workspace.runs import Plan

NEW = "New comparison"
_LOSSES = {"plain": "Plain", "weighted": "Class-weighted", "both": "Both, side by side"}
_FOLDS = {0: "The test rows", 5: "5 folds of the training rows", 10: "10 folds of the training rows"}


def one_table(dataset: Dataset) -> None:
    contest, plan = contest_form(len(partition(dataset).train))
    experiments.start("Start the comparison", KIND, contest.title, dataset, plan, contest.options)


def contest_form(rows: int) -> tuple[Contest, Plan]:
    """`rows` are the training rows, on which the first choice of models depends."""
    first = _by_label(default_models(rows))
    models = st.multiselect(
        "Models",
        _by_label([name for name, model in MODELS.items() if model.installed]),
        first,
        format_func=lambda name: MODELS[name].label,
        key=f"compare-models-{len(first)}",
        persist_state="session",
    )
    terms, steps, more, everything = st.tabs(["Terms", "Preparation", "Seed and device", "All models"])
    with terms:
        loss, trials, folds, limit = _terms()
    with steps:
        preparation = _preparation()
    with more:
        plan = _plan()
    with everything:
        _catalogue()
    return Contest(models, loss, trials, folds, limit, preparation), plan


def _by_label(names: list[str]) -> list[str]:
    return sorted(names, key=lambda name: MODELS[name].label.lower())


def _terms() -> tuple[str, int, int, float]:
    first, second, third, fourth = st.columns(4)
    folds = first.selectbox(
        "Score on",
        list(_FOLDS),
        format_func=_FOLDS.__getitem__,
        help="Folds score each training row once, and keep the test rows for the model that you choose.",
    )
    loss = second.selectbox(
        "Loss",
        list(_LOSSES),
        format_func=_LOSSES.__getitem__,
        help="A class-weighted loss counts errors on rare classes more. ZAYAN and the deep models have one.",
    )
    about = "Each model tries this many sets of settings on the training rows. With 0, it keeps its defaults."
    trials = third.number_input("Tuning trials", 0, MOST_TRIALS, 0, 10, help=about)
    about = "A model that takes longer is reported, and the rest go on. 0 is no limit."
    limit = fourth.number_input("Seconds for one fit", 0, None, int(Contest.limit), 60, help=about)
    return loss, trials, folds, limit


def _preparation() -> Preparation:
    first, second, third, fourth = st.columns(4)
    rows = first.number_input("Subsample to rows", 0, None, 0, 500, help="Keeps the classes' proportions.")
    components = second.number_input("PCA components", 0, None, 0, help="They replace the features.")
    noise = third.number_input(
        "Feature noise (%)", 0, 1000, 0, 10, help="Of each feature's standard deviation."
    )
    wrong = fourth.number_input("Wrong labels (%)", 0, 100, 0, 5, help="These rows get another class.")
    balance = st.toggle("Balance the classes with synthetic rows")
    st.caption(
        "Each step is learned from the training rows alone, and is the same for every model. 0 is off."
    )
    return Preparation(0, noise / 100, wrong / 100, rows, components, balance)


def _plan() -> Plan:
    first, second, third = st.columns([1, 1, 2])
    seed, device = seed_and_device(first, second)
    with third:
        experiments.scheduler_field()
    return Plan(seed=seed, device=device)


def _catalogue() -> None:
    missing: dict[str | None, list[str]] = {}
    for model in MODELS.values():
        if not model.installed:
            missing.setdefault(model.install_line, []).append(model.label)
    for line, labels in missing.items():
        st.markdown(f"For {show.safe(', '.join(labels))}, run this in a terminal:")
        st.code(line, None, wrap_lines=True)
    st.caption(f"The papers also have {listing(list(NOT_IMPLEMENTED))}, which are not implemented.")
    show.table(catalogue().drop(columns="Name"), "Models", full=catalogue())
