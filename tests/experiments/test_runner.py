import os
import subprocess
import sys
import time
from dataclasses import replace

import numpy as np
import psutil
import pytest

from zayan_core import ZayanClassifier, ZayanError
from zayan_core.errors import TrainingStopped
from zayan_core.experiments.candidates import Candidate, planned
from zayan_core.experiments.rounds import Rounds
from zayan_core.experiments.runner import Runner
from zayan_core.experiments.tasks import Task
from zayan_core.jobs import experiment as job
from zayan_core.jobs.runner import launch, run_job
from zayan_core.workspace.datasets import add_dataset, delete_dataset
from zayan_core.workspace.experiments import delete_experiment, get_experiment
from zayan_core.workspace.jobs import add_experiment_job
from zayan_core.workspace.runs import Plan

BRIEF = {"steps": 20, "cl_epochs": 2}
ENDLESS = Candidate(params={"steps": 10**6})


def until(condition, seconds=120):
    end = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < end
        time.sleep(0.02)


def stored(home):
    return {path: path.stat().st_mtime_ns for path in home.glob("fits/*/*.npz")}


def test_a_fit_is_the_estimators_own_and_is_made_once(samples, fitted):
    split = samples.test_split
    tasks = [Task(Candidate(params=BRIEF), split, 3) for _ in range(2)]
    for _ in range(2):
        with Runner(samples) as runner:
            outcomes = runner.fit(tasks)
    assert len(fitted) == 1
    fold = samples.fold(split)
    model = ZayanClassifier(random_state=3, **BRIEF).fit(fold.X, fold.y, groups=fold.groups)
    assert all(np.allclose(each.proba, model.predict_proba(fold.X_test), atol=1e-6) for each in outcomes)


def test_anything_that_could_change_a_fit_gets_a_fit_of_its_own(samples, fitted):
    task = Task(Candidate("knn"), samples.test_split, 0)
    others = [
        {"seed": 1},
        {"split": samples.folds(2, 0)[0]},
        {"candidate": Candidate("knn", {"n_neighbors": 1})},
    ]
    tables = [{}, {"codes": np.roll(samples.codes, 1)}, {"X": samples.X.assign(red=0.0)}]
    for change in tables:
        with Runner(replace(samples, **change)) as runner:
            runner.fit([task, *(replace(task, **other) for other in others)])
    assert len(fitted) == 12


def test_a_folds_model_is_the_one_that_the_whole_table_would_train():
    assert planned(Plan(), (1600, 10)).params["emb_dim"] != planned(Plan(), (1280, 10)).params["emb_dim"]
    assert None not in planned(Plan(), (1600, 10)).params.values()


def test_a_stopped_runner_keeps_what_it_finished(samples, fitted):
    def stop(message, done, left):
        if done >= 0.5:
            raise TrainingStopped

    tasks = Rounds(samples, 4, 0).tasks(Candidate("knn"))
    with pytest.raises(TrainingStopped), Runner(samples, report=stop) as runner:
        runner.fit(tasks)
    with Runner(samples) as runner:
        assert len(runner.fit(tasks)) == 4
    assert fitted == tasks


def test_processes_give_the_same_results_and_outlive_a_slow_a_failing_and_a_killed_fit(
    samples, monkeypatch, tmp_path
):
    good = Rounds(samples, 2, 0).tasks(Candidate(params=BRIEF))
    with Runner(samples) as runner:
        expected = runner.fit(good)
    monkeypatch.setenv("ZAYAN_HOME", str(tmp_path / "other"))
    monkeypatch.setenv("ZAYAN_WORKERS", "2")
    before, split = set(psutil.Process().children()), samples.test_split

    def workers():
        started = set(psutil.Process().children()) - before
        return [each for each in started if "LokyProcess" in " ".join(each.cmdline())]

    def kill(message, done, left):
        """Once, when the fit has been handed out. A process that is dying cannot be asked for its name."""
        while runner._waiting and victims:
            victims.pop().kill()

    with Runner(samples) as runner:
        slow, bad, *found = runner.fit(
            [Task(ENDLESS, split, 0, 0.5), Task(Candidate(params={"nhead": 7}), split, 0), *good]
        )
        assert {each.environ()["OMP_NUM_THREADS"] for each in workers()} == {"1"}
        victims, runner.report = workers(), kill
        (killed,) = runner.fit([Task(ENDLESS, split, 0)])
    assert "time limit of 0.5 s" in slow.error
    assert "7 attention heads" in bad.error
    assert "killed" in killed.error
    assert all(np.array_equal(one.proba, other.proba) for one, other in zip(found, expected, strict=True))
    assert not workers()


def test_a_killed_job_leaves_no_workers_and_resumes_without_repeating_a_fit(
    dataset_of, survey, home, fitted, monkeypatch
):
    monkeypatch.setenv("ZAYAN_WORKERS", "1")
    plan = Plan(settings={"steps": 150, "cl_epochs": 2})
    experiment, job_id = job.add("cv", "cv", dataset_of(survey), plan, {"folds": 6})
    launch(job_id)
    until(lambda: len(stored(home)) >= 2)
    (process,) = (
        each
        for each in psutil.Process().children()
        if each.cmdline()[-2:] == ["zayan_core.jobs", str(job_id)]
    )
    children = process.children()
    process.kill()
    until(lambda: not get_experiment(experiment.id).active)
    until(lambda: all(not each.is_running() or each.status() == psutil.STATUS_ZOMBIE for each in children))
    assert "killed" in get_experiment(experiment.id).job.message
    kept = stored(home)

    monkeypatch.setenv("ZAYAN_WORKERS", "0")
    run_job(add_experiment_job(experiment.id, ""))
    assert 0 < len(fitted) == 12 - len(kept)
    assert kept.items() <= stored(home).items()
    assert len(get_experiment(experiment.id).findings().tables["folds"]) == 12


def test_an_experiment_keeps_its_table_and_its_fits_go_with_that(dataset_of, survey, home):
    dataset = dataset_of(survey)
    dataset_id, (experiment, job_id) = (
        add_dataset(dataset),
        job.add("cv", "cv", dataset, Plan(settings=BRIEF), {"folds": 2}),
    )
    assert job.add("cv", "cv", dataset, Plan(settings=BRIEF), {"folds": 2})[1] is None
    with pytest.raises(ZayanError, match="still running"):
        delete_experiment(experiment.id)
    delete_dataset(dataset_id)
    run_job(job_id)
    assert len(stored(home)) == 4
    delete_experiment(experiment.id)
    assert not [path for name in ("fits", "files", "experiments") for path in (home / name).iterdir()]


@pytest.fixture
def cluster(tmp_path):
    """A real scheduler and two workers on loopback. Each has a folder and a workspace of its own."""
    pytest.importorskip("distributed")
    processes = []

    def start(name, *arguments):
        (place := tmp_path / name).mkdir()
        env = os.environ | {"ZAYAN_HOME": str(place / "home"), "PYTHONPATH": os.pathsep.join(sys.path)}
        options = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
        command = [sys.executable, "-m", "dask", *arguments, *options]
        processes.append(subprocess.Popen(command, cwd=place, env=env | {"OMP_NUM_THREADS": "1"}))

    from distributed import Client

    start(
        "scheduler", "scheduler", "--port", "0", "--scheduler-file", str(file := tmp_path / "scheduler.json")
    )
    try:
        with Client(scheduler_file=str(file), timeout=60, set_as_default=False) as client:
            for name in ("first", "second"):
                start(name, "worker", client.scheduler.address, "--nthreads", "1", "--no-nanny")
            client.wait_for_workers(2, timeout=60)
            yield client.scheduler.address, processes
    finally:
        for process in processes:
            process.kill()
            process.wait()


def test_dask_gives_the_local_results_even_when_a_worker_is_killed(samples, cluster, monkeypatch, tmp_path):
    address, (scheduler, first, _) = cluster
    tasks = Rounds(samples, 5, 0, repeats=2).tasks(Candidate(params={"steps": 60, "cl_epochs": 2}))
    killed_at = []

    def kill_midway(message, done, left):
        if done >= 0.3 and not killed_at:
            killed_at.append(done)
            first.kill()

    with Runner(samples, scheduler=address, report=kill_midway) as runner:
        remote = runner.fit(tasks)
        with pytest.raises(ZayanError, match="was lost; the finished fits are kept"):
            runner.fit([Task(ENDLESS, samples.test_split, 0)], lambda *_: scheduler.kill())
    assert killed_at[0] < 0.9
    assert not list(tmp_path.glob("*/home/fits"))
    monkeypatch.setenv("ZAYAN_HOME", str(tmp_path / "other"))
    with Runner(samples) as runner:
        local = runner.fit(tasks)
    assert all(np.array_equal(one.proba, other.proba) for one, other in zip(remote, local, strict=True))


def test_an_address_without_a_scheduler_is_one_sentence(samples):
    pytest.importorskip("distributed")
    with (
        pytest.raises(ZayanError, match="No Dask scheduler answers"),
        Runner(samples, scheduler="odd://") as runner,
    ):
        runner.fit([Task(Candidate("knn"), samples.test_split, 0)])
