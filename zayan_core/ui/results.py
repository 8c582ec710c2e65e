"""The Results page's tabs on classes, features and the run itself."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import streamlit as st

from zayan_core.analysis import accuracy, scores
from zayan_core.analysis.intervals import Estimate
from zayan_core.analysis.wording import AGREEMENT, CLASS_SCORES, SCORES
from zayan_core.charts import scores as charts
from zayan_core.charts.style import colours
from zayan_core.config import SETTINGS
from zayan_core.progress import duration
from zayan_core.tables.write import frame_to_csv
from zayan_core.ui import show
from zayan_core.ui.confidence import roc_curves
from zayan_core.ui.diagnostics import finding, held_of, note, ready, remembered, results_of, rows_of
from zayan_core.workspace.findings import Task, load_finding
from zayan_core.workspace.runs import Run

_DISAGREEMENT = [
    "Class",
    "Missed (omission)",
    "Wrongly included (commission)",
    "Too many or few (quantity)",
    "Misplaced (allocation)",
]
_SHUFFLED = {"Each feature": None} | {f"Groups correlated at {r} or more": r for r in (0.95, 0.9, 0.8, 0.7)}
_MEASURES = {"accuracy": "Accuracy", "probability": "Probability of the true class"}
_BARS = 15


def one_of(label: str, views: Mapping[str, Callable[[Run], None]]) -> Callable[[Run], None]:
    """Several views in one tab, behind a row of buttons."""
    return lambda run: views[show.choice(label, {name: name for name in views}, key=f"view-{label}")](run)


def _numbers(found: pd.DataFrame, about: Mapping[str, tuple[str, ...]]) -> None:
    parts = (Estimate(*found.loc[name]).columns(name) for name in about)
    show.numbers(*show.estimates(pd.concat(map(pd.Series, parts)), about))


def overview(run: Run) -> None:
    results = results_of(run)
    _numbers(results.overall, SCORES)
    show.chart(_comparison(run), "Accuracy beside a random forest and guessing")
    st.caption(
        show.safe(f"{results.method} Ranges are 95% intervals; they hold for new rows that are like these.")
    )
    show.download_file("All scores", lambda: frame_to_csv(_all_scores(run)), "all-scores.csv")


@remembered()
def _comparison(run: Run) -> Any:
    return charts.model_comparison(results_of(run).accuracy, results_of(run).rivals)


def _all_scores(run: Run) -> pd.DataFrame:
    overall, rivals = results_of(run).overall, results_of(run).rivals
    leads = rivals[["lead", "lead_low", "lead_high"]].set_axis(overall.columns, axis="columns")
    parts = [
        overall.rename(lambda name: f"ZAYAN: {SCORES[name][0]}"),
        _agreement(run).drop("accuracy").rename(lambda name: f"ZAYAN: {AGREEMENT[name][0]}"),
        rivals[overall.columns].rename(lambda name: f"{name}: Accuracy"),
        leads.rename(lambda name: f"ZAYAN's lead over the {name.lower()}"),
    ]
    return pd.concat(parts).rename_axis("Score")


def error_matrix(run: Run) -> None:
    counts = results_of(run).confusion
    _numbers(_agreement(run), AGREEMENT)
    show.chart(charts.error_matrix(counts), "Error matrix")
    st.caption(
        "Producer's accuracy is how much of a class was found; user's accuracy is how often a prediction of "
        "it is right. Their intervals are under Each class. The figures describe the test rows' mix of "
        "classes, which may not be your map's."
    )
    show.download(accuracy.error_matrix(counts), "Error matrix")
    if len(commonest := scores.commonest_confusions(held_of(run))):
        st.subheader("Commonest confusions")
        shown = commonest.iloc[:, :3].set_axis(["True class", "Taken for", "Rows"], axis="columns")
        shown["Share of the true class"] = show.ranges(commonest, "share")
        show.table(shown, "Commonest confusions", full=commonest)
        st.subheader("The errors of each class, in test rows")
        errors = accuracy.class_disagreement(counts)
        show.table(errors.set_axis(_DISAGREEMENT, axis="columns"), "Errors of each class", full=errors)


@remembered()
def _agreement(run: Run) -> pd.DataFrame:
    return accuracy.map_agreement(held_of(run))


def classes(run: Run) -> None:
    by_class, support, buckets = _classes(run)
    show.chart(charts.class_accuracy(by_class), "Accuracy of each class")
    shown = by_class[["class", "rows"]].set_axis(["Class", "Test rows"], axis="columns")
    for name, label in CLASS_SCORES.items():
        shown[label] = show.ranges(by_class, name)
    show.table(shown, "Scores of each class", full=by_class)
    _roc(run)
    _support(by_class, support, buckets)


def _roc(run: Run) -> None:
    st.subheader("Each class against the rest (ROC)")
    show.chart(charts.roc(roc_curves(run), colours(rows_of(run).classes)), "ROC curves")
    st.caption("The nearer a curve comes to the top left corner, the better its class is told from the rest.")
    show.download(roc_curves(run), "ROC curves")


def _support(by_class: pd.DataFrame, support: np.ndarray, buckets: pd.DataFrame) -> None:
    st.subheader("Do rare classes suffer?")
    show.chart(charts.recall_by_support(by_class, support), "Recall by class size")
    shown = buckets[["support", "classes"]].set_axis(["Size", "Classes"], axis="columns")
    shown.insert(1, "Mean recall", show.ranges(buckets, "recall"))
    st.caption(
        "A class is common if it has the mean number of training rows or more, and rare below half of that."
    )
    show.table(shown, "Recall by class size", full=buckets)


@remembered(slow=True)
def _classes(run: Run) -> tuple[pd.DataFrame, np.ndarray, pd.DataFrame]:
    rows, held = rows_of(run), held_of(run)
    support = np.bincount(rows.codes(rows.train), minlength=len(rows.classes))
    by_class = results_of(run).by_class.join(scores.class_auc(held).drop(columns="class"))
    return by_class, support, scores.support_scores(held, support)


def importance(run: Run) -> None:
    st.caption("Which features does the model lean on? Each is shuffled in turn, to see how much is lost.")
    with st.container(horizontal=True, gap="medium"):
        threshold = _SHUFFLED[st.selectbox("Shuffle", list(_SHUFFLED), key="shuffled", width=300)]
        measure = show.choice("Measure the loss of", _MEASURES, key="lost")
    if not ready(run, task := Task.of("importance", threshold=threshold)):
        return
    found = finding(run, task, "importance").sort_values(measure, ascending=False, kind="stable")
    title = f"{_MEASURES[measure]} lost, in points, with 95% interval"
    show.chart(charts.importance(found.head(_BARS), measure, title), "Permutation importance")
    st.caption(f"{_reading_importance(found, measure)} {note(run, task)}")
    shown = pd.DataFrame({"Feature": found["feature"]})
    for name, label in _MEASURES.items():
        shown[f"{label} lost (points)"] = show.ranges(found, name, "points")
    show.table(shown.assign(Members=found["members"]) if threshold else shown, "Importance", full=found)


def _reading_importance(found: pd.DataFrame, measure: str) -> str:
    reading = "A long bar is what the model leans on; a grey one cannot be told from no loss."
    if not (found[f"{measure}_low"] > 0).any():
        reading = "**Nothing here causes a clear loss on its own.**"
    top = f" The top {_BARS} of {len(found):,} are drawn, and some are there by luck." * (len(found) > _BARS)
    return f"{reading} Near copies cover for each other, so shuffle groups before calling any useless.{top}"


def speed(run: Run) -> None:
    if not ready(run, task := Task.of("latency")):
        return
    found = load_finding(run, task, "latency")
    single, batch, largest = (line for _, line in found.iterrows())
    show.numbers(
        show.Number("One row", f"{single['p50']:,.1f} ms", "the median call"),
        show.Number(f"{batch['batch']:.0f} rows", f"{batch['p50']:,.1f} ms", "the median call"),
        show.Number(
            "Rows a second", f"{largest['rows_a_second']:,.0f}", f"in batches of {largest['batch']:,.0f}"
        ),
    )
    labels = [
        "Rows a call",
        "Calls timed",
        "Mean (ms)",
        "Median (ms)",
        "p90 (ms)",
        "p99 (ms)",
        "Rows a second",
    ]
    show.table(
        found.round(2).round({"rows_a_second": 0}).set_axis(labels, axis="columns"), "Latency", full=found
    )
    st.caption(
        "Nine calls in ten are quicker than p90, and 99 in 100 than p99; a blank means too few calls to "
        f"tell. {note(run, task)}"
    )
    st.button("Measure again", on_click=task.path(run).unlink, args=[True], icon=":material/refresh:")


def details(run: Run) -> None:
    results, every = results_of(run), _all_scores(run)
    texts = [
        show.percent_range(*row, style=".3f" if name.endswith("Kappa") else ".1%")
        for name, row in every.iterrows()
    ]
    show.table(
        pd.DataFrame({"Score": every.index, "Value (95% interval)": texts}),
        "All scores",
        full=every,
        height="content",
    )
    st.markdown(
        f"Preset {run.plan.preset}, seed {run.plan.seed}. Fitting {results.train_rows:,} rows took "
        f"{duration(results.fit_seconds)}."
    )
    lines = [
        (about.section, about.label, str(results.settings[name]), name in run.plan.settings)
        for name, about in SETTINGS.items()
        if name in results.settings
    ]
    show.table(pd.DataFrame(lines, columns=["Section", "Setting", "Value", "Your choice"]), "Settings")
