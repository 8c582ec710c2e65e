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
_RULES = {
    None: "The best balance",
    0.9: "Find 90% of the class",
    0.95: "Find 95% of the class",
    0.99: "Find 99% of the class",
}


def coverage(run: Run) -> None:
    percent = st.slider(
        "Leave a row for a person to check if the confidence is below",
        0,
        99,
        80,
        format="%d%%",
        key="confidence",
    )
    curve = _coverage(run)
    line = curve.iloc[percent]
    show.numbers(
        show.estimate("Rows kept", line, "coverage", "The share of test rows that reach this confidence."),
        show.estimate("Accuracy on those", line, "accuracy", "How often the rows that are kept are right."),
        show.estimate(
            "Accuracy on the rest", line, "declined", "How often the rows left to check are right."
        ),
    )
    show.chart(_coverage_chart(run, percent), "Coverage and accuracy")
    st.caption(
        "A higher bar keeps fewer rows, and more of them are right. Settle on it by the checking that you "
        "can afford: the luckiest point of this curve will not repeat on new rows."
    )
    show.download(curve, "Coverage and accuracy")


@remembered()
def _coverage(run: Run) -> pd.DataFrame:
    return confidence.coverage_curve(held_of(run))


@remembered()
def _coverage_chart(run: Run, percent: int) -> Any:
    return charts.coverage_chart(_coverage(run), "Least confidence", percent / 100)


def reliability(run: Run) -> None:
    summary = st.container()
    bins = st.slider("Bins of confidence", 5, 20, 10, key="bins", width=320)
    found, line, figure = _reliability(run, bins)
    with summary:
        show.numbers(
            show.estimate(
                "Calibration error (ECE)",
                line,
                "ece",
                "The mean gap between a bin's confidence and its accuracy.",
            ),
            show.Number(
                "ECE from chance alone",
                f"{line['ece_by_chance']:.1%}",
                "if perfectly calibrated",
                "What so few rows give a perfect model on average; more where rows come in groups.",
            ),
            show.estimate(
                "Overconfidence",
                line,
                "overconfidence",
                "Mean confidence minus accuracy. Below zero, the model is too modest.",
                "points",
            ),
        )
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
    kind = st.segmented_control(
        "Margin",
        list(_MARGINS),
        default="margin",
        format_func=_MARGINS.__getitem__,
        required=True,
        key="margin",
    )
    rows, means, curve, top = _margins(run, kind)
    show.numbers(
        show.estimate("Mean margin when right", means, "right", "The mean over the rows that are right."),
        show.estimate("Mean margin when wrong", means, "wrong", "The mean over the rows that are wrong."),
    )
    left, right = st.columns(2)
    with left:
        show.chart(charts.margin_histogram(rows, kind, "Margin"), "Margins")
        show.download(rows, "Margins")
    with right:
        show.chart(charts.coverage_chart(curve, "Least margin"), "Coverage by margin")
        show.download(curve, "Coverage by margin")
    st.caption(
        "The margin is how far the likeliest class leads the next. If errors bunch at the left, a small margin is a useful warning."
        if kind == "margin"
        else "The paper's normalised margin: the true class's lead, which is negative on every error. It "
        "needs the label, so the perfect accuracy above zero is automatic and says nothing of new rows."
    )
    st.subheader("The true class among the likeliest")
    shown = pd.DataFrame(
        {"Likeliest classes (top k)": top["k"], "Holds the true class": show.ranges(top, "accuracy")}
    )
    show.table(shown, "Top-k accuracy", full=top, width="content")


@remembered()
def _margins(run: Run, kind: str) -> tuple[pd.DataFrame, pd.Series, pd.DataFrame, pd.DataFrame]:
    rows = confidence.margins(held := held_of(run))
    curve = confidence.coverage_curve(held, rows[kind].to_numpy())
    return rows, confidence.mean_margins(held).loc[kind], curve, ranking.top_k(held)


def triage(run: Run) -> None:
    held = held_of(run)
    with st.container(horizontal=True):
        name = st.selectbox("Class to screen for", held.classes, key=f"triage-{run.id}", width=280)
        find = st.selectbox("Aim", list(_RULES.values()), key="triage-aim", width=280)
    try:
        found = ranking.triage(held, name, next(share for share, label in _RULES.items() if label == find))
    except ZayanError as problem:
        st.info(show.safe(problem))
        return
    line = found.iloc[0]
    show.numbers(
        show.Number("Flag from", f"{100 * line['threshold']:.3g}%", "probability of the class"),
        show.estimate(
            "Found", line, "sensitivity", "Sensitivity, or recall: the class's rows that are flagged."
        ),
        show.estimate(
            "Others passed", line, "specificity", "Specificity: the other rows that are not flagged."
        ),
        show.estimate(
            "Flags that are right", line, "precision", "Precision: the flagged rows that are of the class."
        ),
        show.estimate("Accuracy", line, "accuracy", "The rows that are rightly flagged or rightly passed."),
    )
    curves, mark = roc_curves(run), (1 - line["specificity"], line["sensitivity"])
    show.chart(roc(curves[curves["class"] == name], colours(held.classes), mark), "Screening for one class")
    st.caption(
        f"The threshold was chosen on {line['choosing_rows']:,.0f} test rows and scored on the other "
        f"{line['scored_rows']:,.0f}, so it may miss its aim, as it would on new rows. The curve is every "
        "threshold on all the test rows. The best balance has the most found plus passed (Youden's J)."
    )
    show.download(found.assign(**{"class": name, "aim": find}), "Triage scores")


@remembered()
def roc_curves(run: Run) -> pd.DataFrame:
    return ranking.roc_curves(held_of(run))
