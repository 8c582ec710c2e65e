"""`zayan cv`."""

from pathlib import Path
from typing import Any

import click

from zayan_core.cli import options, terminal
from zayan_core.cli.experiment import conduct, print_summary


@click.command()
@click.argument("data", type=options.FILE)
@options.table_flags
@options.fold_flag
@options.repeat_flag
@options.scheduler_flag
@options.json_flag
@options.plan_flags
def cv(data: Path, folds: int, repeats: int, **flags: Any) -> None:
    """Cross-validate on the training rows. Folds are stratified, and keep each --group whole."""
    findings = conduct("cv", f"{folds} folds", data, flags, {"folds": folds, "repeats": repeats})
    if not flags["as_json"]:
        print_summary(findings)
        return
    (_, ours), (_, forest) = findings.tables["scores"].iterrows()
    by_fold = findings.tables["folds"]
    terminal.print_json(
        {
            "accuracy": ours["accuracy"],
            "interval": [ours["accuracy_low"], ours["accuracy_high"]],
            "folds": by_fold.loc[by_fold["model"] == ours["model"], "accuracy"].tolist(),
            "forest_accuracy": forest["accuracy"],
            "verdict": findings.note,
        }
    )
