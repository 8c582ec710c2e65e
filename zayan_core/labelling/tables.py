"""A study's scores as tables, and all of them as one archive."""

import io
import zipfile
from dataclasses import asdict, astuple

import numpy as np
import pandas as pd

from zayan_core.analysis import agreement
from zayan_core.analysis.intervals import Estimate
from zayan_core.analysis.scores import class_scores, confusion
from zayan_core.analysis.wording import p_words, percent_range
from zayan_core.labelling.scoring import Rater, Scores
from zayan_core.labelling.setup import describe
from zayan_core.labelling.sheets import full_sheet, key_table
from zayan_core.labelling.verdict import caveats, moment, outcome, verdict
from zayan_core.labelling.words import ID, LABEL, SURE, SURENESS_NAMES, answer_names, beside
from zayan_core.tables.write import frame_to_csv
from zayan_core.workspace.answers import answer_log
from zayan_core.workspace.studies import Study, load_deck

ESTIMATES = ("human_accuracy", "model_accuracy", "agreement", "kappa", "coverage", "model_at_equal_coverage")
SIDES = ("human", "model")


def figures(rater: Rater) -> dict[str, object]:
    """All of a rater's scores; each estimate is followed by its `_low` and `_high`."""
    line: dict[str, object] = {
        "annotator": rater.name,
        "answered": rater.answered,
        "labelled": len(rater.rows),
    }
    for name in ESTIMATES:
        line |= getattr(rater, name).columns(name)
    test = {"p": rater.p, "p_holm": rater.p_holm, "result": outcome(rater), "not_blind": rater.not_blind}
    return line | rater.paired | test


def readable(rater: Rater) -> dict[str, str]:
    """The same for people to read."""

    def percent(share: Estimate) -> str:
        return percent_range(*astuple(share))

    return {
        "Annotator": rater.name + (" (not blind)" if rater.not_blind else ""),
        "Rows given a class": f"{len(rater.rows):,} of {rater.answered:,} answered",
        "Human accuracy": percent(rater.human_accuracy),
        "Model on the same rows": percent(rater.model_accuracy),
        "Coverage": percent(rater.coverage),
        "Model at equal coverage": percent(rater.model_at_equal_coverage),
        "Agreement with the model": percent(rater.agreement),
        "Cohen's kappa": coefficient(rater.kappa),
        **{name.replace("_", " ").capitalize(): f"{rows:,}" for name, rows in rater.paired.items()},
        "Exact McNemar test": p_words(rater.p),
        "With Holm's correction": "not applied" if np.isnan(rater.p_holm) else p_words(rater.p_holm),
        "Result": outcome(rater),
    }


def summary(scores: Scores) -> pd.DataFrame:
    return pd.DataFrame(map(figures, scores.raters))


def accuracies(scores: Scores) -> pd.DataFrame:
    """annotator, side, value, low and high: each rater, and the model on the rater's rows."""
    lines = [
        {"annotator": rater.name, "side": side, **asdict(getattr(rater, name))}
        for rater in scores.raters
        for side, name in (
            ("human", "human_accuracy"),
            ("model", "model_accuracy"),
            ("equal", "model_at_equal_coverage"),
        )
        if len(rater.rows) and (side != "equal" or len(rater.rows) < rater.answered)
    ]
    return pd.DataFrame(lines)


def by_class(rater: Rater) -> pd.DataFrame:
    """`class_scores` of the human and of the model, told apart by `side`."""
    return _stack({side: class_scores(rater.held_out(side)) for side in SIDES}, "side")


def confusions(rater: Rater) -> pd.DataFrame:
    parts = {side: confusion(rater.held_out(side)).stack().rename("rows").reset_index() for side in SIDES}
    return _stack(parts, "side")


def by_sureness(scores: Scores) -> pd.DataFrame:
    """Each annotator's accuracy at each confidence that they gave."""
    lines = [
        {"annotator": rater.name, SURE: SURENESS_NAMES[int(level)], "rows": len(rows)}
        | agreement.share(rows["human_right"].to_numpy()).columns("accuracy")
        for rater in scores.annotators
        for level, rows in rater.rows.groupby("sure")
    ]
    return pd.DataFrame(lines)


def all_rows(scores: Scores) -> pd.DataFrame:
    """Each row's recorded label, the model's answer, everyone else's, and where it is in the source file."""
    key, names = scores.key, answer_names(load_deck(scores.study).classes)
    answers = pd.DataFrame(
        {each.name: pd.Series(each.labels, key.rows.index).map(names) for each in scores.raters}
    )
    if scores.vote:
        voted = np.any([each.labels >= 0 for each in scores.annotators], axis=0)
        answers.loc[voted & (scores.vote.labels < 0), scores.vote.name] = "(tie)"
    return beside(beside(key_table(key), answers, "annotator"), key.source, "source").reset_index(drop=True)


def disagreements(scores: Scores) -> pd.DataFrame:
    """The rows that any annotator gave another class than the model did."""
    model = scores.key.rows["model"].to_numpy()
    return all_rows(scores)[
        np.any([(each.labels >= 0) & (each.labels != model) for each in scores.annotators], axis=0)
    ]


def suspect_labels(scores: Scores) -> pd.DataFrame:
    """The rows where the humans and the model agree against the recorded label; the model's surest first."""
    rows = scores.key.rows.reset_index()
    against = rows[(rows["model"] == scores.humans.labels) & (rows["model"] != rows["truth"])]
    return all_rows(scores).loc[against.sort_values("confidence", ascending=False).index]


def history(study: Study) -> pd.DataFrame:
    """Every answer ever given, changed ones too. It holds nothing of the key."""
    log = answer_log(study.id)
    columns = {
        "annotator": log["name"],
        ID: log["row"],
        LABEL: log["label"].map(answer_names(load_deck(study).classes)),
        SURE: log["sure"].map(SURENESS_NAMES),
        "time": pd.to_datetime(log["given"], unit="s").dt.strftime("%Y-%m-%dT%H:%M:%SZ"),
        "via": log["via"],
        "stands": log["stands"],
        "unblinded": log["late"],
        "had_seen_labels": log["seen"],
    }
    return pd.DataFrame(columns)


def method(scores: Scores) -> list[str]:
    """What a paper would need to say of the study."""
    study = scores.study
    sentences = [
        describe(study.design),
        f"It was opened at {moment(study.created)} and closed at {moment(study.closed or 0)}.",
        "Accuracies are on the rows that an annotator gave a class, with 95% Wilson intervals; those of "
        "kappa and alpha come from resampling the rows.",
        "Each annotator is compared with the model by an exact two-sided McNemar test at the 5% level, with "
        "Holm's correction across annotators.",
        f"The model file's SHA-256 is {study.design.model}.",
    ]
    return sentences + ([f"Krippendorff's alpha is {coefficient(scores.alpha)}."] if scores.vote else [])


def coefficient(estimate: Estimate) -> str:
    if np.isnan(estimate.value):
        return "not estimable"
    return f"{estimate.value:.2f} ({estimate.low:.2f} to {estimate.high:.2f})"


def archive(scores: Scores) -> bytes:
    """A zip of the verdict and of every table."""
    tables = {"key": full_sheet(scores.study), "answer-history": history(scores.study)}
    if scored := [each for each in scores.raters if len(each.rows)]:
        tables |= {
            "scores": summary(scores),
            "class-scores": _stack({each.name: by_class(each) for each in scored}, "annotator"),
            "confusions": _stack({each.name: confusions(each) for each in scored}, "annotator"),
            "accuracy-by-confidence": by_sureness(scores),
            "rows": all_rows(scores),
            "disagreements": disagreements(scores),
            "labels-to-check": suspect_labels(scores),
        }
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as files:
        files.writestr("verdict.txt", "\n".join([verdict(scores), *caveats(scores), "", *method(scores), ""]))
        for name, frame in tables.items():
            if len(frame.columns):
                files.writestr(f"{name}.csv", frame_to_csv(frame))
    return buffer.getvalue()


def _stack(parts: dict[str, pd.DataFrame], name: str) -> pd.DataFrame:
    return pd.concat(parts, names=[name]).reset_index(level=0).reset_index(drop=True)
