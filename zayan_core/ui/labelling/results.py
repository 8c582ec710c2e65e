"""A closed study's scores, for its owner."""

from collections.abc import Iterator
from functools import partial

import pandas as pd
import streamlit as st

from zayan_core.analysis.intervals import Estimate
from zayan_core.analysis.scores import confusion
from zayan_core.analysis.wording import p_words
from zayan_core.charts.labelling import paired_accuracy, paired_recall
from zayan_core.charts.scores import confusion_matrix
from zayan_core.labelling import tables
from zayan_core.labelling.scoring import Rater, Scores
from zayan_core.labelling.verdict import caveats, verdict
from zayan_core.labelling.words import CONFIDENCE, ID, PREDICTION, TRUTH
from zayan_core.tables.phrases import count
from zayan_core.ui import show

_TITLES = {ID: "Row id", TRUTH: "Recorded label", PREDICTION: "Model", "source_line": "Line in the file"}


def conclusion(scores: Scores) -> None:
    conclusive = any(each.winner for each in scores.annotators)
    (st.success if conclusive else st.info)(show.safe(verdict(scores)))
    show.warnings(caveats(scores))


def headline(scores: Scores) -> None:
    show.numbers(*_numbers(scores))
    show.chart(paired_accuracy(tables.accuracies(scores)), "Accuracy of humans and model")
    st.caption(
        "Lines are 95% intervals. They can overlap when one side is truly better, so the verdict rests on "
        "the rows that only one side got right."
    )


def _numbers(scores: Scores) -> Iterator[show.Number]:
    humans, who = scores.humans, "Majority vote" if scores.vote else "Human accuracy"
    yield _number(who, humans.human_accuracy, "On the rows that were given a class.")
    yield _number("Model accuracy", humans.model_accuracy, "On those same rows.")
    if len(humans.rows) < humans.answered:
        about = "The share of answers that are neither *can't tell* nor a tied vote."
        yield _number("Coverage", humans.coverage, about)
        about = "When it passes on as many rows: those it is least sure of."
        yield _number("Model at equal coverage", humans.model_at_equal_coverage, about)
    yield _number("Agreement", humans.agreement, "How often human and model chose the same class.")
    if scores.vote:
        about = "Krippendorff's: the annotators' agreement with each other. 0 is chance."
        yield _number("Alpha", scores.alpha, about, ".2f")
    else:
        about = "Cohen's: agreement with the model. 0 is chance, 1 is perfect."
        yield _number("Kappa", humans.kappa, about, ".2f")


def _number(label: str, estimate: Estimate, about: str, style: str = ".0%") -> show.Number:
    return show.estimate(label, pd.Series(estimate.columns("score")), "score", about, style)


def all_scores(scores: Scores) -> None:
    columns = pd.DataFrame(map(tables.readable, scores.raters)).set_index("Annotator").T
    frame = columns.rename_axis(index=" ", columns=None).reset_index()
    show.table(frame, "All scores", full=tables.summary(scores), height="content")
    if len(sure := tables.by_sureness(scores)):
        st.markdown("**Were the annotators right more often when they were surer?**")
        shown = sure.iloc[:, :3].set_axis(["Annotator", "How sure", "Rows"], axis="columns")
        shown["Accuracy"] = [show.percent_range(*values) for values in sure.iloc[:, 3:].to_numpy()]
        show.table(shown, "Accuracy by confidence", full=sure)


def _pick_rater(scores: Scores) -> Rater:
    raters = {each.name: each for each in reversed(scores.raters) if len(each.rows)}
    return raters[
        st.selectbox("Whose labels", list(raters), width=300) if len(raters) > 1 else next(iter(raters))
    ]


def confusions(scores: Scores) -> None:
    rater = _pick_rater(scores)
    cells = list(rater.paired.values())
    paired = pd.DataFrame(
        {" ": ["Human right", "Human wrong"], "Model right": cells[::2], "Model wrong": cells[1::2]}
    )
    left, right = st.columns(2, gap="large")
    with left:
        show.table(paired, "Right and wrong")
    right.markdown(
        f"Only the {count(cells[1] + cells[2], 'row')} that one side got right and the other wrong can tell "
        f"them apart. Exact McNemar test: {p_words(rater.p)}"
        + (
            f", or {p_words(rater.p_holm)} with Holm's correction."
            if scores.vote and rater is not scores.vote
            else "."
        )
    )
    narrow = len(scores.key.classes) <= 12
    for side, place in zip(
        tables.SIDES, st.columns(2) if narrow else [st.container(), st.container()], strict=True
    ):
        counts, name = confusion(rater.held_out(side)), f"{side.capitalize()} confusion matrix"
        with place:
            st.markdown(f"**{show.safe(rater.name if side == 'human' else 'Model')}**")
            show.chart(confusion_matrix(counts), name)
            show.download(counts.rename_axis("true (down), predicted (across)"), name)


def each_class(scores: Scores) -> None:
    by_class = tables.by_class(_pick_rater(scores))
    show.chart(paired_recall(by_class), "Recall of each class")
    ordered = by_class.iloc[by_class.groupby("side").cumcount().argsort(kind="stable")]
    shown = ordered[["class", "side", "rows"]].set_axis(["Class", "Labelled by", "Rows"], axis="columns")
    for name in ("precision", "recall", "f1"):
        shown[name.capitalize()] = show.ranges(ordered, name)
    show.table(shown, "Scores of each class", full=by_class)


def rows_to_check(scores: Scores) -> None:
    who = "The annotators' majority" if scores.vote else "The annotator"
    _rows(
        tables.suspect_labels(scores),
        "Labels to check",
        f"{who} and the model agree against the recorded label in {{}}. Where they do, that label may "
        "be wrong.",
    )
    _rows(
        tables.disagreements(scores),
        "Disagreements",
        "An annotator chose another class than the model in {}.",
    )


def _rows(frame: pd.DataFrame, name: str, sentence: str) -> None:
    st.markdown(f"**{name}.** {sentence.format(count(len(frame), 'row'))}")
    if len(frame):
        config = {
            CONFIDENCE: st.column_config.NumberColumn("Model's confidence", format="percent"),
            "global_index": None,
        }
        show.table(frame.round({CONFIDENCE: 3}), name, full=frame, column_config=_TITLES | config)


def record(scores: Scores) -> None:
    st.markdown(show.safe(" ".join(tables.method(scores))))
    st.caption("Every answer that was given, in order. One that was changed later no longer stands.")
    show.table(tables.history(scores.study), "Answer history")


def export(scores: Scores) -> None:
    file = f"study-{scores.study.id}-results.zip"
    show.download_button("Download everything", partial(tables.archive, scores), file)
