"""`zayan ablate`."""

import json
from pathlib import Path
from typing import Any

import click

from zayan_core.cli import options, terminal
from zayan_core.cli.experiment import conduct, print_summary


@click.command()
@click.argument("data", type=options.FILE)
@click.option("--only", metavar="A,B", help="Some of the table's variants, such as pretraining,masking.")
@click.option(
    "--sweep",
    multiple=True,
    metavar="SETTING[=A,B]",
    help="Vary a setting over these values, or the usual ones. Give it twice for a grid.",
)
@click.option(
    "--curve",
    type=click.Choice(["labels", "feature-noise", "label-noise"]),
    help="Fewer labels, or noise on the training rows.",
)
@options.table_flags
@options.fold_flag
@options.repeat_flag
@options.scheduler_flag
@options.json_flag
@options.plan_flags
def ablate(data: Path, only: str | None, sweep: tuple[str, ...], curve: str | None, **flags: Any) -> None:
    """Take parts of the model out, one at a time, and measure what each was worth."""
    from zayan_core.experiments.ablation import title

    study: dict[str, Any] = {
        "only": only and [key.strip().replace("-", "_") for key in only.split(",")],
        "sweep": [_swept(text) for text in sweep],
        "curve": curve,
    }
    study = {name: value for name, value in study.items() if value}
    rounds = {"folds": flags["folds"], "repeats": flags["repeats"]}
    findings = conduct("ablation", title(study), data, flags, study | rounds)
    if not flags["as_json"]:
        print_summary(findings)
        return
    lines = findings.tables["variants"].to_dict("records")
    terminal.print_json({"variants": [_variant(line) for line in lines], "verdict": findings.note})


def _swept(text: str) -> list[Any]:
    from zayan_core.experiments.sweeps import parse_values

    name, given, values = text.partition("=")
    name = name.strip().replace("-", "_")
    return [name, parse_values(name, values) if given else []]


def _variant(line: dict[str, Any]) -> dict[str, Any]:
    return {
        **{name: line[name] for name in ("name", "accuracy", "change", "verdict", "seconds", "error")},
        "interval": [line["accuracy_low"], line["accuracy_high"]],
        "change_interval": [line["change_low"], line["change_high"]],
        "fold_std": line["spread"],
        "settings": json.loads(line["changes"]),
    }
