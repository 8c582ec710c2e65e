"""Where models stand, on one table or over several, with the answer in plain sentences."""

from collections.abc import Iterable
from dataclasses import dataclass

import pandas as pd

from zayan_core.analysis import ranks
from zayan_core.analysis.agreement import LEVEL
from zayan_core.analysis.leaderboard import BEHIND, BEST, CLOSE
from zayan_core.analysis.ranks import Friedman
from zayan_core.analysis.wording import p_words
from zayan_core.errors import ZayanError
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


@dataclass(frozen=True, eq=False)
class Ranking:
    """Models over several tables. `ranks` has every model; the tests take the `top` ones, ranked afresh."""

    scores: pd.DataFrame
    ranks: pd.DataFrame
    top: pd.DataFrame
    friedman: Friedman
    critical_difference: float
    nemenyi: pd.DataFrame
    wilcoxon: pd.DataFrame
    verdict: str
    caution: str

    @property
    def cliques(self) -> list[tuple[float, float]]:
        """The runs of average ranks that are not told apart: one run, unless Friedman's test parts them."""
        differ = self.friedman.p_shuffled < LEVEL
        average = ranks.tested_ranks(self.top).mean(axis=1)
        return ranks.cliques(average, self.critical_difference if differ else len(self.top))

    @property
    def summary(self) -> pd.DataFrame:
        """The paper's Table 1, as text. A star marks the highest accuracy on a table."""
        scores = self.scores.loc[self.ranks.index]
        cells = scores.map(lambda score: "" if pd.isna(score) else f"{score:.2%}")
        average = [f"{rank:.2f} ± {std:.2f}" for rank, std in self.ranks[["rank", "rank_std"]].to_numpy()]
        first = pd.DataFrame({"Model": scores.index, "Average rank": average}, scores.index)
        marked = cells.mask(scores == scores.max(), cells + " *").rename(columns=str)
        return first.join(
            marked.rename(columns=lambda name: name + " (table)" * (name in first))
        ).reset_index(drop=True)


def rank_models(scores: pd.DataFrame, most: int = 10, against: str | None = None) -> Ranking:
    """`scores` has a line for each model, a column for each table, and NaN where a model gave no score.

    The `most` best models are tested. Wilcoxon's test sets them `against` one of them: by default, the best.
    """
    scores = scores.dropna(how="all").dropna(how="all", axis="columns").astype(float).rename(index=str)
    if min(*scores.shape, most) < 2:
        raise ZayanError("Ranking needs the scores of at least two models on at least two tables.")
    top = ranks.top_models(scores, most)
    top = top.loc[ranks.tested_ranks(top).mean(axis=1).sort_index().sort_values(kind="stable").index]
    if against is not None and against not in top.index:
        raise ZayanError(f"{against} is not among the {len(top)} models that are tested.")
    return Ranking(
        scores,
        ranks.average_ranks(scores),
        top,
        ranks.friedman(top),
        ranks.critical_difference(*top.shape),
        ranks.nemenyi(top),
        ranks.wilcoxon(top, top.index[0] if against is None else against),
        several_tables(top, len(scores)),
        too_few_tables(*top.shape),
    )


def several_tables(scores: pd.DataFrame, ranked: int = 0) -> str:
    """`scores` are those of the models that are tested, which are the best of `ranked`."""
    average = ranks.tested_ranks(scores).mean(axis=1).sort_index().sort_values(kind="stable")
    best = average.index[average == average.min()].tolist()
    among = (
        f"the best {len(scores)} of {ranked} models" if ranked > len(scores) else count(len(scores), "model")
    )
    lead = (
        f"{listing(best)} {'share' if best[1:] else 'has'} the best average rank, {average.min():.2f}, "
        f"among {among} on {count(scores.shape[1], 'table')}."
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


def _numbers(numbers: Iterable[int]) -> str:
    return listing([str(number) for number in numbers])


def _are(names: list[str]) -> str:
    return f"{listing(names)} {'are' if names[1:] else 'is'}"
