"""`zayan cv`."""

from pathlib import Path
from typing import Any

import click

from zayan_core.cli import options, terminal
from zayan_core.cli.experiment import conduct, print_summary
from zayan_core.cli.spatial import block_cv, block_flags, wants_blocks


@click.command()
@click.argument("data", type=options.FILE)
@options.table_flags
@options.fold_flag
@options.repeat_flag
@block_flags
@options.scheduler_flag
@options.json_flag
@options.plan_flags
def cv(data: Path, folds: int, repeats: int, **flags: Any) -> None:
    """Cross-validate on the training rows. Folds are stratified, and keep each --group whole."""
    from zayan_core.experiments.cv import title

    if wants_blocks(flags):
        block_cv(data, folds, repeats, flags)
        return
    choices = {"folds": folds, "repeats": repeats}
    findings = conduct("cv", title(choices), data, flags, choices)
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
