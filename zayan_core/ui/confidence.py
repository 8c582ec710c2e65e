"""The Results page's tabs on confidence. They need only the run's stored probabilities."""

from typing import Any

import pandas as pd
import streamlit as st

from zayan_core.analysis import confidence, ranking
from zayan_core.charts import confidence as charts
from zayan_core.charts.scores import roc
from zayan_core.charts.style import colours
from zayan_core.errors import ZayanError
from zayan_core.ui import show
from zayan_core.ui.diagnostics import held_of, remembered
from zayan_core.workspace.runs import Run

_MARGINS = {"margin": "Best minus second best", "signed_margin": "Signed by the true class"}
_AIMS = {"The best balance": None} | {f"Find {share:.0%} of the class": share for share in (0.9, 0.95, 0.99)}
_COVERAGE = {
    "coverage": ("Rows kept", "The share of test rows that reach this confidence."),
    "accuracy": ("Accuracy on those", "How often the rows that are kept are right."),
    "declined": ("Accuracy on the rest", "How often the rows left to check are right."),
}
_CALIBRATION = {
    "overconfidence": (
        "Overconfidence",
        "Mean confidence minus accuracy; below zero is too modest.",
        "points",
    ),
    "ece": ("Calibration error (ECE)", "The mean gap between a bin's confidence and its accuracy."),
}
_BY_CHANCE = "What this many rows give a perfect model on average; more where rows come in groups."
_MEANS = {
    "right": ("Mean margin when right", "The mean over the rows that are right."),
    "wrong": ("Mean margin when wrong", "The mean over the rows that are wrong."),
}
_READING_MARGINS = {
    "margin": "The margin is how far the likeliest class leads the next. If errors bunch at the left, a "
    "small margin is a useful warning.",
    "signed_margin": "The paper's normalised margin: the true class's lead, which is negative on every "
    "error. It needs the label, so the perfect accuracy above zero is automatic, and of no use on new rows.",
}
_TRIAGE = {
    "sensitivity": ("Found", "Sensitivity, or recall: the class's rows that are flagged."),
    "specificity": ("Others passed", "Specificity: the other rows that are not flagged."),
    "precision": ("Flags that are right", "Precision: the flagged rows that are of the class."),
    "accuracy": ("Accuracy", "The rows that are rightly flagged or rightly passed."),
}


def coverage(run: Run) -> None:
    label = "Leave a row for a person to check if the confidence is below"
    percent, curve = st.slider(label, 0, 99, 80, format="%d%%", key="confidence"), _coverage(run)
    show.numbers(*show.estimates(curve.iloc[percent], _COVERAGE))
    show.chart(_coverage_chart(run, percent), "Coverage and accuracy")
    st.caption(
        "A higher bar keeps fewer rows, and more of them are right. Settle on it by the checking that you "
        "can afford: the luckiest point of this curve will not repeat on new rows."
    )
    show.download(curve, "Coverage and accuracy")


@remembered(slow=True)
def _coverage(run: Run) -> pd.DataFrame:
    return confidence.coverage_curve(held_of(run))


@remembered()
def _coverage_chart(run: Run, percent: int) -> Any:
    return charts.coverage_chart(_coverage(run), "Least confidence", percent / 100)


def reliability(run: Run) -> None:
    found, line, figure = _reliability(run, st.slider("Bins of confidence", 5, 20, 10, key="bins", width=420))
    chance = f"{line['ece_by_chance']:.1%}", "if perfectly calibrated", _BY_CHANCE
    show.numbers(*show.estimates(line, _CALIBRATION), show.Number("ECE from chance alone", *chance))
    show.chart(figure, "Reliability diagram")
    st.caption(
        "On the dotted line, 80% confidence means right 80% of the time. Below it, the model is too sure."
    )
    show.download(found, "Reliability bins")


@remembered()
def _reliability(run: Run, bins: int) -> tuple[pd.DataFrame, pd.Series, Any]:
    found = confidence.reliability(held_of(run), bins)
    return found, confidence.calibration(held_of(run), bins).iloc[0], charts.reliability_diagram(found)


def margins(run: Run) -> None:
    kind = show.choice("Margin", _MARGINS, key="margin")
    rows, means, curve = _margins(run, kind)
    show.numbers(*show.estimates(means, _MEANS))
    left, right = st.columns(2)
    with left:
        show.chart(charts.margin_histogram(rows, kind, "Margin"), "Margins")
        show.download(rows, "Margins")
    with right:
        show.chart(charts.coverage_chart(curve, "Least margin"), "Coverage by margin")
        show.download(curve, "Coverage by margin")
    st.caption(_READING_MARGINS[kind])
    _top_k(ranking.top_k(held_of(run)))


def _top_k(top: pd.DataFrame) -> None:
    st.subheader("The true class among the likeliest")
    shown = pd.DataFrame(
        {"Likeliest classes (top k)": top["k"], "Holds the true class": show.ranges(top, "accuracy")}
    )
    show.table(shown, "Top-k accuracy", full=top, width="content")


@remembered(slow=True)
def _margins(run: Run, kind: str) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame]:
    rows = confidence.margins(held := held_of(run))
    curve = confidence.coverage_curve(held, rows[kind].to_numpy())
    return rows, confidence.mean_margins(held).loc[kind], curve


def triage(run: Run) -> None:
    held = held_of(run)
    with st.container(horizontal=True):
        name = st.selectbox("Class to screen for", held.classes, key=f"triage-{run.id}", width=280)
        aim = st.selectbox("Aim", list(_AIMS), key="triage-aim", width=280)
    try:
        found = ranking.triage(held, name, _AIMS[aim])
    except ZayanError as problem:
        st.info(show.safe(problem))
    else:
        _show_triage(run, name, found.iloc[0])
        show.download(found.assign(**{"class": name, "aim": aim}), "Triage scores")


def _show_triage(run: Run, name: str, line: pd.Series) -> None:
    threshold = show.Number("Flag from", f"{100 * line['threshold']:.3g}%", "probability of the class")
    show.numbers(threshold, *show.estimates(line, _TRIAGE))
    curves, mark = roc_curves(run), (1 - line["specificity"], line["sensitivity"])
    show.chart(
        roc(curves[curves["class"] == name], colours(held_of(run).classes), mark), "Screening for one class"
    )
    st.caption(
        f"The threshold was chosen on {line['choosing_rows']:,.0f} test rows and scored on the other "
        f"{line['scored_rows']:,.0f}, so it may miss its aim, as it would on new rows. The curve is every "
        "threshold on all the test rows. The best balance has the most found plus passed (Youden's J)."
    )


@remembered(slow=True)
def roc_curves(run: Run) -> pd.DataFrame:
    return ranking.roc_curves(held_of(run))
