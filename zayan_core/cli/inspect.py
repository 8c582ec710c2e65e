"""`zayan inspect`: the Data page's reading of a file, in the terminal."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zayan_core.cli import options, terminal
from zayan_core.errors import ZayanError
from zayan_core.tables.options import MARK_NAMES
from zayan_core.tables.phrases import count

if TYPE_CHECKING:
    from zayan_core.tables.schema import Schema
    from zayan_core.tables.table import Table


@click.command()
@click.argument("data", type=options.FILE)
@click.option("--target", metavar="COLUMN", help="The column that holds the classes. Default: guess.")
@options.json_flag
@options.role_flags
@options.reading_flags
def inspect(data: Path, target: str | None, as_json: bool, **flags: Any) -> None:
    """Show how a file is read: its format, column roles and classes."""
    from zayan_core.tables.read import load_table
    from zayan_core.workspace.datasets import interpret

    table = load_table(data, options.read_options(flags))
    roles = options.role_choices(flags, table.find)
    reading = _describe(
        table, interpret(table, target, roles, options.class_choices(flags), flags["leave_out"])
    )
    (terminal.print_json if as_json else _print)(reading)


def _describe(table: "Table", schema: "Schema") -> dict[str, Any]:
    from zayan_core.tables import profile
    from zayan_core.tables.limits import MAX_CLASSES

    counts = profile.class_counts(table, schema) if schema.target else None
    listed = counts is not None and len(counts) <= MAX_CLASSES
    copies = profile.duplicate_summary(table, schema)
    return {
        "rows": len(table),
        "format": table.format,
        "options": table.options.to_dict(),
        "notes": table.notes,
        "columns": profile.columns_summary(table, schema).to_dict("records"),
        "target": schema.target or None,
        "classes": counts.set_index("class")["rows"].to_dict() if counts is not None and listed else {},
        "spellings": schema.classes if listed else {},
        "left_out": schema.left_out,
        "unlabelled": 0 if counts is None else len(table) - int(counts["rows"].sum()),
        "duplicates": int(copies["repeat"].sum()),
        "conflicts": copies.loc[copies["conflict"], "set"].nunique(),
        "warnings": profile.giveaways(table, schema)["sentence"].tolist() if listed else [],
        "problem": _problem(table, schema),
    }


def _problem(table: "Table", schema: "Schema") -> str | None:
    from zayan_core.tables.roles import check_trainable

    try:
        check_trainable(table, schema)
    except ZayanError as problem:
        return str(problem)
    return None


def _print(reading: dict[str, Any]) -> None:
    found = [
        f"{name.replace('_', ' ')} {MARK_NAMES.get(value, value)}"
        for name, value in reading["options"].items()
        if value not in (None, [])
    ]
    size = f"{count(reading['rows'], 'row')} and {count(len(reading['columns']), 'column')}"
    click.echo("\n".join([f"{size} ({', '.join([reading['format'], *found])})", *reading["notes"]]))
    fields = ("name", "kind", "role", "missing", "reason")
    _print_columns(
        [
            ("Column", "Kind", "Role", "Missing", "Why"),
            *([row[key] for key in fields] for row in reading["columns"]),
        ]
    )
    if reading["classes"]:
        _print_columns([("Class", "Rows", "Typed as"), *_class_lines(reading)])
    click.echo(
        f"\nUnlabelled rows: {reading['unlabelled']:,}. Duplicate rows: {reading['duplicates']:,}. "
        f"Sets of duplicates with conflicting labels: {reading['conflicts']:,}."
    )
    for sentence in filter(None, [*reading["warnings"], reading["problem"]]):
        click.echo(sentence)


def _class_lines(reading: dict[str, Any]) -> list[tuple[str, int, str]]:
    return [
        (
            name + " (left out)" * (name in reading["left_out"]),
            rows,
            ", ".join(repr(text) for text, its in reading["spellings"].items() if its == name),
        )
        for name, rows in reading["classes"].items()
    ]


def _print_columns(lines: list[Any]) -> None:
    widths = [max(len(str(cell)) for cell in column) for column in zip(*lines, strict=True)]
    click.echo()
    for line in lines:
        click.echo(
            "  ".join(str(cell).ljust(width) for cell, width in zip(line, widths, strict=True)).rstrip()
        )
