"""`zayan cv --blocks`: block cross-validation beside the random kind."""

from pathlib import Path

import click

from zayan_core.cli import options, terminal
from zayan_core.cli.datasets import stored
from zayan_core.cli.experiment import conduct, print_summary

block_flags = options.together(
    click.option("--blocks", is_flag=True, help="Also hold out whole squares of the map, and compare."),
    click.option(
        "--block-size", type=float, metavar="METRES", help="Default: the largest with five blocks a fold."
    ),
    click.option(
        "--units",
        type=click.Choice(["degrees", "metres"]),
        help="Of the coordinates. Default: degrees if they could be longitudes and latitudes.",
    ),
)


def wants_blocks(flags: options.Flags) -> bool:
    return flags["blocks"] or flags["block_size"] is not None or flags["units"] is not None


def block_cv(data: Path, folds: int, repeats: int, flags: options.Flags) -> None:
    from zayan_core.experiments import spatial
    from zayan_core.workspace.partition import partition

    with stored(data, flags["test"], flags) as dataset:
        if (train := partition(dataset).train).places() is None:
            raise click.UsageError("Block folds need coordinates; name their columns with --x and --y.")
        choices = spatial.settle(train, folds, flags["block_size"], flags["units"]) | {"repeats": repeats}
        findings = conduct("spatial", spatial.title(choices), data, flags, choices)
    if not flags["as_json"]:
        print_summary(findings)
        return
    (_, ours), (_, forest) = findings.tables["scores"].iterrows()
    terminal.print_json(
        {
            "accuracy": ours["random"],
            "interval": [ours["random_low"], ours["random_high"]],
            "forest_accuracy": forest["random"],
            "block_accuracy": ours["blocks"],
            "block_interval": [ours["blocks_low"], ours["blocks_high"]],
            "block_forest_accuracy": forest["blocks"],
            "block_size": choices["size"],
            "blocks": len(findings.tables["outlines"]),
            "units": choices["units"],
            "verdict": findings.note,
        }
    )
