"""A run's scores in plain sentences."""

from zayan_core.tables.phrases import quote
from zayan_core.workspace.results import FOREST, GUESSING, Results


def beats_guessing(results: Results) -> bool:
    """Only if it is clearly more accurate than the commonest class, and ranks rows better than chance.

    Accuracy alone would flatter a useless model where the commonest training class is rare in testing.
    """
    return bool(results.rivals.at[GUESSING, "lead_low"] > 0 and not results.overall.at["auc", "low"] <= 0.5)


def verdict(results: Results) -> str:
    accuracy = results.accuracy
    score = (
        f"The model is right on {accuracy['value']:.1%} of {results.test_rows:,} test rows "
        f"(95% interval {accuracy['low']:.1%} to {accuracy['high']:.1%})."
    )
    forest = results.rivals.loc[FOREST, ["value", "lead_low", "lead_high"]]
    return f"{score} {against_forest(*forest) if beats_guessing(results) else _no_better(results)}"


def against_forest(accuracy: float, lead_low: float, lead_high: float) -> str:
    rival = f"a random forest on the same rows ({accuracy:.1%})"
    if lead_low > 0:
        return f"That is better than {rival}."
    if lead_high < 0:
        return f"That is worse than {rival}."
    return f"The difference from {rival} is within noise."


def _no_better(results: Results) -> str:
    guessing = (
        f"always answering {quote(results.commonest)} scores {results.rivals.at[GUESSING, 'value']:.1%}"
    )
    if results.overall.at["auc", "low"] > 0.5:
        return (
            f"On accuracy it is no better than guessing, as far as these rows can show: {guessing}. "
            f"Its probabilities do carry some information (AUC {results.overall.at['auc', 'value']:.2f})."
        )
    return (
        f"It is no better than guessing, as far as these rows can show: {guessing}. Do not rely on "
        "its predictions."
    )
