"""The one way that experiments fit models: side by side, and never the same fit twice."""

import hashlib
import io
import json
import math
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, ExitStack, closing, nullcontext
from typing import Self, TypeVar

import numpy as np

from zayan_core.experiments.cluster import Cluster
from zayan_core.experiments.samples import Samples
from zayan_core.experiments.tasks import Outcome, Task, engine_digest, library_versions
from zayan_core.experiments.timing import fit_seconds
from zayan_core.experiments.workers import Workers, local_workers
from zayan_core.files import write_whole
from zayan_core.progress import Watcher
from zayan_core.workspace.fits import fits_folder

Item = TypeVar("Item")
_QUIET = 10  # a caller's look at unfinished outcomes takes at most one part in this many of the time


class Runner:
    """Fits tasks on one set of samples. Each finished fit is stored in the workspace at once.

        with Runner(samples) as runner:
            outcomes = runner.fit([Task(candidate, split, seed) for split in samples.folds(5, seed)])

    `report` hears of progress a few times a second, and may raise to stop. `turn` waits for a device's queue.
    Workers start only if some fit is missing.
    """

    def __init__(
        self,
        samples: Samples,
        device: str = "auto",
        scheduler: str = "",
        report: Watcher = lambda *_: None,
        turn: Callable[[str], AbstractContextManager] = nullcontext,
    ) -> None:
        self.samples, self.device, self.scheduler, self.report = samples, device, scheduler, report
        self._turn, self._held, self._queued = turn, ExitStack(), False
        self._workers: Workers | None = None
        self._spent, self._waiting = 0.0, 0.0
        self._folder = fits_folder(samples.file)
        self._common = [samples.digest, device, engine_digest()]

    @property
    def spent(self) -> float:
        """The seconds spent waiting for the fits so far, including what the stored ones once took."""
        return self._spent + (time.monotonic() - self._waiting if self._waiting else 0)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._workers:
            self._workers.close()
        self._held.close()

    def fit(self, tasks: list[Task], report: Watcher | None = None) -> list[Outcome]:
        """Each task's outcome. A model that fails has an `error`, and the others go on."""
        return [outcome for outcome in last(self.watch(tasks, report)) if outcome]

    def watch(self, tasks: list[Task], report: Watcher | None = None) -> Iterator[list[Outcome | None]]:
        """The outcomes so far, with None for those still to come: now and then, and at the end.

        `report` stands in for the runner's own, for a caller to whom these tasks are part of the work.
        """
        keys = {task: self._key(task) for task in tasks}
        found = {key: outcome for key in set(keys.values()) if (outcome := self._load(key))}
        missing = list({key: task for task, key in keys.items() if key not in found}.values())

        def outcomes() -> list[Outcome | None]:
            return [found[keys[t]].within(t.limit) if keys[t] in found else None for t in tasks]

        if missing:
            pace = _Pace(self.samples, missing, len(found), report or self.report)
            next_look, fresh = 0.0, True
            with closing(self._prepared(len(missing), pace).run(missing)) as batches:
                for finished in batches:
                    for task, outcome in finished:
                        found[keys[task]], fresh = outcome, True
                        self._store(keys[task], outcome)
                    pace.advance(task for task, _ in finished)
                    if fresh and pace.left and (now := time.monotonic()) > next_look:
                        yield outcomes()
                        next_look, fresh = now + max(1, _QUIET * (time.monotonic() - now)), False
        self._waiting = 0.0
        yield outcomes()

    def stored(self, task: Task) -> Outcome | None:
        """Its outcome if it has been fitted, without fitting it."""
        return (outcome := self._load(self._key(task))) and outcome.within(task.limit)

    def _prepared(self, fits: int, pace: "_Pace") -> Workers:
        pace.advance([])
        if not self._workers:
            place = self.samples, self.device
            self._workers = Cluster(*place, self.scheduler) if self.scheduler else local_workers(*place)
        if (queue := self._workers.prepare(fits)) and not self._queued:
            self._held.enter_context(self._turn(queue))
            self._queued = True
        pace.began = self._waiting = time.monotonic()
        return self._workers

    def _key(self, task: Task) -> str:
        parts = [
            *self._common,
            library_versions(task.candidate.model),
            task.candidate.text,
            task.split.digest,
            task.seed,
        ]
        return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]

    def _load(self, key: str) -> Outcome | None:
        if not (path := self._folder / f"{key}.npz").exists():
            return None
        with np.load(path) as arrays:
            self._spent += float(arrays["waited"])
            return Outcome(arrays["proba"], float(arrays["seconds"]))

    def _store(self, key: str, outcome: Outcome) -> None:
        """A failure is not stored: with more memory, time or a library, the next try may succeed."""
        waited = self.spent - self._spent
        self._spent, self._waiting = self._spent + waited, self._waiting + waited
        if outcome.proba is not None:
            np.savez(buffer := io.BytesIO(), proba=outcome.proba, seconds=outcome.seconds, waited=waited)
            write_whole(self._folder / f"{key}.npz", buffer.getvalue())


class _Pace:
    """The time left: what the unfinished fits are expected to take, at the pace of the finished ones."""

    def __init__(self, samples: Samples, missing: list[Task], stored: int, report: Watcher) -> None:
        self.left = {
            task: min(
                fit_seconds(task.candidate, len(task.split.train), samples.shape[1]), task.limit or math.inf
            )
            for task in missing
        }
        self.total, self.report, self.began, self.done = stored + len(missing), report, time.monotonic(), 0.0
        self.end: float | None = None

    def advance(self, finished: Iterable[Task]) -> None:
        now = time.monotonic()
        if work := sum(self.left.pop(task) for task in finished):
            self.done += work
            self.end = now + (now - self.began) / self.done * sum(self.left.values())
        count = self.total - len(self.left)
        seconds = self.end - now if self.end and self.end > now else None
        self.report(f"{count:,} of {self.total:,} fits", count / self.total, seconds)


def last(items: Iterable[Item]) -> Item:
    """The final state of something that yields its states as it fills in."""
    return deque(items, maxlen=1)[0]
