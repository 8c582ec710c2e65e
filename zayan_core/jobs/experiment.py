"""The experiment job: ask the experiment's module for its findings, and store them as they fill in.

The module `zayan_core.experiments.KIND` has two functions:
- `expected_fits(shape, plan, **options)` lists each fit's expected seconds, and refuses bad options;
- `run(runner, plan, **options)` yields `Findings`, the last of them complete.
"""

from contextlib import nullcontext
from importlib import import_module
from types import ModuleType
from typing import Any

from zayan_core.config import check_device
from zayan_core.errors import ZayanError
from zayan_core.experiments.runner import Runner
from zayan_core.experiments.samples import Samples
from zayan_core.experiments.timing import wall_seconds
from zayan_core.jobs.runner import Reporter, run_job
from zayan_core.progress import Watcher
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.experiments import Experiment, add_experiment
from zayan_core.workspace.findings import Findings, write_findings
from zayan_core.workspace.jobs import add_experiment_job
from zayan_core.workspace.partition import partition
from zayan_core.workspace.runs import Plan


def expected(kind: str, dataset: Dataset, plan: Plan, options: dict[str, Any]) -> tuple[int, float]:
    """The number of fits, and the seconds that they should take on this computer's CPU."""
    check_device(plan.device)
    fits = module_of(kind).expected_fits(partition(dataset).train.shape, plan, **options)
    return len(fits), wall_seconds(fits)


def add(
    kind: str, name: str, dataset: Dataset, plan: Plan, options: dict[str, Any], scheduler: str = ""
) -> tuple[Experiment, int | None]:
    """Record an experiment and its job, which is yet to be launched; None if it is under way already."""
    expected(kind, dataset, plan, options)
    experiment = add_experiment(kind, name, dataset, plan, options)
    return experiment, add_experiment_job(experiment.id, scheduler)


def finish(experiment: Experiment, job_id: int | None, watcher: Watcher | None = None) -> Findings:
    """Run what `add` gave in this process, to its end."""
    if job_id is None:
        raise ZayanError("The same experiment is running already; the app shows how it is going.")
    run_job(job_id, watcher)
    findings = experiment.findings()
    assert findings, "a finished experiment has findings"
    return findings


def runner_for(samples: Samples, plan: Plan, report: Reporter, scheduler: str = "") -> Runner:
    """A runner that reports to a job, and takes its turn in the training queue."""
    return Runner(samples, plan.device, scheduler, report, report.turn)


def work(experiment: Experiment, report: Reporter) -> None:
    assert experiment.job, "this is its job"
    scheduler = experiment.job.task
    # Experiments wait for each other here, before each has read its table and started its workers.
    with nullcontext() if scheduler else report.turn("experiments"):
        report("Reading the table", 0)
        with runner_for(
            Samples.of(partition(experiment.dataset)), experiment.plan, report, scheduler
        ) as runner:
            for findings in module_of(experiment.kind).run(runner, experiment.plan, **experiment.options):
                write_findings(experiment.path, findings)


def module_of(kind: str) -> ModuleType:
    return import_module(f"zayan_core.experiments.{kind}")
