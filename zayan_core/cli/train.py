"""`zayan train`: the app's own training job, run in the foreground."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zayan_core.cli import options, terminal
from zayan_core.config import SETTINGS
from zayan_core.files import write_whole
from zayan_core.presets import PRESETS
from zayan_core.tables.phrases import quoted

if TYPE_CHECKING:
    from zayan_core.workspace.datasets import Dataset
    from zayan_core.workspace.runs import Run


@click.command()
@click.argument("data", type=options.FILE)
@click.option("--target", required=True, metavar="COLUMN", help="The column that holds the classes.")
@click.option("--test", type=options.FILE, help="Score on this file. Default: hold out a fifth of DATA.")
@click.option("--out", type=options.NEW_FILE, help="Also save the model here.")
@click.option("--preset", type=click.Choice(PRESETS), default="fast", help="Default: fast.")
@click.option(
    "--seed",
    type=click.IntRange(0, 2**31 - 1),
    default=0,
    help="Seeds the model; the test rows stay the same.",
)
@click.option("--name", help="The run's name in the app.")
@options.device_flag
@options.json_flag
@options.role_flags
@options.reading_flags
@options.setting_flags
def train(data: Path, test: Path | None, out: Path | None, **flags: Any) -> None:
    """Train and score a model, and record the run for the app."""
    from zayan_core.jobs.runner import run_job
    from zayan_core.jobs.start import add_training
    from zayan_core.workspace.datasets import add_dataset
    from zayan_core.workspace.runs import Plan

    if out:
        options.check_output(out, [data, test])
    settings = {name: flags[name] for name in SETTINGS if flags[name] is not None}
    with _stored(data, test, flags) as dataset:
        run, job_id = add_training(
            dataset, Plan(flags["preset"], flags["seed"], flags["device"], settings), flags["name"]
        )
        add_dataset(dataset)
    _warn_of_reading(dataset)
    with terminal.progress_bar() as update:
        run_job(job_id, update)
    if out:
        write_whole(out, run.model_path.read_bytes())
    _print(run, out or run.model_path, flags["as_json"])


@contextmanager
def _stored(data: Path, test: Path | None, flags: options.Flags) -> Iterator["Dataset"]:
    """The files as a dataset. If it is refused, no copy of them stays in the workspace."""
    from zayan_core.tables.limits import check_size
    from zayan_core.workspace.datasets import Dataset, Source
    from zayan_core.workspace.store import release_files

    sources = []
    try:
        for path in filter(None, (data, test)):
            check_size(path.stat().st_size, path.name)
            sources.append(Source.store(path.read_bytes(), path.name, options.read_options(flags)))
        table = sources[0].load()
        roles = tuple(
            (table.column(name), role) for name, role in options.role_choices(flags, table.find).items()
        )
        classes = tuple(options.class_choices(flags).items())
        yield Dataset(
            data.stem,
            sources[0],
            sources[1] if test else None,
            table.column(flags["target"]),
            roles,
            classes,
            flags["leave_out"],
        )
    finally:
        release_files(*(source.digest for source in sources))


def _warn_of_reading(dataset: "Dataset") -> None:
    from zayan_core.tables.profile import giveaways

    for source in filter(None, (dataset.source, dataset.test)):
        terminal.warn(f"{source.name}: {doubt}" for doubt in source.load().doubts)
    if unused := dataset.schema().unused:
        click.echo(f"Not used as features: {quoted(unused)}. `zayan inspect` says why.", err=True)
    terminal.warn(giveaways(dataset.source.load(), dataset.schema())["sentence"].head(3))


def _print(run: "Run", model: Path, as_json: bool) -> None:
    from zayan_core.analysis.verdict import beats_guessing, verdict
    from zayan_core.workspace.results import FOREST, GUESSING, load_results

    results = load_results(run)
    terminal.warn(results.warnings)
    if not as_json:
        click.echo(f"{verdict(results)}\n{results.method}\nRun {run.id}; the model is at {model}")
        return
    scores = results.overall
    terminal.print_json(
        {
            "run": run.id,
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
