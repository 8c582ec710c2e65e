"""A study's result in plain sentences."""

import math
from datetime import UTC, datetime

from zayan_core.analysis.wording import p_words
from zayan_core.labelling.scoring import Rater, Scores
from zayan_core.tables.phrases import count, listing, quote, quoted


def verdict(scores: Scores) -> str:
    """One sentence. With several annotators it sums up their own tests, corrected by Holm's method."""
    tested = [each for each in scores.annotators if len(each.rows)]
    if not tested:
        return "The study is inconclusive, because no row was given a class."
    sentence = _of_several(tested) if tested[1:] else _of_one(tested[0])
    if any(each.not_blind for each in tested):
        sentence = f"counting answers that were not blind, {sentence}"
    return f"{sentence[0].upper()}{sentence[1:]}."


def _of_one(rater: Rater) -> str:
    name, human, model = quote(rater.name), rater.human_accuracy.value, rater.model_accuracy.value
    rows, test = count(len(rater.rows), "row"), f"exact McNemar {p_words(rater.deciding_p)}"
    if not rater.winner:
        sentence = (
            f"the result is inconclusive: {name} is right on {human:.0%} and the model on {model:.0%} of the "
            f"same {rows}, which does not show that either is better ({test})"
        )
    elif rater.winner == "model":
        sentence = (
            f"the model is more accurate than {name}, with {model:.0%} against {human:.0%} on the same "
            f"{rows} ({test})"
        )
    else:
        sentence = (
            f"{name} is more accurate than the model, with {human:.0%} against {model:.0%} on the same "
            f"{rows} ({test})"
        )
    if passed := rater.answered - len(rater.rows):
        sentence += (
            f"; {name} passed on {passed:,} more, and the model scores "
            f"{rater.model_at_equal_coverage.value:.0%} when it may pass on as many"
        )
    return sentence


def _of_several(raters: list[Rater]) -> str:
    def names(winner: str | None) -> list[str]:
        return [each.name for each in raters if each.winner == winner]

    test = "exact McNemar tests with Holm's correction"
    if any(each.answered > len(each.rows) for each in raters):
        test += ", on the rows that each chose to label"
    if len(names(None)) == len(raters):
        return (
            f"the result is inconclusive: none of the {len(raters)} annotators is shown to be better or "
            f"worse than the model ({test})"
        )
    parts = [
        f"{word} accurate than {quoted(names(who))}"
        for word, who in (("more", "model"), ("less", "human"))
        if names(who)
    ]
    rest = f", and the result is inconclusive for {quoted(names(None))}" if names(None) else ""
    return f"the model is {listing(parts)}{rest} ({test})"


def outcome(rater: Rater) -> str:
    words = {"human": "human better", "model": "model better", None: "inconclusive"}[rater.winner]
    return f"{words} (uncorrected)" if rater.winner and math.isnan(rater.p_holm) else words


def caveats(scores: Scores) -> list[str]:
    """What limits the scores, and must be shown with them."""
    study, standing = scores.study, scores.log[scores.log["stands"]]
    reasons = {
        "came after the study was closed (unblinded)": standing[standing["late"]],
        "came from someone who had seen the labels": standing[standing["seen"] & ~standing["late"]],
    }
    sentences = [
        f"{'Included' if rows['scored'].all() else 'Left out'}: {count(len(rows), 'answer')} that {reason}, "
        f"from {quoted(rows['name'].unique())}."
        for reason, rows in reasons.items()
        if len(rows)
    ]
    if short := [
        f"{quote(each.name)} ({each.answered:,})"
        for each in scores.annotators
        if each.answered < study.design.rows
    ]:
        sentences.append(f"Fewer than all {study.design.rows:,} rows are scored for {listing(short)}.")
    if study.key_taken:
        sentences.append(f"The key was taken while the study was open, at {moment(study.key_taken)}.")
    if study.design.by_class:
        sentences.append(
            "The rows were drawn by class, so rare classes weigh more here than in the test set."
        )
    return sentences + study.design.warnings


def moment(seconds: float) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%d %H:%M} UTC"
