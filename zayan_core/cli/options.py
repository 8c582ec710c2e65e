"""Flags that several commands share, and the values that they make."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zayan_core.config import SETTINGS, Setting
from zayan_core.errors import ZayanError
from zayan_core.presets import PRESETS
from zayan_core.tables.options import ReadOptions

if TYPE_CHECKING:
    from zayan_core.workspace.runs import Plan

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)
NEW_FILE = click.Path(dir_okay=False, path_type=Path)
Flags = dict[str, Any]

ROLES = {
    "numeric": "Use as number features.",
    "category": "Use as category features.",
    "id": "Ids: kept in the output, never learned from.",
    "ignored": "Leave out of training.",
    "group": "Rows that share a value, such as a field, are never split.",
    "x": "The x coordinate.",
    "y": "The y coordinate.",
}


def together(*options: Callable) -> Callable:
    def decorate(command: Callable) -> Callable:
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def _setting_flag(name: str, setting: Setting) -> Callable:
    flag, about = name.replace("_", "-"), setting.help
    if setting.kind is bool:
        return click.option(f"--{flag}/--no-{flag}", default=None, help=about)
    return click.option(
        f"--{flag}", type=click.Choice(setting.allowed) if setting.kind is str else setting.kind, help=about
    )


json_flag = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
device_flag = click.option("--device", default="auto", help="auto, cpu, cuda or cuda:N.")
reading_flags = together(
    click.option(
        "--separator", help="One character, or tab, semicolon, comma, bar or space. Default: detect."
    ),
    click.option("--decimal", type=click.Choice([".", ","]), help="The decimal mark. Default: detect."),
    click.option(
        "--header-row", type=int, help="The line with the column names; 0 for none. Default: detect."
    ),
    click.option("--sheet", help="A workbook's sheet, or a file in a zip."),
    click.option("--encoding", help="Such as cp1251. Default: detect UTF-8, UTF-16 or cp1252."),
    click.option(
        "--nodata", multiple=True, help="A value that means missing, besides the usual ones. Repeatable."
    ),
)
role_flags = together(
    *(
        click.option(
            *(["--ignore", role] if role == "ignored" else [f"--{role}"]),
            multiple=True,
            metavar="COLUMN",
            help=about,
        )
        for role, about in ROLES.items()
    ),
    click.option(
        "--merge",
        multiple=True,
        metavar="LABEL=CLASS",
        help="Put a label in another class; LABEL= unlabels it.",
    ),
    click.option("--leave-out", multiple=True, metavar="CLASS", help="Leave out the rows of a class."),
)
setting_flags = together(*(_setting_flag(name, setting) for name, setting in SETTINGS.items()))
target_flag = click.option(
    "--target", required=True, metavar="COLUMN", help="The column that holds the classes."
)
table_flags = together(
    target_flag,
    click.option("--test", type=FILE, help="The test rows. Default: hold out a fifth of DATA."),
    role_flags,
    reading_flags,
)
seed_flag = click.option(
    "--seed",
    type=click.IntRange(0, 2**31 - 1),
    default=0,
    help="Seeds the models; the test rows stay the same.",
)
plan_flags = together(
    click.option("--preset", type=click.Choice(PRESETS), default="fast", help="Default: fast."),
    seed_flag,
    device_flag,
    setting_flags,
)
scheduler_flag = click.option(
    "--scheduler",
    metavar="ADDRESS",
    envvar="ZAYAN_SCHEDULER",
    default="",
    help="Fit on this Dask cluster, such as tcp://host:8786. Default: $ZAYAN_SCHEDULER, or this computer.",
)
fold_flag = click.option("--folds", type=int, default=5, help="Folds of the training rows. Default: 5.")
repeat_flag = click.option(
    "--repeats", type=int, default=1, help="Rounds, each with other folds. Default: 1."
)


def plan_of(flags: Flags) -> "Plan":
    from zayan_core.workspace.runs import Plan

    settings = {name: flags[name] for name in SETTINGS if flags.get(name) is not None}
    return Plan(flags.get("preset", "fast"), flags["seed"], flags["device"], settings)


def read_options(flags: Flags) -> ReadOptions:
    return ReadOptions.from_dict(flags)


def role_choices(flags: Flags, find: Callable[[str], str | None]) -> dict[str, str]:
    """A flag may be repeated, or list columns with commas where no column has that whole name."""
    chosen: dict[str, str] = {}
    for role in ROLES:
        for name in (name for text in flags[role] for name in ([text] if find(text) else text.split(","))):
            if chosen.setdefault(name, role) != role:
                raise ZayanError(f"'{name}' cannot have both the roles {chosen[name]} and {role}.")
    return chosen


def class_choices(flags: Flags) -> dict[str, str | None]:
    merged = pairs("--merge", "LABEL=CLASS", flags["merge"])
    return {label: name.strip() or None for label, name in merged.items()}


def pairs(flag: str, form: str, texts: Sequence[str]) -> dict[str, str]:
    """What a repeated flag was given as NAME=VALUE. The name may hold an equals sign."""
    if malformed := [text for text in texts if "=" not in text]:
        raise ZayanError(f"{flag} takes {form}, not '{malformed[0]}'.")
    return {name: value for name, _, value in (text.rpartition("=") for text in texts)}


def check_output(out: Path, inputs: Iterable[Path | None]) -> None:
    """Refuse, before any work is done, a file that cannot be written or that is one of the inputs."""
    if not out.parent.is_dir():
        raise ZayanError(f"There is no folder {out.parent} to write {out.name} in.")
    if out.exists() and any(path and out.samefile(path) for path in inputs):
        raise ZayanError(f"{out} is one of the input files; give --out another name.")
