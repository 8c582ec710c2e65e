"""What the experiment commands share: the app's own job, run in the foreground."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zayan_core.cli import options, terminal
from zayan_core.cli.datasets import stored, warn_of_reading
from zayan_core.progress import duration

if TYPE_CHECKING:
    from zayan_core.workspace.findings import Findings


def conduct(kind: str, name: str, data: Path, flags: options.Flags, choices: dict[str, Any]) -> "Findings":
    """Record the experiment for the app, and see it through. The same command again resumes it."""
    from zayan_core.jobs.experiment import add, expected, finish
    from zayan_core.workspace.datasets import add_dataset
    from zayan_core.workspace.partition import partition

    plan, scheduler = options.plan_of(flags), flags["scheduler"]
    with stored(data, flags["test"], flags) as dataset:
        experiment, job_id = add(kind, name, dataset, plan, choices, scheduler)
        add_dataset(dataset)
    warn_of_reading(dataset)
    terminal.warn(partition(dataset).warnings)
    fits, seconds = expected(kind, dataset, plan, choices)
    time = f"on {scheduler}" if scheduler else f"roughly {duration(seconds)} on this computer's CPU"
    click.echo(f"Up to {fits:,} fits, {time}. If it is stopped, the same command resumes it.", err=True)
    with terminal.progress_bar() as update:
        return finish(experiment, job_id, update)


def print_summary(findings: "Findings") -> None:
    terminal.print_table(findings.tables["summary"])
    click.echo(f"\n{findings.note}")
