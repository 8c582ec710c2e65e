"""`zayan compare`."""

import click


@click.command(hidden=True)
def compare() -> None:
    raise click.UsageError("This command is not built yet.")
