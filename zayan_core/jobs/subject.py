"""The run that a diagnostic job is about: its model, as many of its rows as time allows, and progress."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from zayan_core.analysis.probe import Probe, Watcher
from zayan_core.jobs.runner import Reporter
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.runs import Run

if TYPE_CHECKING:
    from zayan_core.classifier import ZayanClassifier

_BUDGET = 2 * 10**12  # multiply-adds for one diagnostic: at most about a minute on a laptop
_CELL_WORK = 2000  # what preparing a cell costs, in the same unit
_FEWEST_ROWS = 100
_CORRELATED_CELLS = 2 * 10**7
_REPORT_SECONDS = 0.2


class Subject:
    def __init__(self, run: Run, report: Reporter) -> None:
        self.run, self.report, self.rows = run, report, load_rows(run)

    @cached_property
    def model(self) -> "ZayanClassifier":
        from zayan_core.classifier import load_model  # imports torch, which a projection can do without

        return load_model(self.run.model_path, self.run.plan.device)

    def forest(self) -> Any:
        """The run's own random forest again: the same rows and seed grow the same trees."""
        from zayan_core.baselines.forest import Forest

        self.report("Fitting the random forest", 0.05)
        return Forest(self.run.plan.seed).fit(self.rows.train.features(), self.rows.train.labels)

    def affordable(self, rows: int, passes: int, most: int) -> np.ndarray:
        """A random choice among `rows` that the model can classify `passes` times over. It follows from the
        model's size, not from a clock, so it is the same on every computer."""
        work = self.model.row_work() + self.model.n_features_in_ * _CELL_WORK
        return np.random.default_rng(0).permutation(rows)[
            : np.clip(_BUDGET // (work * passes), _FEWEST_ROWS, most)
        ]

    def probe(self, chosen: np.ndarray) -> Probe:
        train, test = self.rows.train, self.rows.test
        tested = test.features().iloc[chosen], test.labels[chosen]
        options = {"groups": test.groups[chosen], "classes": self.rows.classes}
        return Probe(self.model, train.features(), train.labels, *tested, **options)

    def sample(self, passes: int, most: int) -> tuple[Probe, str]:
        """A probe of the test rows that `passes` allow, and the sentence that says so."""
        chosen = self.affordable(len(self.rows.test), passes, most)
        return self.probe(
            np.sort(chosen)
        ), f"Measured on {sampled(len(chosen), len(self.rows.test), 'test')}."

    def stage(self, message: str, start: float, end: float) -> Watcher:
        """Fills this stretch of the progress bar. The time left assumes the same pace to the end."""
        began = reported = time.monotonic()
        self.report(message, start)

        def watch(share: float) -> None:
            nonlocal reported
            if share and (now := time.monotonic()) - reported > _REPORT_SECONDS:
                done, reported = (end - start) * share, now
                self.report(message, start + done, (now - began) / done * (1 - start - done))

        return watch

    def during(self, message: str, done: float, call: Callable[[], Any]) -> Any:
        """Make a long call that reports nothing, while showing the time taken and heeding Stop."""
        future: Future[Any] = Future()

        def attempt() -> None:
            try:
                future.set_result(call())
            except Exception as error:
                future.set_exception(error)

        began = time.monotonic()
        threading.Thread(target=attempt, daemon=True).start()  # a pool's thread would outlast a Stop
        while wait([future], _REPORT_SECONDS).not_done:
            self.report(f"{message} ({time.monotonic() - began:.0f} s so far)", done)
        return future.result()


def enough_to_correlate(frame: pd.DataFrame) -> pd.DataFrame:
    """A sample of a large table, unless it would make a feature that rarely varies look constant."""
    sample = frame.sample(min(len(frame), _CORRELATED_CELLS // frame.shape[1]), random_state=0)
    flat = sample.columns[sample.nunique() < 2]
    return frame if len(sample) == len(frame) or (frame[flat].nunique() > 1).any() else sample


def sampled(used: int, rows: int, kind: str) -> str:
    return f"all {rows:,} {kind} rows" if used >= rows else f"a random {used:,} of the {rows:,} {kind} rows"
