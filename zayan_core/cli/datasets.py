"""From a command's files and flags to a dataset in the workspace."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import click

from zayan_core.cli import options, terminal
from zayan_core.tables.phrases import quoted

if TYPE_CHECKING:
    from zayan_core.workspace.datasets import Dataset


@contextmanager
def stored(data: Path, test: Path | None, flags: options.Flags) -> Iterator["Dataset"]:
    """The files as a dataset. If it is refused, no copy of them stays in the workspace."""
    from zayan_core.workspace.datasets import Dataset
    from zayan_core.workspace.incoming import incoming, read_file

    with incoming(map(read_file, filter(None, (data, test))), options.read_options(flags)) as sources:
        table = sources[0].load()
        roles = tuple(
            (table.column(name), role) for name, role in options.role_choices(flags, table.find).items()
        )
        classes = tuple(options.class_choices(flags).items())
        yield Dataset(
            flags.get("table_name") or data.stem,
            sources[0],
            sources[1] if test else None,
            table.column(flags["target"]),
            roles,
            classes,
            flags["leave_out"],
        )


def warn_of_reading(dataset: "Dataset") -> None:
    from zayan_core.tables.profile import giveaways

    for source in dataset.sources:
        terminal.warn(f"{source.name}: {doubt}" for doubt in source.load().doubts)
    if unused := dataset.schema().unused:
        click.echo(f"Not used as features: {quoted(unused)}. `zayan inspect` says why.", err=True)
    terminal.warn(giveaways(dataset.source.load(), dataset.schema())["sentence"].head(3))
