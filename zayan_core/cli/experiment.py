"""What the experiment commands share: the app's own job, run in the foreground."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zayan_core.cli import options, terminal
from zayan_core.cli.datasets import stored, warn_of_reading
from zayan_core.errors import ZayanError
from zayan_core.progress import duration

if TYPE_CHECKING:
    from zayan_core.workspace.findings import Findings


def conduct(kind: str, name: str, data: Path, flags: options.Flags, choices: dict[str, Any]) -> "Findings":
    """Record the experiment for the app, and see it through. The same command again resumes it."""
    from zayan_core.jobs.experiment import add, expected
    from zayan_core.jobs.runner import run_job
    from zayan_core.workspace.datasets import add_dataset
    from zayan_core.workspace.partition import partition

    plan, scheduler = options.plan_of(flags), flags["scheduler"]
    with stored(data, flags["test"], flags) as dataset:
        experiment, job_id = add(kind, name, dataset, plan, choices, scheduler)
        add_dataset(dataset)
    if job_id is None:
        raise ZayanError("The same experiment is running already; the app shows how it is going.")
    warn_of_reading(dataset)
    terminal.warn(partition(dataset).warnings)
    fits, seconds = expected(kind, dataset, plan, choices)
    time = f"on {scheduler}" if scheduler else f"roughly {duration(seconds)} on this computer's CPU"
    click.echo(f"Up to {fits:,} fits, {time}. If it is stopped, the same command resumes it.", err=True)
    with terminal.progress_bar() as update:
        run_job(job_id, update)
    findings = experiment.findings()
    assert findings, "a finished experiment has findings"
    return findings


def print_summary(findings: "Findings") -> None:
    terminal.print_table(findings.tables["summary"])
    click.echo(f"\n{findings.note}")
