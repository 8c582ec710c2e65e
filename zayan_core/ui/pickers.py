"""Choosing a table, a run and so on. The choice is in the URL, and follows the user from page to page."""

from collections.abc import Mapping

import streamlit as st

from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.experiments import Experiment
from zayan_core.workspace.runs import Run


def choose(kind: str, chosen: int) -> None:
    st.session_state[f"chosen-{kind}"] = chosen
    st.query_params[kind] = str(chosen)


def forget(kind: str) -> None:
    st.session_state.pop(f"chosen-{kind}", None)
    st.query_params.pop(kind, None)


def dataset_labels(datasets: Mapping[int, Dataset]) -> dict[int, str]:
    names = [dataset.name for dataset in datasets.values()]
    return {
        key: name if names.count(name) == 1 else f"{name} (table {key})"
        for key, name in zip(datasets, names, strict=True)
    }


def pick_dataset(datasets: Mapping[int, Dataset]) -> int:
    return _pick("dataset", "Table", dataset_labels(datasets))


def pick_run(runs: Mapping[int, Run]) -> Run:
    return runs[_pick("run", "Run", {key: run_label(run) for key, run in runs.items()})]


def pick_study(labels: Mapping[int, str]) -> int:
    return _pick("study", "Study", labels)


def pick_experiment(experiments: Mapping[int, Experiment]) -> Experiment:
    labels = {key: f"Experiment {key}: {each.name}, {each.plan.preset}" for key, each in experiments.items()}
    return experiments[_pick("experiment", "Experiment", labels, 560)]


def pick_series(labels: Mapping[int, str]) -> int:
    return _pick("series", "Comparison", labels, 720)


def run_label(run: Run) -> str:
    return f"Run {run.id}: {run.name}"


def _pick(kind: str, title: str, labels: Mapping[int, str], width: int = 320) -> int:
    """`labels` has the latest first, which is the default."""
    by_text, linked = {str(key): key for key in labels}, st.query_params.get(kind)
    if linked and linked not in by_text:
        # A click that was meant for the missing one, such as Delete, must not fall on the next one.
        st.session_state[f"gone-{kind}"] = st.query_params.pop(kind)
        st.rerun()
    if st.session_state.pop(f"gone-{kind}", None):
        st.warning(f"The {title.lower()} in this link is not available here, so this is another one.")
    wanted = by_text.get(linked or "", st.session_state.get(f"chosen-{kind}", 0))
    current = int(wanted) if wanted in labels else next(iter(labels))
    choose(kind, current)
    key = f"picker-{kind}"
    st.session_state[key] = current
    st.selectbox(
        title,
        list(labels),
        format_func=labels.__getitem__,
        key=key,
        on_change=lambda: choose(kind, st.session_state[key]),
        label_visibility="collapsed",
        width=width,
    )
    return current
