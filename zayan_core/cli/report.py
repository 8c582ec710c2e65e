"""`zayan report`."""

import click


@click.command(hidden=True)
def report() -> None:
    raise click.UsageError("This command is not built yet.")
