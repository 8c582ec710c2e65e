"""The Tuning page: a budget in, and the best settings out, with a score that the search could not flatter."""

import json
from dataclasses import replace

import pandas as pd
import streamlit as st

from zayan_core.analysis.cross_validation import corrected_margin
from zayan_core.analysis.trials import LEAST_TRIALS, trial_statistics
from zayan_core.analysis.wording import number
from zayan_core.charts import tuning as charts
from zayan_core.config import SETTINGS
from zayan_core.experiments.tuning import MOST_MINUTES, MOST_TRIALS, USUAL_TRIALS, title
from zayan_core.ui import experiments, show
from zayan_core.ui.settings import plan_form, settings_table
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.experiments import Experiment
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.partition import partition


def form(dataset: Dataset) -> None:
    st.caption(
        "A search tries other settings on folds of the training rows, starting with the usual ones. Settings "
        "that you change below stay as you set them. A larger budget carries on from a smaller one."
    )
    bar = st.container(horizontal=True, vertical_alignment="bottom")
    plan = plan_form(partition(dataset).train.shape, bar)
    with bar:
        unit = show.choice("Budget in", {"trials": "Trials", "minutes": "Minutes"}, "budget")
        most, usual = (MOST_TRIALS, USUAL_TRIALS) if unit == "trials" else (MOST_MINUTES, 5)
        budget = {"trials": 0, "minutes": 0} | {
            unit: st.number_input(unit.capitalize(), 1, most, usual, width=130)
        }
        options = budget | experiments.fold_options(repeats=False) | {"together": 4}
    experiments.start("Start the search", "tuning", title(budget), dataset, plan, options)


def view(experiment: Experiment, findings: Findings) -> None:
    trials = findings.tables["trials"]
    best = trials[trials["best"]].iloc[0]
    if findings.note:
        st.info(show.safe(findings.note))
        _headline(findings.tables["test"], best)
    if best["trial"] > 1:
        plan = replace(experiment.plan, settings=experiment.plan.settings | json.loads(best["values"]))
        label = "Train with the best settings" + " so far" * (not findings.note)
        experiments.train_button(label, experiment.dataset, plan, f"tuned (trial {best['trial']})")
    views = {
        "History": _history,
        "Best trial": _best,
        "What matters": _effects,
        "All settings": _parallel,
        "Trials": _trials,
    }
    show.tabs("tuning-tab", views, experiment, findings)


def _headline(test: pd.DataFrame, best: pd.Series) -> None:
    (_, tuned), (_, untuned) = test.iterrows()
    unseen = "Accuracy on the test rows, which the search never saw."
    show.numbers(
        show.estimate("Tuned", tuned, "accuracy", unseen),
        show.estimate("Untuned", untuned, "accuracy", unseen),
        show.estimate("Change", tuned, "lead", "Tuned minus untuned, on the same rows and seed.", "points"),
        show.Number(
            "Best in the search",
            number(best["accuracy"]),
            "optimistic: do not report it",
            "The best of many scores on the same folds is partly luck.",
        ),
    )


def _history(experiment: Experiment, findings: Findings) -> None:
    show.chart(charts.main_chart(findings.tables), "Search history")
    st.caption(
        "Each dot is one set of settings, scored on folds of the training rows. The line rises by luck as "
        "well as by merit, so only the test rows can show a gain. A pruned trial did badly on its first "
        "folds, and was dropped."
    )


def _best(experiment: Experiment, findings: Findings) -> None:
    trials, folds = findings.tables["trials"], findings.tables["folds"]
    values = {"Best": trials.loc[trials["best"], "values"].item(), "Untuned": trials.at[0, "values"]}
    left, right = st.columns(2, gap="medium")
    with left:
        settings_table({name: json.loads(text) for name, text in values.items()}, "Best settings")
    with right:
        shown = {"Fold": folds.index + 1, "Rows": folds["rows"], "Best": folds["best"].map(number)}
        show.table(pd.DataFrame(shown | {"Untuned": folds["first"].map(number)}), "Folds", full=folds)
        scores = folds["best"].to_numpy()
        mean, margin = scores.mean(), corrected_margin(scores, len(scores))
        st.caption(
            f"The best trial's mean is {mean:.1%}, with a standard deviation of {100 * scores.std():.1f} "
            f"points and a 95% interval of {max(mean - margin, 0):.1%} to {min(mean + margin, 1):.1%}. That "
            "interval does not allow for its having been picked as the best."
        )


def _effects(experiment: Experiment, findings: Findings) -> None:
    if "importance" not in findings.tables:
        st.info(f"This needs at least {LEAST_TRIALS} trials.")
        return
    left, right = st.columns(2, gap="medium")
    for column, name, chart in (
        (left, "importance", charts.importance),
        (right, "correlations", charts.correlations),
    ):
        with column:
            show.chart(chart(findings.tables[name]), name.capitalize())
            show.download(findings.tables[name], name.capitalize())
    st.caption(
        "Left: how much of the variation between trials goes with each setting. Right: whether larger "
        "values went with higher accuracy; a grey one's 95% interval includes zero. Both describe these "
        "trials only, and change much from one search to the next until there are many more trials than "
        "settings."
    )


def _parallel(experiment: Experiment, findings: Findings) -> None:
    show.chart(charts.parallel(findings.tables), "Parallel coordinates")
    st.caption(
        "Each line is a trial, and yellow ones scored best. Drag along an axis to keep only some of them."
    )


def _trials(experiment: Experiment, findings: Findings) -> None:
    trials, values = findings.tables["trials"], findings.tables["values"]
    statistics = trial_statistics(trials)
    lines = {
        "Accuracy": statistics.loc["accuracy"].map(number),
        "Seconds": statistics.loc["seconds"].map("{:.1f}".format),
    }
    spread = pd.DataFrame(lines).set_axis(["Least", "Mean", "Median", "Greatest"]).T
    show.table(spread.reset_index(names="Complete trials"), "Trial statistics")
    shown = {
        "Trial": trials["trial"],
        "State": (trials["state"].str.capitalize() + " " + trials["error"]).str.strip(),
    }
    shown |= {"Accuracy": trials["accuracy"].map(number), "Seconds": trials["seconds"].round(1)}
    titled = values.rename(columns=lambda name: SETTINGS[name].title)
    show.table(pd.DataFrame(shown).join(titled), "Trials", full=trials.drop(columns="values").join(values))
