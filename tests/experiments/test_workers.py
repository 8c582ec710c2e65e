from contextlib import closing

from zayan_core.experiments.candidates import Candidate
from zayan_core.experiments.tasks import Task
from zayan_core.experiments.workers import Processes

GROW = "import builtins, time; builtins.kept = b'x' * 400_000_000; time.sleep(1.1)"


def test_a_worker_that_has_grown_still_has_the_rows(samples, monkeypatch):
    """As it does with a large table, a large library or CUDA. loky would take that for a leak."""
    monkeypatch.setenv("ZAYAN_WORKERS", "1")
    with closing(Processes(samples, "cpu")) as workers:
        workers.prepare(1)
        workers.slots[0].pool.submit(exec, GROW, {}).result()
        batches = workers.run([Task(Candidate("knn"), samples.test_split, 0)])
        assert [outcome.error for batch in batches for _, outcome in batch] == [""]
