"""Fits on a Dask cluster, one a task. The rows travel with the tasks, so no disk is shared."""

import logging
import time
import warnings
from contextlib import suppress
from functools import partial
from itertools import islice
from typing import Any

from zayan_core.errors import ZayanError
from zayan_core.experiments.samples import Samples
from zayan_core.experiments.tasks import DIED, Outcome, Task, engine_digest, perform
from zayan_core.experiments.workers import TICK, Finished
from zayan_core.files import not_installed

_CONNECT_SECONDS = 10
_ALONE_SECONDS = 120  # how long a cluster may be without workers
_AHEAD = 1000  # tasks with the scheduler at once


class Cluster:
    """Dask gives a lost worker's fits to the others. It cannot end a fit early, so one that passes its time
    limit is reported when it is over."""

    def __init__(self, samples: Samples, device: str, address: str) -> None:
        try:
            import distributed
        except ImportError as error:
            raise ZayanError(not_installed("A cluster needs Dask, which", "cluster")) from error
        self.dask, self.device, self.address = distributed, device, address
        logging.getLogger("distributed").setLevel(logging.CRITICAL)
        try:
            self.client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
        except (OSError, ValueError) as error:
            raise ZayanError(f"No Dask scheduler answers at {address}.") from error
        # Made by a task, not scattered: the scheduler can then send it again if the workers that hold it die.
        with warnings.catch_warnings(action="ignore"):
            self.samples = self.client.submit(partial(_same, samples), pure=False)

    def prepare(self, fits: int) -> None:
        return None

    def run(self, tasks: list[Task]) -> Finished:
        waiting, staffed = iter(tasks), time.monotonic()
        running: dict[Any, Task] = {}
        try:
            while running := running | {self._submit(t): t for t in islice(waiting, _AHEAD - len(running))}:
                with suppress(TimeoutError), self.client.as_current():
                    self.dask.wait(list(running), TICK, "FIRST_COMPLETED")
                yield [(running.pop(each), self._outcome(each)) for each in list(running) if each.done()]
                staffed = time.monotonic() if self.client.nthreads() else staffed
                if time.monotonic() - staffed > _ALONE_SECONDS:
                    raise ZayanError(
                        f"The scheduler at {self.address} has no workers; start some, and resume."
                    )
        except (
            OSError,
            self.dask.client.FutureCancelledError,
            self.dask.client.FuturesCancelledError,
        ) as error:
            raise ZayanError(
                f"The scheduler at {self.address} was lost; the finished fits are kept."
            ) from error
        finally:
            for future in running:
                future.release()

    def _submit(self, task: Task) -> Any:
        call = partial(_perform, engine_digest(), task, self.device)
        return self.client.submit(call, self.samples, pure=False)

    def _outcome(self, future: Any) -> Outcome:
        try:
            return future.result()
        except self.dask.KilledWorker:
            return DIED
        except (ImportError, AttributeError) as error:
            raise ZayanError(_OTHER_CODE) from error

    def close(self) -> None:
        self.client.close()


_OTHER_CODE = "A Dask worker does not have this version of ZAYAN Lab; install the same one on every machine."


def _same(samples: Samples) -> Samples:
    return samples


def _perform(engine: str, task: Task, device: str, samples: Samples) -> Outcome:
    if engine != engine_digest():
        raise ZayanError(_OTHER_CODE)
    return perform(task, device, samples)
