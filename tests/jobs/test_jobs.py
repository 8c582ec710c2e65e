"""Jobs in real worker processes."""

import subprocess
import sys
import time

import pytest

from zayan_core import ZayanError
from zayan_core.jobs.runner import launch
from zayan_core.jobs.start import add_training
from zayan_core.workspace import jobs
from zayan_core.workspace.results import load_results
from zayan_core.workspace.runs import Plan, curves, delete_run, get_run, list_runs

ENDLESS, BRIEF = Plan(settings={"steps": 100_000}), Plan(settings={"steps": 60})


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


@pytest.fixture(autouse=True)
def stop_leftovers(home):
    yield
    for run in list_runs().values():
        jobs.ask_to_stop(run.job.id)


def test_a_job_outlives_the_process_that_started_it(dataset_of, survey):
    run, job_id = add_training(dataset_of(survey), BRIEF)
    subprocess.run(
        [sys.executable, "-c", f"from zayan_core.jobs.runner import launch; launch({job_id})"], check=True
    )
    assert get_run(run.id).active
    wait_for(lambda: not get_run(run.id).active)
    assert load_results(get_run(run.id)).accuracy["value"] > 0.9
    assert set(curves(run.id)["stage"]) == {"pretraining", "training"}


def test_a_second_job_waits_its_turn_and_stop_leaves_no_model(dataset_of, survey):
    (first, first_job), (second, second_job) = (
        add_training(dataset_of(survey), plan) for plan in (ENDLESS, BRIEF)
    )
    launch(first_job)
    wait_for(lambda: jobs.get_job(first_job).seconds_left)
    launch(second_job)
    wait_for(lambda: "Waiting" in jobs.get_job(second_job).message)
    with pytest.raises(ZayanError, match="stop it first"):
        delete_run(first.id)
    jobs.ask_to_stop(first_job)
    wait_for(lambda: get_run(second.id).scored)
    assert (jobs.get_job(first_job).state, first.model_path.exists()) == ("stopped", False)


def test_a_killed_worker_is_noticed(dataset_of, survey):
    _, job_id = add_training(dataset_of(survey), ENDLESS)
    with subprocess.Popen([sys.executable, "-m", "zayan_core.jobs", str(job_id)]) as worker:
        wait_for(lambda: jobs.get_job(job_id).state == "running")
        worker.kill()
    job = jobs.get_job(job_id)
    assert job.state == "failed"
    assert "killed" in job.message


def test_a_failure_is_recorded_with_its_reason(dataset_of, survey, train_run):
    with pytest.raises(ZayanError):
        train_run(dataset_of(survey), t_lr=1, t_weight_decay=10, steps=200)
    assert "diverged" in get_run(1).job.message
    assert not get_run(1).has_model
