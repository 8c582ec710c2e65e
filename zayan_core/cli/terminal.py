"""Progress and warnings go to stderr, so that stdout holds the result alone."""

import json
import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

from zayan_core.progress import duration

if TYPE_CHECKING:
    import pandas as pd


@contextmanager
def progress_bar() -> Iterator[Callable[..., None]]:
    """Yields `update(message, share done, seconds left)`. Without a terminal, a line is printed for
    each new kind of message, and for each tenth of a count."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn

    console = Console(stderr=True)
    columns = "{task.description}", BarColumn(), TaskProgressColumn(), "{task.fields[left]}"
    with Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as bar:
        task = bar.add_task("", total=1, left="")
        said: set[tuple[str, int]] = set()

        def update(message: str, done: float, seconds_left: float | None = None) -> None:
            if not console.is_terminal and (news := _news(message, done)) not in said:
                said.add(news)
                click.echo(f"{done:4.0%} {message}", err=True)
            left = "" if seconds_left is None else f"{duration(seconds_left)} left"
            bar.update(task, description=message, completed=done, left=left)

        yield update


def _news(message: str, done: float) -> tuple[str, int]:
    words = re.sub(r"[\d,]+", "", message)
    return words, 0 if words == message else int(done * 10)


def print_table(table: "pd.DataFrame") -> None:
    from rich.console import Console
    from rich.markup import escape
    from rich.table import Table
    from rich.text import Text

    shown = Table(*map(escape, table.columns), box=None, pad_edge=False)
    for line in table.fillna("").astype(str).to_numpy():
        shown.add_row(*map(Text, line))
    Console(width=None if sys.stdout.isatty() else 200).print(shown)


def warn(sentences: Iterable[str]) -> None:
    for sentence in sentences:
        click.echo(f"Warning: {sentence}", err=True)


def print_json(values: dict[str, Any]) -> None:
    """NaN is not JSON, so what cannot be estimated is null."""
    click.echo(json.dumps(json.loads(json.dumps(values), parse_constant=lambda _: None), indent=2))
