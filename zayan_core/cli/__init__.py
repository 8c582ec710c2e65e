"""The `zayan` command. Each command imports what it needs when it runs, so `--help` answers at once."""

import click

from zayan_core.cli.ablate import ablate
from zayan_core.cli.app import app
from zayan_core.cli.compare import compare
from zayan_core.cli.cv import cv
from zayan_core.cli.inspect import inspect
from zayan_core.cli.labelling import score, sheet
from zayan_core.cli.predict import predict
from zayan_core.cli.report import report
from zayan_core.cli.train import train
from zayan_core.cli.tune import tune
from zayan_core.errors import TrainingStopped, ZayanError


@click.group(
    commands=[app, inspect, train, predict, sheet, score, cv, ablate, tune, compare, report],
    context_settings={"help_option_names": ["-h", "--help"]},
)
@click.version_option(package_name="zayan-lab")
def zayan() -> None:
    """Train ZAYAN on a table of samples, and classify new rows."""


def main(arguments: list[str] | None = None) -> int:
    """Bad input is one sentence on stderr, and exit code 2."""
    try:
        zayan.main(arguments, "zayan", standalone_mode=False)
    except (ZayanError, OSError, click.ClickException) as problem:
        click.echo(
            problem.format_message() if isinstance(problem, click.ClickException) else problem, err=True
        )
        return 2
    except (TrainingStopped, click.Abort):
        click.echo("Stopped.", err=True)
        return 130
    return 0
