"""Cross-validation of one plan on the training rows, beside a random forest on the same folds."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from zayan_core.analysis.scores import HeldOut, class_scores
from zayan_core.analysis.verdict import against_forest
from zayan_core.analysis.wording import ranges
from zayan_core.errors import ZayanError
from zayan_core.experiments.candidates import FOREST, Candidate, planned
from zayan_core.experiments.rounds import Rounds, expected_rounds, first_error
from zayan_core.experiments.runner import Runner
from zayan_core.experiments.tasks import Outcome
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.runs import Plan

NAMES = ("ZAYAN", "Random forest")


def title(options: dict[str, Any]) -> str:
    return f"{options.get('folds', 5)} folds"


def _candidates(shape: tuple[int, int], plan: Plan) -> list[Candidate]:
    return [planned(plan, shape), Candidate(FOREST)]


def expected_fits(shape: tuple[int, int], plan: Plan, folds: int = 5, repeats: int = 1) -> list[float]:
    return [each for one in _candidates(shape, plan) for each in expected_rounds(one, shape, folds, repeats)]


def run(runner: Runner, plan: Plan, folds: int = 5, repeats: int = 1) -> Iterator[Findings]:
    """The tables are `folds` as it goes, and then `scores`, `classes` and `summary` too."""
    rounds = Rounds(runner.samples, folds, plan.seed, repeats)
    tasks = [task for each in _candidates(runner.samples.shape, plan) for task in rounds.tasks(each)]
    for outcomes in runner.watch(tasks):
        if error := first_error(outcomes):
            raise ZayanError(error)
        halves = outcomes[: len(rounds.splits)], outcomes[len(rounds.splits) :]
        tables = {"folds": _folds(rounds, halves)}
        ours, theirs = map(rounds.proba, halves)
        yield Findings(tables) if ours is None or theirs is None else _scored(rounds, ours, theirs, tables)


def _folds(rounds: Rounds, halves: tuple[list[Outcome | None], ...]) -> pd.DataFrame:
    lines = [
        (name, number + 1, len(split.test), rounds.samples.accuracy(split, outcome.proba), outcome.seconds)
        for name, outcomes in zip(NAMES, halves, strict=True)
        for number, (split, outcome) in enumerate(zip(rounds.splits, outcomes, strict=True))
        if outcome and outcome.proba is not None
    ]
    return pd.DataFrame(lines, columns=["model", "fold", "rows", "accuracy", "seconds"])


def _scored(
    rounds: Rounds, ours: np.ndarray, theirs: np.ndarray, tables: dict[str, pd.DataFrame]
) -> Findings:
    folding, hits = rounds.folding, [proba.argmax(axis=2) == rounds.truth for proba in (ours, theirs)]
    scores = pd.DataFrame(
        {"model": name, "spread": folding.by_fold(right).std()} | folding.accuracy(right).columns("accuracy")
        for name, right in zip(NAMES, hits, strict=True)
    )
    lead = folding.difference(*hits)
    summary = {"Model": NAMES, "Accuracy (95% interval)": ranges(scores, "accuracy")}
    held = HeldOut(rounds.samples.classes, rounds.truth, ours[0], folding.groups)
    note = (
        f"In {rounds.folds}-fold cross-validation the model is right on {scores['accuracy'][0]:.1%} of "
        f"{len(rounds.truth):,} training rows (95% interval {scores['accuracy_low'][0]:.1%} to "
        f"{scores['accuracy_high'][0]:.1%}). {against_forest(scores['accuracy'][1], lead.low, lead.high)}"
    )
    return Findings(
        tables | {"scores": scores, "classes": class_scores(held), "summary": pd.DataFrame(summary)}, note
    )
