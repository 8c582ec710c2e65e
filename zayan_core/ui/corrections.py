"""The labels that the user changed on a run's dataset, and retraining on the version that holds them."""

from collections.abc import Mapping

import numpy as np
import pandas as pd
import streamlit as st

from zayan_core.analysis.redundancy import accuracy_change
from zayan_core.analysis.wording import percent_range
from zayan_core.tables.phrases import count
from zayan_core.ui import retraining, shell, show
from zayan_core.ui.diagnostics import held_of, remembered, rows_of
from zayan_core.ui.inspection import download_corrected
from zayan_core.workspace import versions
from zayan_core.workspace.datasets import Dataset, delete_dataset
from zayan_core.workspace.run_rows import row_names
from zayan_core.workspace.runs import Run

RESETS = "label-resets"  # part of each editor's key, since an editor would otherwise go on showing its edits


def _dataset(run: Run) -> Dataset:
    assert run.dataset, "a scored run has one"
    return run.dataset


def _version(run: Run) -> Dataset | None:
    return (versions.next_version(_dataset(run)) or (0, None))[1]


@st.cache_resource(max_entries=4, show_spinner=False, hash_funcs={Dataset: lambda dataset: dataset.key})
def _changes(before: Dataset, after: Dataset | None) -> pd.DataFrame:
    return versions.changes(before, after or before)


class Choices:
    """The cells under "Your label": a class, the word for none, or empty for no change."""

    def __init__(self, run: Run) -> None:
        self.run, kept = run, _dataset(run).schema().classes.values()
        classes = [name for name in rows_of(run).classes if name in kept]
        self.no_label = "(no label)"
        while self.no_label in classes:
            self.no_label = f"({self.no_label})"
        self.options = [*classes, self.no_label]

    def shown(self, positions: np.ndarray) -> pd.Series:
        after = _changes(_dataset(self.run), _version(self.run))["after"].fillna(self.no_label)
        return after.reindex(positions).astype("string").reset_index(drop=True)

    def save(self, cells: Mapping[int, str | None]) -> None:
        dataset = _dataset(self.run)
        labels = dataset.schema().labels(dataset.source.load())
        before = {row: None if pd.isna(labels[row]) else labels[row] for row in cells}
        chosen = {row: None if name == self.no_label else name or before[row] for row, name in cells.items()}
        versions.save_corrections(dataset, chosen)


def reset(problem: object = None) -> None:
    st.session_state.update({RESETS: st.session_state.get(RESETS, 0) + 1, "label-refusal": problem})


def show_refusal() -> None:
    if problem := st.session_state.pop("label-refusal", None):
        show.error(problem)


def counter(run: Run) -> show.Number:
    version = _version(run)
    under = show.safe(f"saved in {version.name}") if version else "none yet"
    return show.Number("Your changes", f"{len(_changes(_dataset(run), version)):,}", under)


def offer(run: Run) -> None:
    """Retrain on the changes, or see how that went. The new model is an ordinary run."""
    with st.container():  # one element whatever it holds, so that what follows keeps its place
        if not (version := _version(run)):
            return
        if (retrained := retraining.found(run, version)) and retrained.scored:
            st.info(_outcome(run, retrained))
            shell.link("results", "See the new model's results", run=retrained.id)
        else:
            changes = count(len(_changes(_dataset(run), version)), "change")
            retraining.offer(run, version, f"Retrain with {changes}")


@remembered()
def _outcome(run: Run, retrained: Run) -> str:
    before, after = rows_of(run).test, rows_of(retrained).test
    if not (
        np.array_equal(before.positions, after.positions) and np.array_equal(before.labels, after.labels)
    ):
        return "The new version's columns or classes were changed, so its test rows differ from this run's."
    line = accuracy_change(held_of(run), held_of(retrained)).iloc[0]
    outcome = retraining.outcome(line)
    change = percent_range(line["change"], line["change_low"], line["change_high"], style="points")
    return (
        f"With your changes the model is right on {line['after']:.1%} of the same {line['rows']:,.0f} "
        f"test rows, against {line['before']:.1%} before: {change} points, **{outcome}** for these two fits."
    )


def changes(run: Run) -> None:
    if not (found := versions.next_version(_dataset(run))):
        st.info(
            "No label has been changed yet. Choose one under **Your label** in the other tabs; changes go "
            "in a new version of the table."
        )
        return
    version_id, version = found
    st.markdown(
        show.safe(
            f"Your changes are saved as the table {version.name}. The original is kept, and both have the "
            "same test rows."
        )
    )
    offer(run)
    show.table(_listed(run, version), "Changed labels")
    download_corrected(version)
    with st.popover("Undo all", icon=":material/undo:"):
        st.markdown("The new version is removed. Runs that were trained on it are kept.")
        if st.button("Undo all changes", type="primary"):
            delete_dataset(version_id)
            reset()
            st.rerun()


def _listed(run: Run, version: Dataset) -> pd.DataFrame:
    found, rows = _changes(_dataset(run), version), rows_of(run)
    names: dict[int, str] = {}
    for part in (rows.train, rows.unlabelled):
        chosen = np.flatnonzero(np.isin(part.positions, found.index))
        names |= dict(zip(part.positions[chosen], row_names(part, chosen), strict=True))
    return pd.DataFrame({"Row": pd.Series(names), "Was": found["before"], "Is now": found["after"]})
