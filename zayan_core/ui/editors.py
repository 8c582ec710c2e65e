"""The two tables in which the user corrects what was guessed: column roles, and classes."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import pandas as pd
import streamlit as st

from zayan_core.errors import ZayanError
from zayan_core.tables.schema import Role
from zayan_core.ui import show
from zayan_core.workspace.datasets import Dataset

Save = Callable[[Dataset], object]
Edits = dict[int, dict[str, Any]]

ROLE_NAMES = {
    Role.numeric: "Number feature",
    Role.category: "Category feature",
    Role.target: "Target",
    Role.group: "Group",
    Role.id: "Id",
    Role.x: "X coordinate",
    Role.y: "Y coordinate",
    Role.ignored: "Ignored",
}


def edit_roles(dataset: Dataset, columns: pd.DataFrame, save: Save) -> None:
    """`columns` is the dataset's `columns_summary`."""
    roles = {name: role for role, name in ROLE_NAMES.items()}

    def apply(edits: Edits) -> Dataset:
        changed = dataset
        for position, edit in edits.items():
            changed = changed.with_role(columns["name"][position], roles[edit["Role"]])
        return changed

    frame = (
        columns.assign(role=columns["role"].map(ROLE_NAMES))
        .drop(columns="kind")
        .rename(columns=str.capitalize)
    )
    config = {
        "Name": st.column_config.TextColumn("Column"),
        "Role": st.column_config.SelectboxColumn(options=list(roles), required=True, width=160),
        "Reason": st.column_config.TextColumn("Why", width="large"),
    }
    _editor(frame, ["Role"], config, "Column roles", dataset, apply, save)


def edit_classes(dataset: Dataset, spellings: pd.DataFrame, save: Save) -> None:
    """`spellings` is the dataset's `label_spellings`."""

    def apply(edits: Edits) -> Dataset:
        changed = dataset
        for position, edit in edits.items():
            if "Class" in edit:
                changed = changed.with_class(
                    spellings["as_typed"][position], (edit["Class"] or "").strip() or None
                )
            if "Use" in edit and pd.notna(name := spellings["class"][position]):
                others = tuple(each for each in changed.left_out if each != name)
                changed = replace(changed, left_out=others if edit["Use"] else (*others, name))
        return changed

    typed = ("“" + spellings["as_typed"] + "”").replace("“”", "(blank)")  # the marks show stray spaces
    frame = pd.DataFrame(
        {
            "As typed": typed,
            "Rows": spellings["rows"],
            "Class": spellings["class"],
            "Use": ~spellings["class"].isin(dataset.schema().left_out),
        }
    )
    _editor(frame, ["Class", "Use"], {}, "Labels and classes", dataset, apply, save)


def _editor(
    frame: pd.DataFrame,
    editable: list[str],
    config: dict[str, Any],
    name: str,
    dataset: Dataset,
    apply: Callable[[Edits], Dataset],
    save: Save,
) -> None:
    """The widget holds edits by position, so it is replaced whenever the dataset changes or refuses one."""
    refusals = st.session_state.get("refusals", 0)
    key = f"{name}-{hash(dataset)}-{refusals}"

    def commit() -> None:
        try:
            changed = apply(st.session_state[key]["edited_rows"])
            changed.schema()
        except ZayanError as problem:
            st.session_state.update(refusals=refusals + 1, refusal=str(problem))
        else:
            save(changed)

    locked = [column for column in frame if column not in editable]
    st.data_editor(
        frame,
        hide_index=True,
        disabled=locked,
        column_config=config,
        key=key,
        on_change=commit,
        placeholder="",
    )
    if problem := st.session_state.pop("refusal", None):
        show.error(problem)
    show.download(frame, name)
