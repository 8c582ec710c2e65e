"""How good a run's model is, on rows that it never saw."""

import pandas as pd
import streamlit as st

from zayan_core.charts import scores as charts
from zayan_core.config import SETTINGS
from zayan_core.progress import duration
from zayan_core.ui import pickers, progress, shell, show
from zayan_core.workspace.results import load_results
from zayan_core.workspace.runs import list_runs

SCORES = {
    "accuracy": ("Accuracy", "The share of test rows that were classified correctly."),
    "precision": (
        "Macro precision",
        "Of the rows called a class, the share that belong to it; the mean over classes.",
    ),
    "recall": ("Macro recall", "Of a class's rows, the share that were found; the mean over classes."),
    "f1": ("Macro F1", "Precision and recall in one figure; the mean over classes."),
    "auc": (
        "Macro AUC",
        "How often a class's row is ranked above another row; 50% is chance. The mean over classes.",
    ),
}

st.title("Results")
if not (runs := list_runs()):
    shell.empty("No model has been trained yet.", "train", "Train a model")
run = pickers.pick_run(runs)
if not run.scored:
    progress.follow(run)
    st.stop()

results = load_results(run)
progress.show_verdict(results)
for column, (name, score) in zip(st.columns(len(SCORES)), results.overall.iterrows(), strict=True):
    label, about = SCORES[name]
    known = pd.notna(score["value"])
    interval = f"{score['low']:.1%} to {score['high']:.1%}" if known else "not estimable"
    column.metric(
        label,
        f"{score['value']:.1%}" if known else None,
        interval,
        "off",
        delta_arrow="off",
        help=about,
        border=True,
    )
show.chart(
    charts.model_comparison(results.accuracy, results.rivals), "Accuracy beside a random forest and guessing"
)
st.caption(
    show.safe(f"{results.method} Ranges are 95% intervals; they hold for new rows that are like these.")
)

matrix, classes, scores, settings = st.tabs(
    ["Confusion matrix", "Each class", "All scores", "Settings"], key="results-tab", on_change="rerun"
)
if matrix.open:
    with matrix:
        show.chart(charts.confusion_matrix(results.confusion), "Confusion matrix")
        st.caption(
            "Each line is a true class. Counts off the diagonal are the classes that it was mistaken for."
        )
        show.download(results.confusion.rename_axis("true (down), predicted (across)"), "Confusion matrix")
if classes.open:
    with classes:
        show.chart(charts.class_recall(results.by_class), "Recall of each class")
        shown = results.by_class[["class", "rows"]].set_axis(["Class", "Test rows"], axis="columns")
        for name in ("precision", "recall", "f1"):
            estimates = results.by_class[[name, f"{name}_low", f"{name}_high"]].to_numpy()
            shown[name.capitalize()] = [show.percent_range(*estimate) for estimate in estimates]
        show.table(shown, "Scores of each class", full=results.by_class)
if scores.open:
    with scores:
        leads = results.rivals[["lead", "lead_low", "lead_high"]].set_axis(
            results.overall.columns, axis="columns"
        )
        parts = [
            results.overall.rename(lambda name: f"ZAYAN: {SCORES[name][0]}"),
            results.rivals[results.overall.columns].rename(lambda name: f"{name}: Accuracy"),
            leads.rename(lambda name: f"ZAYAN's lead over the {name.lower()}"),
        ]
        every = pd.concat(parts).rename_axis("Score")
        shown = every.apply(lambda row: show.percent_range(*row), axis="columns").rename(
            "Value (95% interval)"
        )
        show.table(shown.reset_index(), "All scores", full=every)
if settings.open:
    with settings:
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
shell.link("predict", "Predict new rows", run=run.id)
