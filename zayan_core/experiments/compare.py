"""Several models on the same rows, with the same seed, preparation, time limit and tuning budget."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import accumulate
from typing import Any

from zayan_core.baselines.registry import MODELS
from zayan_core.experiments.candidates import Candidate, planned
from zayan_core.experiments.contest import Contest, Entrant
from zayan_core.experiments.rounds import expected_rounds
from zayan_core.experiments.runner import Runner
from zayan_core.experiments.scoreboard import Scoreboard
from zayan_core.experiments.tasks import Task, fold_tasks
from zayan_core.experiments.timing import fit_seconds
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.runs import Plan

TUNING_FOLDS = 5


def expected_fits(shape: tuple[int, int], plan: Plan, **options: Any) -> list[float]:
    contest = Contest.from_options(options)
    entrants = [each for each in contest.entrants(plan) if not _refusal(each, shape, contest)]
    return [seconds for entrant in entrants for seconds in _expected(entrant, shape, contest)]


def _expected(entrant: Entrant, shape: tuple[int, int], contest: Contest) -> list[float]:
    candidate, shape = entrant.candidate, contest.preparation.shape(*shape)
    fits = (
        expected_rounds(candidate, shape, contest.folds)
        if contest.folds
        else [fit_seconds(candidate, *shape)]
    )
    if contest.trials:
        fits += expected_rounds(candidate, shape, TUNING_FOLDS) * contest.trials * len(fits)
    return [min(seconds, contest.limit or seconds) for seconds in fits]


def _refusal(entrant: Entrant, shape: tuple[int, int], contest: Contest) -> str | None:
    """What is known without a fit. A model checks its limits again on the rows that it gets."""
    (rows, features), steps = shape, contest.preparation
    rows = rows * (contest.folds - 1) // contest.folds if contest.folds else rows
    fewest = min(rows, steps.subsample or rows), min(features, steps.components or features)
    return MODELS[entrant.candidate.model].refusal(*fewest)


def run(runner: Runner, plan: Plan, **options: Any) -> Iterator[Findings]:
    """The quickest models go first, so that results come at once. The tables are `Scoreboard`'s."""
    contest, samples = Contest.from_options(options), runner.samples
    splits = samples.folds(contest.folds, plan.seed) if contest.folds else [samples.test_split]
    entrants = sorted(contest.entrants(plan), key=lambda each: sum(_expected(each, samples.shape, contest)))
    board = Scoreboard(samples, splits, entrants)
    for entrant in entrants:
        if refusal := _refusal(entrant, samples.shape, contest):
            board.fail(entrant, refusal)
    yield board.findings()
    for _ in (_tuned if contest.trials else _untuned)(runner, board, contest, plan.seed):
        yield board.findings()


def _untuned(runner: Runner, board: Scoreboard, contest: Contest, seed: int) -> Iterator[None]:
    entrants, size, limit = board.waiting, len(board.splits), contest.limit or None
    tasks = [task for each in entrants for task in fold_tasks(each.candidate, board.splits, seed, limit)]
    for outcomes in runner.watch(tasks):
        for place, entrant in enumerate(entrants):
            own = [outcome for outcome in outcomes[place * size : (place + 1) * size] if outcome]
            if len(own) == size and entrant in board.waiting:
                board.add(entrant, own)
        yield


def _tuned(runner: Runner, board: Scoreboard, contest: Contest, seed: int) -> Iterator[None]:
    """One model after another. Each split has a search of its own, inside its training rows."""
    entrants, began = board.waiting, time.monotonic()
    costs = [sum(_expected(each, runner.samples.shape, contest)) for each in entrants]
    for entrant, cost, end in zip(entrants, costs, accumulate(costs), strict=True):
        step, outcomes, chosen = cost / sum(costs) / len(board.splits), [], []
        for number, task in enumerate(
            fold_tasks(entrant.candidate, board.splits, seed, contest.limit or None)
        ):
            start = (end - cost) / sum(costs) + number * step
            with _part(runner, f"Tuning {entrant.label}", start, 0.95 * step, began):
                best, values = _search(runner, task, contest.trials)
            with _part(runner, f"Scoring {entrant.label}", start + 0.95 * step, 0.05 * step, began):
                outcomes += runner.fit([best])
            chosen.append(values)
            if outcomes[-1].error:
                break
        board.add(entrant, outcomes, chosen)
        yield


def _search(runner: Runner, task: Task, trials: int) -> tuple[Task, dict[str, Any]]:
    """The task with its best settings, and those that differ from the defaults."""
    from zayan_core.experiments.search import Search  # Optuna is slow to import, and the page does without

    folds = runner.samples.folds(TUNING_FOLDS, task.seed, within=task.split.train)
    search = Search(runner, _spelled_out(task, runner.samples.shape[1]), folds, task.seed, task.limit)
    for _ in search.run(trials):
        pass
    best = search.best
    return (replace(task, candidate=best.candidate), best.values) if best.number else (task, {})


def _spelled_out(task: Task, features: int) -> Candidate:
    """ZAYAN's search is laid around its defaults, which follow the size of the table."""
    candidate, settings = task.candidate, dict(task.candidate.params)
    if MODELS[candidate.model].family != "ZAYAN":
        return candidate
    plan = Plan(settings.pop("preset"), settings=settings)
    shape = candidate.preparation.shape(len(task.split.train), features)
    return replace(candidate, params=planned(plan, shape).params)


@contextmanager
def _part(runner: Runner, message: str, start: float, length: float, began: float) -> Iterator[None]:
    """Report the runner's progress as this stretch of the whole."""
    whole = runner.report

    def report(_: str, done: float, __: float | None = None) -> None:
        share = start + length * done
        whole(message, share, (time.monotonic() - began) * (1 - share) / share if share > 0.02 else None)

    runner.report = report
    try:
        yield
    finally:
        runner.report = whole
