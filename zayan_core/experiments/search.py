"""An Optuna search for any candidate's settings.

Trials are asked for in rounds of a fixed size and told in order, so a search does not depend on the number of
workers or on which fit ends first. It needs no storage of its own either: begun again, it asks for the same
trials, and the runner has their fits.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import optuna
from optuna.distributions import BaseDistribution, CategoricalDistribution, FloatDistribution, IntDistribution
from optuna.trial import TrialState

from zayan_core.baselines.spaces import Choice, Range, Space
from zayan_core.experiments.candidates import Candidate
from zayan_core.experiments.runner import Runner
from zayan_core.experiments.samples import Split
from zayan_core.experiments.spaces import space_of
from zayan_core.experiments.tasks import Outcome, Task, fold_tasks

_RANDOM_TRIALS = 8  # before the sampler learns from the scores
_UNPRUNED_TRIALS = 5
_FIRST_FOLDS = 0.4  # the share of the folds after which a trial may be pruned
_GRACE = 1.1  # a round may run on to this share of the time, and is then cut short


@dataclass
class Trial:
    """`values` are those of the searched settings, and `scores` the accuracies on the folds it reached."""

    number: int
    candidate: Candidate
    values: dict[str, Any]
    scores: list[float] = field(default_factory=list)
    seconds: float = 0.0
    state: str = "complete"
    error: str = ""

    @property
    def score(self) -> float:
        return float(np.mean(self.scores)) if self.scores else math.nan


class _OutOfTime(Exception):
    pass


class Search:
    """The first trial is `base` as it is. A trial below the median after its first folds is pruned.

    `limit` is each fit's, and `together` the number of trials in a round.
    """

    def __init__(
        self,
        runner: Runner,
        base: Candidate,
        splits: list[Split],
        seed: int,
        limit: float | None = None,
        space: Space | None = None,
        together: int = 4,
    ) -> None:
        optuna.logging.set_verbosity(optuna.logging.ERROR)
        self.runner, self.base, self.splits, self.seed, self.limit = runner, base, splits, seed, limit
        self.space, self.together = space_of(base) if space is None else space, together
        self.distributions = {name: _distribution(values) for name, values in self.space.items()}
        self.trials: list[Trial] = []
        self.study = optuna.create_study(
            direction="maximize",
            sampler=optuna.samplers.TPESampler(seed=seed, n_startup_trials=_RANDOM_TRIALS),
            pruner=optuna.pruners.MedianPruner(_UNPRUNED_TRIALS),
        )

    @property
    def best(self) -> Trial:
        """The earliest of the highest scores; the first trial if none is complete."""
        complete = [trial for trial in self.trials if trial.state == "complete"]
        return max(complete, key=lambda trial: round(trial.score, 12), default=self.trials[0])

    def run(self, trials: float = math.inf, seconds: float = math.inf) -> Iterator[list[Trial]]:
        """The trials so far, after each round, until either budget is used. The first always runs."""
        self._budget, self._began = (trials if self.space else 1, seconds), self.runner.spent
        while not self.trials or self._used(0) < 1:
            size = int(min(self.together, trials - len(self.trials)))
            pairs = [self._ask() for _ in range(size)] if self.trials else [self._first()]
            try:
                self.trials += self._round(pairs)
            except _OutOfTime:
                self.trials += self._finished([trial for _, trial in pairs])
            yield self.trials

    def _finished(self, trials: list[Trial]) -> list[Trial]:
        """What a round that was cut short leaves: the trials that were pruned, or that have every fold."""
        for trial in (each for each in trials if each.state == "complete"):
            tasks = fold_tasks(trial.candidate, self.splits, self.seed, self.limit)[len(trial.scores) :]
            self._record(trial, [(task, found) for task in tasks if (found := self.runner.stored(task))])
        return [each for each in trials if each.state != "complete" or len(each.scores) == len(self.splits)]

    def _first(self) -> tuple[optuna.Trial, Trial]:
        own = {name: self.base.params[name] for name in self.space if name in self.base.params}
        self.study.enqueue_trial(own)
        return self.study.ask({name: self.distributions[name] for name in own}), Trial(0, self.base, own)

    def _ask(self) -> tuple[optuna.Trial, Trial]:
        asked = self.study.ask(self.distributions)
        # Rounded values read better, and the last digits of a sampler's may differ between computers.
        values = {name: float(f"{v:.3g}") if isinstance(v, float) else v for name, v in asked.params.items()}
        return asked, Trial(asked.number, replace(self.base, params=self.base.params | values), values)

    def _round(self, pairs: list[tuple[optuna.Trial, Trial]]) -> list[Trial]:
        trials, cut = [trial for _, trial in pairs], math.ceil(len(self.splits) * _FIRST_FOLDS)
        prunable = len(self.trials) >= _UNPRUNED_TRIALS
        self._fit(trials, slice(cut if prunable else None), 0)
        for asked, trial in pairs:
            if trial.state == "complete":
                asked.report(float(np.mean(trial.scores[:cut])), cut)
                trial.state = "pruned" if prunable and asked.should_prune() else trial.state
        if prunable:
            self._fit(
                [trial for trial in trials if trial.state == "complete"], slice(cut, None), len(trials) / 2
            )
        for asked, trial in pairs:
            state = {"complete": TrialState.COMPLETE, "pruned": TrialState.PRUNED, "failed": TrialState.FAIL}
            self.study.tell(asked, trial.score if trial.state == "complete" else None, state[trial.state])
        return trials

    def _fit(self, trials: list[Trial], folds: slice, behind: float) -> None:
        """`behind` is the round's share of work that is done, in trials."""
        lists = [fold_tasks(trial.candidate, self.splits, self.seed, self.limit)[folds] for trial in trials]
        part = len(trials) * len(self.splits[folds]) / len(self.splits)
        outcomes = iter(
            self.runner.fit(
                [task for tasks in lists for task in tasks],
                lambda _, done, __: self._report(behind + done * part),
            )
        )
        for trial, tasks in zip(trials, lists, strict=True):
            self._record(trial, zip(tasks, outcomes, strict=False))

    def _record(self, trial: Trial, results: Iterable[tuple[Task, Outcome]]) -> None:
        for task, outcome in results:
            trial.seconds += outcome.seconds
            if outcome.proba is None:
                trial.state, trial.error = "failed", outcome.error
            else:
                trial.scores.append(self.runner.samples.accuracy(task.split, outcome.proba))

    def _used(self, under_way: float) -> float:
        """The share of whichever budget runs out first."""
        trials, seconds = self._budget
        return max((len(self.trials) + under_way) / trials, (self.runner.spent - self._began) / seconds)

    def _report(self, under_way: float) -> None:
        used, spent = self._used(under_way), self.runner.spent - self._began
        if self.trials and spent > _GRACE * self._budget[1]:
            raise _OutOfTime
        left = spent * (1 - used) / used if self.trials and used < 1 else None
        self.runner.report(f"Trials done: {len(self.trials)}", min(used, 0.99), left)


def _distribution(values: Range | Choice) -> BaseDistribution:
    if isinstance(values, Choice):
        return CategoricalDistribution(values.values)
    if values.whole:
        return IntDistribution(int(values.low), int(values.high), log=values.log)
    return FloatDistribution(values.low, values.high, log=values.log)
