"""The Doubts page's two lists: labels to check, and rows to label."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from zayan_core.analysis import doubts
from zayan_core.charts.doubts import profile_chart
from zayan_core.charts.style import colours
from zayan_core.errors import ZayanError
from zayan_core.tables.phrases import count, quote
from zayan_core.ui import corrections, show
from zayan_core.ui.diagnostics import finding, note, ready, remembered, rows_of
from zayan_core.workspace.findings import Task
from zayan_core.workspace.partition import Rows
from zayan_core.workspace.run_rows import row_names
from zayan_core.workspace.runs import Run

OUT_OF_FOLD, UNLABELLED = Task.of("out_of_fold"), Task.of("unlabelled")
_LISTED = 300
_PROFILED_CELLS = 10**6


@dataclass(frozen=True, eq=False)
class Ranking:
    """`lines` is indexed by places in `rows`, the most pressing first. `classes` names two of its columns.
    A line stands for all the rows that have its number in `units`."""

    name: str
    rows: Rows
    lines: pd.DataFrame
    classes: tuple[str, str]
    units: np.ndarray

    @cached_property
    def listed(self) -> pd.DataFrame:
        """The first lines, under the names and coordinates that find them in the user's file."""
        lines = self.lines.head(_LISTED)
        chosen = lines.index.to_numpy()
        found_by = {"Row": row_names(self.rows, chosen), **_coordinates(self.rows, chosen)}
        return pd.DataFrame(found_by | lines.to_dict("list"))

    def positions(self, line: int) -> np.ndarray:
        return self.rows.positions[self.units == self.units[self.lines.index[line]]]


def labels_to_check(run: Run) -> None:
    if not ready(run, OUT_OF_FOLD):
        return
    train, every = rows_of(run).train, _doubtful(run, whole=False).lines
    sure = int((every["Confidence"] >= doubts.CONFIDENT).sum())
    show.numbers(
        show.Number("Confidently rejected", f"{sure:,}", f"{doubts.CONFIDENT:.0%} or more for another class"),
        show.Number("Doubted at all", f"{len(every):,}", f"of {count(len(train), 'training row')}"),
        corrections.counter(run),
    )
    group = train.schema.group
    whole = bool(group) and st.toggle(
        show.safe(f"Judge and relabel each {quote(str(group))} as one"), key="whole"
    )
    if not len((ranking := _doubtful(run, whole)).lines):
        st.success(f"The model agrees with every label. {note(run, OUT_OF_FOLD)}")
        return
    _review(
        run,
        ranking,
        "Check a row against imagery or field notes before you change it: the model is often "
        f"the one that is wrong. {note(run, OUT_OF_FOLD)}",
    )


@remembered(8)
def _doubtful(run: Run, whole: bool) -> Ranking:
    rows, proba = rows_of(run), finding(run, OUT_OF_FOLD, "proba").to_numpy()
    codes, units = rows.codes(rows.train), np.arange(len(rows.train))
    if whole:
        units, proba = doubts.pooled(codes, proba, rows.train.groups)
    _, firsts, sizes = np.unique(units, return_index=True, return_counts=True)
    found, names = doubts.doubtful_labels(codes[firsts], proba), np.array(rows.classes, dtype=object)
    lines = pd.DataFrame(
        ({"Rows": sizes[found["row"]]} if whole else {})
        | {"Label": names[found["label"]], "Suggested": names[found["suggested"]]}
        | {"Confidence": found["confidence"].to_numpy()},
        firsts[found["row"]],
    )
    return Ranking(
        "Doubtful " + ("groups" if whole else "rows"), rows.train, lines, ("Label", "Suggested"), units
    )


def rows_to_label(run: Run) -> None:
    if not len(rows_of(run).unlabelled):
        st.info("This table has no unlabelled rows. Add some with the class left blank, and train again.")
    elif ready(run, UNLABELLED):
        ranking = _uncertain(run)
        unsure = int((ranking.lines["Confidence"] < doubts.CONFIDENT).sum())
        show.numbers(
            show.Number("Close calls", f"{unsure:,}", f"below {doubts.CONFIDENT:.0%} confidence"),
            show.Number("Unlabelled rows", f"{len(ranking.rows):,}", "none related to a test row"),
            corrections.counter(run),
        )
        _review(
            run, ranking, f"The closest calls come first: a label there teaches most. {note(run, UNLABELLED)}"
        )


@remembered(8)
def _uncertain(run: Run) -> Ranking:
    rows, found = rows_of(run), finding(run, UNLABELLED, "ranked").set_index("row")
    names = np.array(rows.classes, dtype=object)
    lines = {
        "Suggested": names[found["suggested"]],
        "Or": names[found["other"]],
        "Confidence": found["confidence"],
        "Lead": found["confidence"] - found["rival"],
    }
    units = np.arange(len(rows.unlabelled))
    return Ranking("Rows to label", rows.unlabelled, pd.DataFrame(lines), ("Suggested", "Or"), units)


def _review(run: Run, ranking: Ranking, reading: str) -> None:
    key = f"{ranking.name}-{run.id}"
    _editor(run, ranking, key)
    more = f" The first {_LISTED} are listed, and the download has all." * (len(ranking.lines) > _LISTED)
    st.caption(f"Double-click under **Your label** to choose a class; it is saved at once. {reading}{more}")
    _download(ranking)
    corrections.offer(run)
    _profile(run, ranking, st.session_state.get(f"{key}-looked-at", 0))


def _editor(run: Run, ranking: Ranking, key: str) -> None:
    """The lines never move, so the widget's edits by position always mean the same rows."""
    choices, positions = corrections.Choices(run), ranking.rows.positions[ranking.lines.index[:_LISTED]]
    frame = ranking.listed.assign(**{"Your label": choices.shown(positions), "Look": ":material/show_chart:"})
    widget = f"{key}-editor-{st.session_state.get(corrections.RESETS, 0)}"

    if widget not in st.session_state:  # it is drawn afresh, with no edits
        st.session_state[f"{widget}-saved"] = {}

    def save() -> None:
        """Only the newest edits: the older ones may since have been changed in another tab."""
        edits = {
            line: edit.get("Your label") for line, edit in st.session_state[widget]["edited_rows"].items()
        }
        before = st.session_state[f"{widget}-saved"]
        fresh = {line: name for line, name in edits.items() if line not in before or before[line] != name}
        st.session_state[f"{widget}-saved"] = edits
        try:
            choices.save({row: name for line, name in fresh.items() for row in ranking.positions(line)})
        except ZayanError as problem:
            corrections.reset(problem)

    def look() -> None:
        st.session_state[f"{key}-looked-at"] = st.session_state[f"{key}-look"]["row"]

    config: dict[str, Any] = {
        "Confidence": show.PERCENT_BAR,
        "Lead": st.column_config.NumberColumn(format="percent", step=0.001, help="Over the second class."),
        "Your label": st.column_config.SelectboxColumn(options=choices.options, width=170),
        "Look": st.column_config.ButtonColumn(type="tertiary", on_click=look, key=f"{key}-look", width=60),
    }
    st.data_editor(
        frame,
        height=show.table_height(frame, 7),
        hide_index=True,
        disabled=[name for name in frame if name not in ("Your label", "Look")],
        column_config=config,
        key=widget,
        on_change=save,
        placeholder="",
        alt=ranking.name,
    )
    corrections.show_refusal()


def _coordinates(rows: Rows, listed: np.ndarray) -> dict[str, list[str]]:
    """As typed, to paste into a GIS."""
    table, names = rows.source.load(), (rows.schema.x, rows.schema.y)
    if not all(names):
        return {}
    x, y = (table.text(str(name)).iloc[rows.positions[listed]] for name in names)
    return {"X": x.tolist(), "Y": y.tolist()}


def _download(ranking: Ranking) -> None:

    added = ranking.lines.drop(columns="Label", errors="ignore").rename(columns=str.lower).round(6)
    added = added.assign(rank=np.arange(len(added)) + 1).set_axis(ranking.rows.positions[added.index])
    show.download_rows(ranking.name, ranking.rows.source.load(), added, ranking.name)


def _profile(run: Run, ranking: Ranking, line: int) -> None:
    place, (features, labels) = ranking.lines.index[line], _examples(run)
    members = {name: labels == name for name in ranking.lines[list(ranking.classes)].iloc[line]}
    found = doubts.profile(ranking.rows.take([place]).features().iloc[0], features, members)
    if len(found):
        st.subheader(
            show.safe(f"{ranking.listed['Row'][line]}: {' or '.join(members)}?"),
            anchor=False,
        )
        show.chart(profile_chart(found, colours(rows_of(run).classes)), "The row beside both classes")
        st.caption(
            "Each band holds the middle 80% of a class's training rows, for the number features that tell "
            "the two apart best. Press **Look** in the list to see another row."
        )
        show.download(found, "The row beside both classes")


@remembered(2)
def _examples(run: Run) -> tuple[pd.DataFrame, np.ndarray]:
    """Enough training rows of every class to draw its band."""
    train = rows_of(run).train
    shuffled = pd.Series(train.labels).sample(frac=1, random_state=0)
    each = max(_PROFILED_CELLS // train.shape[1] // len(rows_of(run).classes), 50)
    chosen = train.take(shuffled.groupby(shuffled).head(each).index)
    return chosen.features(), chosen.labels
