"""Choosing a dataset or a run. The choice is in the URL, and follows the user from page to page."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from zayan_core.workspace.datasets import Dataset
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


def pick_dataset(datasets: Mapping[int, Dataset], **options: Any) -> int:
    return _pick("dataset", "Table", dataset_labels(datasets), width=280, **options)


def pick_run(runs: Mapping[int, Run], **options: Any) -> Run:
    return runs[_pick("run", "Run", {key: run_label(run) for key, run in runs.items()}, width=400, **options)]


def pick_study(labels: Mapping[int, str]) -> int:
    return _pick("study", "Study", labels, width=320)


def pick_experiment(labels: Mapping[int, str]) -> int:
    return _pick("experiment", "Experiment", labels, width=440, label_visibility="collapsed")


def pick_series(labels: Mapping[int, str]) -> int:
    return _pick("series", "Comparison", labels, width=720, label_visibility="collapsed")


def run_label(run: Run) -> str:
    return f"{run.id}. {run.name}"


def _pick(kind: str, title: str, labels: Mapping[int, str], **options: Any) -> int:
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
        **options,
    )
    return current
