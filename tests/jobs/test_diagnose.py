import threading

import pytest

from zayan_core.errors import TrainingStopped
from zayan_core.jobs.runner import Reporter, run_job
from zayan_core.jobs.start import add_diagnosis
from zayan_core.jobs.subject import Subject
from zayan_core.workspace import jobs
from zayan_core.workspace.findings import Task, load_finding
from zayan_core.workspace.store import lock

SPACE = Task.of("space")


@pytest.fixture
def run(dataset_of, survey, train_run):
    return train_run(dataset_of(survey))


def test_a_picture_waits_neither_for_training_nor_for_a_measurement(run):
    def impatient(message, done, seconds_left):
        assert "Waiting" not in message

    with lock("queue-cpu0"), lock(f"queue-measurements-{run.id}"):
        run_job(add_diagnosis(run, SPACE), impatient)
        with pytest.raises(AssertionError, match="Waiting"):
            run_job(add_diagnosis(run, Task.of("latency")), impatient)
    assert len(load_finding(run, SPACE, "rows")) == 48


def test_the_same_task_is_not_started_twice(run):
    assert add_diagnosis(run, SPACE)
    assert add_diagnosis(run, SPACE) is None
    assert add_diagnosis(run, Task.of("damage", features=["../a*b"]))
    assert Task.of("damage", features=["../a*b"]).path(run).parent == run.folder


def test_stop_does_not_wait_for_a_call_that_reports_nothing(run):
    job_id, release = add_diagnosis(run, SPACE), threading.Event()
    jobs.ask_to_stop(job_id)
    with pytest.raises(TrainingStopped):
        Subject(run, Reporter(job_id, None)).during("Compiling", 0.5, lambda: release.wait(60))
    release.set()


def test_a_task_whose_process_was_killed_can_be_started_again(run):
    """Otherwise `zayan report` would wait for it for ever."""
    jobs.report_job(add_diagnosis(run, SPACE), "Working", 0.5)  # running, and nobody holds its lock
    assert add_diagnosis(run, SPACE)
