"""Where fits run on this computer: in a process for each core, or in the caller's own."""

import os
import sys
import threading
import time
from collections.abc import Generator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from typing import Protocol

import joblib
import psutil
from joblib.externals.loky import BrokenProcessPool, ProcessPoolExecutor, process_executor

from zayan_core.errors import ZayanError
from zayan_core.experiments.samples import Samples
from zayan_core.experiments.tasks import DIED, Outcome, Task, perform, too_slow

TICK = 0.25  # seconds
Finished = Generator[list[tuple[Task, Outcome]], None, None]
"""The fits that have ended since the last item. It is empty when a tick passes without one."""

_THREADS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS")
_WORKER_BYTES, _COPIES = 10**9, 6  # a worker's libraries and network, and the copies that it makes of a table
_ON_A_GPU = 4  # each process takes GPU memory of its own


class Workers(Protocol):
    def prepare(self, fits: int) -> str | None:
        """Get ready for this many fits at once. Gives the device's queue, if it is this computer's."""

    def run(self, tasks: list[Task]) -> Finished: ...

    def close(self) -> None: ...


def allowed_workers() -> int:
    """`$ZAYAN_WORKERS`, or the cores that this process may use."""
    wanted = os.environ.get("ZAYAN_WORKERS", "").strip()
    if wanted and not wanted.isdecimal():
        raise ZayanError(f"ZAYAN_WORKERS must be a whole number, not {wanted!r}.")
    return int(wanted) if wanted else joblib.cpu_count()


def local_workers(samples: Samples, device: str) -> Workers:
    return Processes(samples, device) if allowed_workers() else InProcess(samples, device)


class InProcess:
    """One fit after another. A fit cannot be interrupted."""

    def __init__(self, samples: Samples, device: str) -> None:
        self.samples, self.device = samples, device

    def prepare(self, fits: int) -> str:
        return _queue(self.device)

    def run(self, tasks: list[Task]) -> Finished:
        for task in tasks:
            yield [(task, perform(task, self.device, self.samples))]

    def close(self) -> None:
        pass


class Processes:
    """The cores are shared out between the processes, so that together they use each core once."""

    def __init__(self, samples: Samples, device: str) -> None:
        self.samples, self.device, self.cores = samples, device, allowed_workers()
        table = samples.X.memory_usage().sum() + samples.unlabelled.memory_usage().sum()
        room = psutil.virtual_memory().available // (_WORKER_BYTES + _COPIES * int(table))
        self.most = max(1, min(self.cores, room))
        self.slots: list[_Slot] = []

    def prepare(self, fits: int) -> str:
        if (wanted := min(self.most, fits)) > len(self.slots):
            self.close()
            self.slots = [_Slot(self.samples, self.device, self.cores // wanted) for _ in range(wanted)]
        try:
            queue = self.slots[0].ready.result()
        except BrokenProcessPool as error:
            raise ZayanError(
                "A worker was killed, or ran out of memory, as it started; try again."
            ) from error
        if queue.startswith("cuda"):
            self.most = min(self.most, _ON_A_GPU)
            while len(self.slots) > self.most:
                self.slots.pop().close()
        return queue

    def run(self, tasks: list[Task]) -> Finished:
        waiting = tasks[::-1]
        try:
            while busy := self._hand_out(waiting):
                wait([slot.future for slot in busy], TICK, FIRST_COMPLETED)
                finished = [each for slot in busy if (each := slot.collect())]
                self._hand_out(waiting)  # no core waits while the caller looks at these
                yield finished
        finally:
            if any(slot.task for slot in self.slots):
                self.close()

    def _hand_out(self, waiting: list[Task]) -> list["_Slot"]:
        for slot in self.slots:
            if waiting and not slot.task:
                slot.submit(waiting.pop())
        return [slot for slot in self.slots if slot.task]

    def close(self) -> None:
        while self.slots:
            self.slots.pop().close()


class _Slot:
    """A pool of one process, so that a fit can be killed, or crash, without harm to the others."""

    def __init__(self, samples: Samples, device: str, threads: int) -> None:
        self.samples, self.device, self.threads = samples, device, threads
        self.task: Task | None = None
        self._start()

    def _start(self) -> None:
        limits = dict.fromkeys(_THREADS, str(self.threads))
        self.pool = ProcessPoolExecutor(1, initializer=_follow, initargs=(os.getpid(),), env=limits)
        self.ready: Future[str] = self.pool.submit(_receive, self.samples, self.device)

    def submit(self, task: Task) -> None:
        try:
            self.future: Future[Outcome] = self.pool.submit(_perform, task, self.device)
        except BrokenProcessPool:  # it was killed while idle
            self._restart()
            self.future = self.pool.submit(_perform, task, self.device)
        self.task, self.began = task, time.monotonic()

    def collect(self) -> tuple[Task, Outcome] | None:
        task = self.task
        assert task, "only a busy slot is asked"
        if not self.ready.done():
            self.began = time.monotonic()  # starting a process is not the fit's time
        if self.future.done() and not isinstance(self.future.exception(), BrokenProcessPool):
            outcome = self.future.result()
        elif self.future.done():
            outcome = DIED
            self._restart()
        elif task.limit and time.monotonic() - self.began > task.limit:
            outcome = too_slow(task.limit)
            self._restart()
        else:
            return None
        self.task = None
        return task, outcome

    def _restart(self) -> None:
        self.close()
        self._start()

    def close(self) -> None:
        self.pool.shutdown(kill_workers=True)


def _queue(device: str) -> str:
    from zayan_core.model.devices import choose_device, queue_name

    return queue_name(choose_device(device))


# What follows runs in a worker's process.

_received: list[Samples] = []


def _follow(parent: int) -> None:
    """End with the parent, even if it is killed and cannot say so."""

    def watch() -> None:
        try:
            process = psutil.Process(parent)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(TICK)
        finally:
            os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def _receive(samples: Samples, device: str) -> str:
    import zayan_core.classifier  # noqa: F401  # now, so that no fit's time limit pays for it

    # loky replaces a process that has grown by 300 MB, and the new one would not have the rows.
    process_executor._MAX_MEMORY_LEAK_SIZE = sys.maxsize
    _received[:] = [samples]
    return _queue(device)


def _perform(task: Task, device: str) -> Outcome:
    return perform(task, device, _received[0])
