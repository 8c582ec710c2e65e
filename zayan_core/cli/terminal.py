"""Progress and warnings go to stderr, so that stdout holds the result alone."""

import json
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import click

from zayan_core.progress import duration


@contextmanager
def progress_bar() -> Iterator[Callable[..., None]]:
    """Yields `update(message, share done, seconds left)`. Without a terminal, each new message is a line."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    console = Console(stderr=True)
    columns = "{task.description}", BarColumn(), TaskProgressColumn(), "{task.fields[left]}"
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1, left="")

        def update(message: str, done: float, seconds_left: float | None = None) -> None:
            if not console.is_terminal and message != bar.tasks[0].description:
                click.echo(f"{done:4.0%} {message}", err=True)
            left = "" if seconds_left is None else f"{duration(seconds_left)} left"
            bar.update(task, description=message, completed=done, left=left)

        yield update


def warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        click.echo(f"Warning: {sentence}", err=True)


def print_json(values: dict[str, Any]) -> None:
    """NaN is not JSON, so what cannot be estimated is null."""
    click.echo(json.dumps(json.loads(json.dumps(values), parse_constant=lambda _: None), indent=2))
