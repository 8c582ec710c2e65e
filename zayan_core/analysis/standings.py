"""A comparison of models in plain sentences."""

from collections.abc import Iterable

import pandas as pd

from zayan_core.analysis import ranks
from zayan_core.analysis.agreement import LEVEL
from zayan_core.analysis.leaderboard import BEHIND, BEST, CLOSE
from zayan_core.tables.phrases import count, listing

_TESTS = {"friedman": "Friedman's test", "nemenyi": "Nemenyi's test", "wilcoxon": "Wilcoxon's test"}


def one_table(board: pd.DataFrame) -> str:
    """From a `leaderboard` whose models have their titles."""
    top, by_standing = board.iloc[0], board.groupby("standing")["model"].agg(list)
    best, close, behind = (by_standing.get(standing, []) for standing in (BEST, CLOSE, BEHIND))
    score = f"{top['accuracy']:.1%} (95% interval {top['accuracy_low']:.1%} to {top['accuracy_high']:.1%})"
    if len(board) == 1:
        return f"{top['model']} has an accuracy of {score}."
    sentences = [f"{listing(best)} {'share' if best[1:] else 'has'} the highest accuracy, {score}."]
    if close:
        sentences.append(f"{_are(close)} within noise of that, so these rows name no single winner.")
    if behind:
        sentences.append(f"{_are(behind)} clearly behind.")
    return " ".join(sentences)


def several_tables(scores: pd.DataFrame) -> str:
    """`scores` are those of the models that are tested, with their titles."""
    average = ranks.tested_ranks(scores).mean(axis=1).sort_index().sort_values(kind="stable")
    best = average.index[average == average.min()].tolist()
    lead = (
        f"{listing(best)} {'share' if best[1:] else 'has'} the best average rank, {average.min():.2f}, "
        f"among {count(len(scores), 'model')} on {count(scores.shape[1], 'table')}."
    )
    if scores.shape[1] < ranks.tables_needed(len(scores))["friedman"]:
        return lead
    if (p := ranks.friedman(scores).p_shuffled) >= LEVEL:
        return f"{lead} Ranks this far apart can come about by chance (Friedman's test, {p_words(p)})."
    behind = average.index[average - average.min() > ranks.critical_difference(*scores.shape)].tolist()
    pairs = f"{_are(behind)} clearly behind" if behind else "No single pair can be told apart"
    return f"{lead} The models do differ (Friedman's test, {p_words(p)}). {pairs} (Nemenyi's test)."


def too_few_tables(models: int, tables: int) -> str:
    """Which tests could not find a difference however large it was; "" if all could."""
    needed = {_TESTS[test]: n for test, n in ranks.tables_needed(models).items() if n > tables}
    if not needed:
        return ""
    return (
        f"With {count(models, 'model')} on {count(tables, 'table')}, {listing(list(needed))} cannot find a "
        f"difference however large it is, so finding none says nothing. "
        f"{'They need' if len(needed) > 1 else 'It needs'} at least {_numbers(needed.values())} tables."
    )


def p_words(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _numbers(numbers: Iterable[int]) -> str:
    return listing([str(number) for number in numbers])


def _are(names: list[str]) -> str:
    return f"{listing(names)} {'are' if names[1:] else 'is'}"
