"""Tuning ZAYAN: a search on folds of the training rows, then one look at the test rows."""

import json
import math
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from zayan_core.analysis import trials as analysis
from zayan_core.analysis.wording import number, ranges
from zayan_core.baselines.spaces import Range
from zayan_core.errors import ZayanError
from zayan_core.experiments.candidates import planned
from zayan_core.experiments.rounds import expected_rounds, first_error
from zayan_core.experiments.runner import Runner
from zayan_core.experiments.spaces import space_of
from zayan_core.experiments.tasks import Task
from zayan_core.experiments.workers import allowed_workers
from zayan_core.tables.phrases import count
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.runs import Plan

if TYPE_CHECKING:
    from zayan_core.experiments.search import Search

USUAL_TRIALS, MOST_TRIALS, MOST_MINUTES = 30, 2000, 7 * 24 * 60
NAMES = ("Tuned", "Untuned")
_TRIAL_COST = 1.1  # of the first trial's: most are larger, and about half are pruned
_GROWTH = 1.3  # fANOVA is slow, so it is worked out again when the trials have grown by this much


def expected_fits(
    shape: tuple[int, int], plan: Plan, trials: int = 0, minutes: float = 0, folds: int = 5, together: int = 4
) -> list[float]:
    if not (0 <= trials <= MOST_TRIALS and 0 <= minutes <= MOST_MINUTES and 1 <= together <= MOST_TRIALS):
        raise ZayanError(f"A search takes from 1 to {MOST_TRIALS:,} trials, and at most a week.")
    one = [seconds * _TRIAL_COST for seconds in expected_rounds(planned(plan, shape), shape, folds)]
    affordable = minutes * 60 * max(allowed_workers(), 1) / sum(one) if minutes else math.inf
    return one * math.ceil(min(_most_trials(trials, minutes), affordable)) + one[:2]


def title(options: dict[str, Any]) -> str:
    if minutes := options.get("minutes"):
        return f"Search of {minutes:g} min"
    return f"Search of {count(options.get('trials') or USUAL_TRIALS, 'trial')}"


def _most_trials(trials: int, minutes: float) -> int:
    return trials or (MOST_TRIALS if minutes else USUAL_TRIALS)


def run(
    runner: Runner, plan: Plan, trials: int = 0, minutes: float = 0, folds: int = 5, together: int = 4
) -> Iterator[Findings]:
    """Search until either budget is used. The settings that the plan itself chooses are held as they are.

    The tables are `trials`, their `values`, the best one's `folds`, and with enough trials `importance` and
    `correlations`. At the end come `test` and `summary`.
    """
    from zayan_core.experiments.search import Search  # Optuna is slow to import

    base = planned(plan, runner.samples.shape)
    space = {name: values for name, values in space_of(base).items() if name not in plan.settings}
    search = Search(runner, base, runner.samples.folds(folds, plan.seed), plan.seed, None, space, together)
    tables: dict[str, pd.DataFrame] = {}
    explained = 0
    for done in search.run(_most_trials(trials, minutes), minutes * 60 or math.inf):
        if done[0].error:
            raise ZayanError(done[0].error)
        tables |= _trial_tables(search)
        if len(done) >= _GROWTH * explained:
            tables, explained = tables | _effects(search, tables), len(done)
        yield Findings(tables)
    tables |= _effects(search, tables) if explained < len(search.trials) else {}
    yield _tested(search, tables)


def _trial_tables(search: "Search") -> dict[str, pd.DataFrame]:
    first, best = search.trials[0], search.best
    lines = [
        {
            "trial": trial.number + 1,
            "state": trial.state,
            "folds": len(trial.scores),
            "seconds": trial.seconds,
        }
        | {"accuracy": np.nan if trial.error else analysis.levelled(trial.scores, first.scores)}
        | {"best": trial is best, "error": trial.error, "values": json.dumps(trial.values)}
        for trial in search.trials
    ]
    values = pd.DataFrame([trial.values for trial in search.trials], columns=list(search.space))
    rows = [len(split.test) for split in search.splits]
    return {
        "trials": pd.DataFrame(lines),
        "values": values,
        "space": pd.DataFrame(
            {"setting": list(values), "log": [name in _logarithmic(search) for name in values]}
        ),
        "folds": pd.DataFrame({"rows": rows, "best": best.scores, "first": first.scores}),
    }


def _logarithmic(search: "Search") -> set[str]:
    return {name for name, values in search.space.items() if isinstance(values, Range) and values.log}


def _effects(search: "Search", tables: dict[str, pd.DataFrame]) -> dict[str, pd.DataFrame]:
    accuracy = tables["trials"]["accuracy"].dropna()
    if len(accuracy) < analysis.LEAST_TRIALS:
        return {}
    values = tables["values"].loc[accuracy.index]
    return {
        "importance": analysis.fanova(values, accuracy, _logarithmic(search), search.seed),
        "correlations": analysis.correlations(values, accuracy),
    }


def _tested(search: "Search", tables: dict[str, pd.DataFrame]) -> Findings:
    """Both models are those that training with the same seed gives."""
    runner, split, pair = search.runner, search.runner.samples.test_split, (search.best, search.trials[0])
    tasks = [Task(trial.candidate, split, search.seed) for trial in pair]
    outcomes = runner.fit(
        tasks, lambda *_: runner.report("Scoring the best trial on the test rows", 0.99, None)
    )
    if error := first_error(outcomes):
        raise ZayanError(error)
    tuned, untuned = (
        runner.samples.held([split], [each.proba]) for each in outcomes if each.proba is not None
    )
    lead = tuned.resampler.difference(tuned.hits, untuned.hits)
    test = pd.DataFrame(
        {"model": name, "rows": len(split.test), "searched": trial.score}
        | tuned.resampler.share(held.hits).columns("accuracy")
        | lead.columns("lead")
        for name, trial, held in zip(NAMES, pair, (tuned, untuned), strict=True)
    )
    summary = {
        "Model": NAMES,
        "Test accuracy (95% interval)": ranges(test, "accuracy"),
        "In the search (optimistic)": test["searched"].map(number),
    }
    return Findings(tables | {"test": test, "summary": pd.DataFrame(summary)}, _verdict(search, test))


def _verdict(search: "Search", test: pd.DataFrame) -> str:
    (_, tuned), (_, untuned) = test.iterrows()
    rows, trials = (
        f"{tuned['rows']:,} test rows that the search never saw",
        count(len(search.trials), "trial"),
    )
    if len(search.trials) == 1:
        return f"The budget allowed only the untuned model. It is right on {tuned['accuracy']:.1%} of {rows}."
    if search.best is search.trials[0]:
        return (
            f"In {trials}, nothing beat the untuned model. It is right on {tuned['accuracy']:.1%} of {rows}."
        )
    if tuned["lead_low"] > 0:
        meaning = "Tuning helped."
    elif tuned["lead_high"] < 0:
        meaning = "Tuning did harm; keep the untuned model."
    else:
        meaning = "The difference is within noise."
    return (
        f"The best of {trials} is right on {tuned['accuracy']:.1%} of {rows}, and the untuned model on "
        f"{untuned['accuracy']:.1%}. {meaning}"
    )
