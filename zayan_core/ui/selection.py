"""The test rows that were picked on the map: a list to download, and a close look at one."""

import numpy as np
import pandas as pd
import streamlit as st

from zayan_core.analysis.importance import row_against_class
from zayan_core.charts.embeddings import probability_bars
from zayan_core.charts.style import colours
from zayan_core.tables.phrases import count, quote
from zayan_core.ui import show
from zayan_core.ui.diagnostics import finding, held_of, remembered, rows_of
from zayan_core.workspace.findings import Task
from zayan_core.workspace.run_rows import row_names
from zayan_core.workspace.runs import Run

_BELOW = "Share of class below"
_LINES = 6


def describe(run: Run, named: pd.DataFrame) -> pd.DataFrame:
    """The class and the prediction of each test `row`, under its `name`."""
    held, rows = held_of(run), named["row"].to_numpy()
    classes = np.array(held.classes)
    columns = {"True class": classes[held.truth[rows]], "Prediction": classes[held.predicted[rows]]}
    return pd.DataFrame({"Row": named["name"], **columns, "Confidence": held.confidence[rows]})


def chosen_rows(run: Run, space: Task, points: list[int]) -> None:
    """`points` are positions in the findings of `space`. The list has the errors first."""
    named = finding(run, space, "rows").iloc[points]
    listed = describe(run, named).sort_values("Confidence")
    wrong = listed["True class"] != listed["Prediction"]
    listed = pd.concat([listed[wrong], listed[~wrong]])
    st.subheader(f"{count(len(listed), 'row')} chosen, {wrong.sum():,} wrong")
    event = st.dataframe(
        listed,
        height=show.table_height(listed, _LINES),
        hide_index=True,
        column_config={"Confidence": show.PERCENT_BAR},
        key=f"chosen-{run.id}-{hash(tuple(points))}",
        on_select="rerun",
        selection_mode="single-row-required",
        alt="Chosen rows",
    )
    with st.spinner("Reading the table"):
        _download(run, named["row"], listed)
        _one_row(run, space, int(listed.index[next(iter(event.selection.rows), 0)]))


def _download(run: Run, rows: pd.Series, listed: pd.DataFrame) -> None:

    test = rows_of(run).test
    added = listed[["Prediction", "Confidence"]].rename(columns=str.lower).round(6)
    added = added.set_axis(test.positions[rows[listed.index]]).sort_index()
    show.download_rows("The chosen rows", test.source.load(), added, "chosen")


def _one_row(run: Run, space: Task, point: int) -> None:
    rows, named = rows_of(run), finding(run, space, "rows").iloc[[point]]
    row, (name, true, called, _) = named.at[point, "row"], describe(run, named).iloc[0]
    st.subheader(show.safe(f"{name}: {true}" + f", taken for {called}" * (true != called)), anchor=False)
    left, right = st.columns([2, 3])
    with left:
        st.markdown("**Its probabilities**")
        bars = probability_bars(pd.Series(rows.proba[row], rows.classes), colours(rows.classes))
        show.chart(bars, "Probabilities")
    with right:
        _nearest(run, space, point)
    _against(run, row, true, "Values against the true class")
    if called != true:
        _against(run, row, called, "Values against the predicted class")


def _nearest(run: Run, space: Task, point: int) -> None:
    train = rows_of(run).train
    nearest, distances = (
        finding(run, space, name).iloc[point].to_numpy() for name in ("nearest", "distances")
    )
    shown = pd.DataFrame({"Training row": row_names(train, nearest), "Class": train.labels[nearest]})
    shown["Distance"] = distances.astype(float).round(2)
    st.markdown("**Its nearest training rows, in the learned space**")
    show.table(shown, "Nearest training rows", height=show.table_height(shown, _LINES))


def _against(run: Run, row: int, label: str, title: str) -> None:
    train, test = _features(run)
    if (members := rows_of(run).train.labels == label).any():
        found = row_against_class(test.iloc[row], train[members])
        st.markdown(
            f"**Its values against the training rows of** {show.safe(quote(label))}, the most unusual first"
        )
        show.table(
            _readable(found),
            title,
            full=found,
            height=show.table_height(found, _LINES),
            column_config={_BELOW: show.PERCENT_BAR},
        )


@remembered(2)
def _features(run: Run) -> tuple[pd.DataFrame, pd.DataFrame]:
    return rows_of(run).train.features(), rows_of(run).test.features()


def _readable(found: pd.DataFrame) -> pd.DataFrame:
    lines = [
        {
            "Feature": line.feature,
            "This row": _text(line.value),
            "Typical of the class": _text(line.median if pd.isna(line.commonest) else line.commonest),
            "Usual range (5% to 95%)": f"{_text(line.low)} to {_text(line.high)}"
            if pd.notna(line.low)
            else f"{line.share:.0%} share its category" * pd.notna(line.share),
            _BELOW: line.percentile,
        }
        for line in found.itertuples()
    ]
    return pd.DataFrame(lines)


def _text(value: object) -> str:
    return "missing" if pd.isna(value) else f"{value:.6g}" if isinstance(value, float) else str(value)
