"""`zayan tune`."""

import json
from pathlib import Path
from typing import Any

import click

from zayan_core.cli import options, terminal
from zayan_core.cli.experiment import conduct, print_summary


@click.command()
@click.argument("data", type=options.FILE)
@click.option("--trials", type=click.IntRange(1), help="Stop after this many. Default: 30.")
@click.option("--minutes", type=click.FloatRange(0, min_open=True), help="Stop after this long.")
@click.option(
    "--together", type=int, default=4, help="Trials at a time; raise it on a large cluster. Default: 4."
)
@options.table_flags
@options.fold_flag
@options.scheduler_flag
@options.json_flag
@options.plan_flags
def tune(data: Path, **flags: Any) -> None:
    """Search for better settings with Optuna, then score the best on the test rows.

    A setting that is given as a flag stays as given. A larger budget carries on from a smaller one.
    """
    from zayan_core.experiments.tuning import title

    choices = {name: flags[name] or 0 for name in ("trials", "minutes")}
    name = title(choices)
    findings = conduct(
        "tuning", name, data, flags, choices | {key: flags[key] for key in ("folds", "together")}
    )
    trials, ((_, tuned), (_, untuned)) = findings.tables["trials"], findings.tables["test"].iterrows()
    best = json.loads(trials.loc[trials["best"], "values"].item())
    if not flags["as_json"]:
        print_summary(findings)
        click.echo("Best settings: " + " ".join(f"--{key.replace('_', '-')} {best[key]}" for key in best))
        return
    terminal.print_json(
        {
            "accuracy": tuned["accuracy"],
            "interval": [tuned["accuracy_low"], tuned["accuracy_high"]],
            "untuned_accuracy": untuned["accuracy"],
            "change_interval": [tuned["lead_low"], tuned["lead_high"]],
            "best_cv_accuracy": tuned["searched"],
            "untuned_cv_accuracy": untuned["searched"],
            "best_settings": best,
            "trials": len(trials),
            "pruned": int((trials["state"] == "pruned").sum()),
            "verdict": findings.note,
        }
    )
