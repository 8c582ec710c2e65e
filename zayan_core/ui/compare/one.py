"""The models on one table."""

import json

import pandas as pd
import streamlit as st

from zayan_core.analysis.leaderboard import BEHIND, METRICS
from zayan_core.analysis.wording import p_text
from zayan_core.charts import compare as charts
from zayan_core.charts import grids, ranks, scores
from zayan_core.charts.style import colours
from zayan_core.experiments.contest import Contest
from zayan_core.jobs.comparison import failure_line
from zayan_core.tables.giveaways import giveaways
from zayan_core.tables.phrases import count
from zayan_core.ui import show
from zayan_core.ui.inspection import summary
from zayan_core.workspace.experiments import Experiment
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.partition import partition

_INTERVALS = {"wilson": "Wilson", "wald": "Wald"}
_TOP = 6


def view(experiment: Experiment, findings: Findings) -> None:
    tables = findings.tables
    with st.container():  # one element whatever it holds, so that the tabs keep their place
        if "leaderboard" in tables:
            _answer(findings)
        elif findings.note:
            st.info(findings.note)
        show.warnings(
            [
                *(failure_line(*each) for each in tables["failures"][["model", "reason"]].to_numpy()),
                *summary(giveaways, experiment.dataset)["sentence"].head(3),
                *partition(experiment.dataset).warnings,
            ]
        )
    if "leaderboard" not in tables:
        return
    views = {"Leaderboard": _leaderboard, "Metrics": _metrics, "Time": _time, "Tests": _tests}
    views |= {"Each model": _each_model, "Class weights": _weighting}
    views |= {"Tuning": _tuning} if experiment.options["trials"] else {}
    show.tabs("compare-tab", views, experiment, findings)


def _answer(findings: Findings) -> None:
    board, about = findings.tables["leaderboard"], findings.tables["about"].iloc[0]
    so_far = " so far" * bool(about["waiting"])
    st.info(show.safe(("So far: " if so_far else "") + findings.note))
    show.numbers(
        show.estimate(f"Highest accuracy{so_far}", board.iloc[0], "accuracy", "With its 95% interval."),
        show.Number(
            "Clearly behind",
            f"{(board['standing'] == BEHIND).sum()} of {len(board)}",
            "models",
            "See Tests for the rule. These rows cannot tell the others from the highest; more rows might.",
        ),
        show.Number("Guessing", f"{about['guessing']:.1%}", "the commonest training class"),
    )


def _leaderboard(experiment: Experiment, findings: Findings) -> None:
    board, about = findings.tables["leaderboard"], findings.tables["about"].iloc[0]
    contest, place = Contest.from_options(experiment.options), st.container()
    method = (
        f"Each of {about['rows']:,.0f} training rows is scored by a model from the other folds."
        if contest.folds
        else partition(experiment.dataset).method
    )
    st.caption(
        show.safe(
            f"Grey models are clearly behind the highest, and blue ones are not. {method} The highest of "
            "several scores owes something to luck, so expect a little less of it on new rows."
        )
    )
    show.table(findings.tables["summary"], "Leaderboard", full=board, height="content")
    if (
        not contest.folds
        and show.choice("Interval in the chart", _INTERVALS, key="compare-interval") == "wald"
    ):
        board = board.assign(accuracy_low=board["wald_low"], accuracy_high=board["wald_high"])
    if contest.folds:
        show.download(findings.tables["folds"], "Fold scores")
    with place:
        show.chart(charts.accuracy(board, about["guessing"]), "Accuracy of each model")


def _metrics(_: Experiment, findings: Findings) -> None:
    board = findings.tables["leaderboard"]
    show.chart(charts.metric_heatmap(board), "Metric heatmap")
    st.caption(
        "Bluer is better within a column. All but accuracy are means over the classes, so a rare class "
        "counts as much as a common one."
    )
    st.subheader("The most accurate models")
    show.chart(charts.metric_dots(board.head(_TOP)), "Metrics of the top models")
    shown = {label: show.ranges(board, name) for name, label in METRICS.items()}
    show.table(pd.DataFrame({"Model": board["model"]} | shown), "Metrics", full=board, height="content")


def _time(_: Experiment, findings: Findings) -> None:
    board = findings.tables["leaderboard"]
    show.chart(charts.accuracy_against_time(board), "Accuracy against time")
    st.caption(
        "Top left is best. A time is one training and one scoring, without tuning. Fits share the computer, "
        "so take times as rough."
    )
    show.download(board[["model", "accuracy", "accuracy_low", "accuracy_high", "seconds"]], "Times")


def _tests(_: Experiment, findings: Findings) -> None:
    board, pairs = findings.tables["leaderboard"], findings.tables["pairs"]
    if len(board) < 2:
        st.info("Tests need two models with a score.")
        return
    st.subheader(f"Against {show.safe(board['model'][0])}")
    others = board[1:]
    tests = {"p_mcnemar": "McNemar p", "p_holm": "McNemar p, corrected", "p_unpaired": "Two-proportion p"}
    shown = {"Model": others["model"], "Points behind (95% interval)": show.ranges(others, "lead", "points")}
    shown |= {label: others[name].map(p_text) for name, label in tests.items()}
    full = others[["model", "lead", "lead_low", "lead_high", *tests, "z"]]
    show.table(pd.DataFrame(shown), "Tests against the highest", full=full, height="content")
    st.caption(
        "A model is clearly behind if its corrected McNemar p is under 0.05 and its interval is above zero. "
        "That test looks at the rows that only one of two models got right, and Holm's correction allows "
        f"for {count(len(pairs), 'pair')}. The intervals and the two-proportion test are not corrected, and "
        "that test ignores that the rows are shared."
    )
    st.subheader("Every pair")
    order = board["model"]
    p = pairs.pivot(index="first", columns="second", values="p_holm").reindex(index=order, columns=order)
    show.chart(ranks.pair_tests(p.fillna(p.T)), "Corrected McNemar p of every pair")
    show.download(pairs, "Pairs")


def _each_model(_: Experiment, findings: Findings) -> None:
    tables, classes = findings.tables, findings.tables["classes"]["class"].tolist()
    model = st.selectbox("Model", tables["leaderboard"]["model"].tolist(), key="compare-model", width=300)
    curves, auc, cells = (
        tables[name][tables[name]["model"] == model] for name in ("roc", "auc", "confusions")
    )
    counts = cells.pivot(index="true", columns="predicted", values="rows")
    counts = counts.reindex(index=classes, columns=classes).fillna(0).astype(int)
    st.subheader("Which classes it confuses")
    show.chart(scores.confusion_matrix(counts), "Confusion matrix")
    show.download(tables["confusions"], "Confusions of every model")
    st.subheader("Each class against the rest (ROC)")
    left, right = st.columns([2, 1])
    with left:
        show.chart(scores.roc(curves, colours(classes)), "ROC curves")
        show.download(tables["roc"], "ROC curves of every model")
    with right:
        shown = pd.DataFrame({"Class": auc["class"], "AUC (95% interval)": show.ranges(auc, "auc", ".3f")})
        show.table(shown, "AUC of every model", full=tables["auc"])


def _weighting(_: Experiment, findings: Findings) -> None:
    effects, board = findings.tables["weighting"], findings.tables["leaderboard"].set_index("model")
    if effects.empty:
        st.info("To see what a class-weighted loss changes, compare with the loss “Both, side by side”.")
        return
    plain, weighted = (board.loc[effects[name].tolist()].reset_index() for name in ("model", "weighted"))
    change = (
        (weighted[list(METRICS)] - plain[list(METRICS)]).rename(columns=METRICS).set_index(plain["model"])
    )
    show.chart(grids.changes(change), "Effect of weighting")
    st.caption("Weighted minus plain, in points. A change whose interval below spans zero may be luck.")
    shown = {
        f"{METRICS[name]}, change": show.ranges(effects, name, "points") for name in ("accuracy", "recall")
    }
    full = effects.join(change.reset_index(drop=True).add_suffix(" change"))
    show.table(pd.DataFrame({"Model": effects["model"]} | shown), "Weighting effects", full=full)
    metric = show.choice("Metric", METRICS, key="compare-metric")
    show.chart(charts.weighting(plain, weighted, metric), "Plain and weighted loss")


def _tuning(experiment: Experiment, findings: Findings) -> None:
    lines = [
        (model, fold + 1, ", ".join(f"{name} {_setting(value)}" for name, value in chosen.items()))
        for model, tuned in findings.tables["leaderboard"][["model", "tuned"]].to_numpy()
        for fold, chosen in enumerate(json.loads(tuned))
    ]
    shown = pd.DataFrame(lines, columns=["Model", "Fold", "Settings"]).replace(
        {"Settings": {"": "Its defaults"}}
    )
    st.caption(
        f"Each model had {count(experiment.options['trials'], 'trial')}, the first with its defaults. "
        "No trial saw a row that the model is scored on."
    )
    show.table(shown if experiment.options["folds"] else shown.drop(columns="Fold"), "Tuned settings")


def _setting(value: object) -> str:
    return f"{value:.3g}" if isinstance(value, float) else str(value)
