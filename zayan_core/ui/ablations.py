"""The Ablations page: choosing what to vary, and reading what it was worth."""

import json
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from zayan_core.charts import ablation as charts
from zayan_core.config import SETTINGS
from zayan_core.experiments.ablation import FAILED, title
from zayan_core.experiments.candidates import planned
from zayan_core.experiments.sweeps import parse_values, usual_values, value_text
from zayan_core.experiments.switches import switches
from zayan_core.presets import resolve_settings
from zayan_core.ui import experiments, show
from zayan_core.ui.settings import plan_form, settings_table
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.experiments import Experiment
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.partition import partition
from zayan_core.workspace.runs import Plan

_STUDIES = {
    "table": (
        "Parts of the model",
        "Takes out one part at a time, to show what each is worth on your table.",
    ),
    "sweep": ("Sweep a setting", "Tries several values of one setting, or every pair of values of two."),
    "labels": ("Fewer labels", "Shows how accuracy grows with the labels that you collect."),
    "feature-noise": (
        "Noisy features",
        "Adds noise to the training rows' features. The scored rows stay clean.",
    ),
    "label-noise": ("Wrong labels", "Gives some training rows another class. The scored rows keep theirs."),
}
_BARS = "Bars are 95% intervals that allow for the folds' shared rows."
_READING = {
    "table": f"A dot left of the line means that the model is worse with that change. {_BARS}",
    "sweep": f"A dot below zero is a value that does worse than the full model's own. {_BARS}",
    "grid": "Each cell is the change from the full model, in points; brackets mean within noise.",
    "curve": f"All models get the same rows. To tell whether two differ, see Differences. {_BARS}",
}


def form(dataset: Dataset) -> None:
    shape = partition(dataset).train.shape
    kind = show.choice("What to find out", {key: name for key, (name, _) in _STUDIES.items()}, "study")
    st.caption(_STUDIES[kind][1])
    bar, choices = st.container(horizontal=True, vertical_alignment="bottom"), st.container()
    plan = plan_form(shape, bar)
    with bar:
        rounds = experiments.fold_options(repeats=True)
    with choices:
        chooser = {"table": _table, "sweep": _sweep}.get(kind)
        study = chooser(plan, shape) if chooser else {"curve": kind}
    experiments.start("Start the ablation", "ablation", title(study), dataset, plan, study | rounds)


def _table(plan: Plan, shape: tuple[int, int]) -> dict[str, Any]:
    every = switches(plan.preset, resolve_settings(plan.preset, plan.settings, *shape))
    only = st.multiselect("Variants", list(every), [], lambda key: every[key].name, placeholder="All of them")
    return {"only": only} if only else {}


def _sweep(plan: Plan, shape: tuple[int, int]) -> dict[str, Any]:
    typed: list[tuple[str, str]] = []
    row = st.container(horizontal=True)
    for label, default in (("Setting", list(SETTINGS).index("tau")), ("Second setting, for a heatmap", None)):
        name = row.selectbox(
            label, list(SETTINGS), default, lambda key: SETTINGS[key].title, placeholder="None"
        )
        if name:
            usual = ", ".join(map(value_text, usual_values(name, plan, shape)))
            text = row.text_input("Values", usual, key=f"{label}-{name}-{usual}", help=SETTINGS[name].help)
            typed.append((name, text))
    return {"sweep": [[name, parse_values(name, text)] for name, text in typed]}  # once every field is drawn


def view(experiment: Experiment, findings: Findings) -> None:
    if findings.note:
        st.info(show.safe(findings.note))
    views = {"Chart": _chart, "Differences": _differences, "Table": _summary}
    if findings.tables["axes"].at[0, "kind"] in ("table", "sweep"):
        del views["Differences"]
    show.tabs("ablation-tab", views, experiment, findings)


def _chart(experiment: Experiment, findings: Findings) -> None:
    reading = _READING[findings.tables["axes"].at[0, "kind"]]
    _clickable(experiment, findings, charts.main_chart(findings.tables), "Ablation", reading)


def _differences(experiment: Experiment, findings: Findings) -> None:
    figure = charts.differences(findings.tables["variants"])
    _clickable(experiment, findings, figure, "Differences", _READING["table"])


def _clickable(experiment: Experiment, findings: Findings, figure: Any, name: str, reading: str) -> None:
    variants, key = findings.tables["variants"], f"variant-{experiment.id}"
    left, right = st.columns([3, 2], gap="medium")
    with left:
        st.caption(
            f"{reading} Among many variants, one may stand out by chance. Click one to see it in detail."
        )
        show.clickable(figure, name, key)
    scored = variants[variants["accuracy"].notna() | (variants["verdict"] == FAILED)]
    compared = scored[scored["against"] != scored.index]
    if len(compared):
        if st.session_state.get(key) not in scored.index:
            st.session_state[key] = int(compared["change"].abs().fillna(0).idxmax())
        with right.container(border=True):
            number = st.selectbox("Variant", scored.index.tolist(), format_func=variants["name"].get, key=key)
            _variant(experiment, findings, number)


def _variant(experiment: Experiment, findings: Findings, number: int) -> None:
    line, classes = findings.tables["variants"].loc[number], findings.tables["classes"]
    if line["verdict"] == FAILED:
        show.error(line["error"])
        return
    accuracy = show.estimate("Accuracy", line, "accuracy", "In cross-validation on the training rows.")
    if line["against"] == number:
        show.numbers(accuracy)
        return
    show.numbers(
        accuracy,
        show.estimate(
            line["verdict"], line, "change", "The change from the full model, on the same folds.", "points"
        )
        if pd.notna(line["change_low"])
        else show.Number("Change", "None", "the same predictions"),
    )
    if (changes := json.loads(line["changes"])) is not None:
        full = planned(experiment.plan, partition(experiment.dataset).train.shape).params
        settings_table({"Variant": changes, "Full model": full}, "Variant's settings")
        plan = replace(experiment.plan, settings=experiment.plan.settings | changes)
        experiments.train_button("Train this variant as a run", experiment.dataset, plan, line["name"])
    show.chart(charts.class_changes(classes[classes["variant"] == number]), "Change by class")


def _summary(experiment: Experiment, findings: Findings) -> None:
    full = findings.tables["variants"].drop(columns=["x", "y", "against"])
    show.table(findings.tables["summary"], "Variants", full=full, height="content")
    classes = findings.tables["classes"]
    show.download(classes.assign(variant=full["name"][classes["variant"]].to_numpy()), "Changes by class")
