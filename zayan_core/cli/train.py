"""`zayan train`: the app's own training job, run in the foreground."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zayan_core.cli import options, terminal
from zayan_core.cli.datasets import stored, warn_of_reading
from zayan_core.cli.export import check_export, export, export_flags

if TYPE_CHECKING:
    from zayan_core.workspace.runs import Run


@click.command()
@click.argument("data", type=options.FILE)
@options.table_flags
@click.option("--out", type=options.NEW_FILE, help="Also save the model here.")
@click.option("--name", help="The run's name in the app.")
@export_flags
@options.json_flag
@options.plan_flags
def train(data: Path, test: Path | None, out: Path | None, **flags: Any) -> None:
    """Train and score a model, and record the run for the app."""
    from zayan_core.jobs.runner import run_job
    from zayan_core.jobs.start import add_training
    from zayan_core.workspace.datasets import add_dataset

    check_export(out, flags)
    if out:
        options.check_output(out, [data, test])
    with stored(data, test, flags) as dataset:
        run, job_id = add_training(dataset, options.plan_of(flags), flags["name"])
        add_dataset(dataset)
    warn_of_reading(dataset)
    with terminal.progress_bar() as update:
        run_job(job_id, update)
    saved = export(run.id, out, flags)
    _print(run, saved, out or saved.model_path, flags["as_json"])


def _print(run: "Run", saved: "Run", model: Path, as_json: bool) -> None:
    from zayan_core.analysis.verdict import beats_guessing, verdict
    from zayan_core.workspace.results import FOREST, GUESSING, load_results

    results = load_results(run)
    terminal.warn(results.warnings)
    if not as_json:
        model_is = f"its final model, run {saved.id}, is" if saved.plan.final else "the model is"
        click.echo(f"{verdict(results)}\n{results.method}\nRun {run.id}; {model_is} at {model}")
        return
    scores = results.overall
    terminal.print_json(
        {
            "run": run.id,
            "final_run": saved.id if saved.plan.final else None,
            "model": str(model),
            **scores["value"].to_dict(),
            "intervals": {name: [row["low"], row["high"]] for name, row in scores.iterrows()},
            "forest_accuracy": results.rivals.at[FOREST, "value"],
            "majority_accuracy": results.rivals.at[GUESSING, "value"],
            "beats_guessing": beats_guessing(results),
            "train_rows": results.train_rows,
            "test_rows": results.test_rows,
            "fit_seconds": results.fit_seconds,
            "warnings": results.giveaways + results.warnings,
        }
    )
