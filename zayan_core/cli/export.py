"""What `zayan train` does once its run is scored: the final model, and the file that leaves the workspace."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from zayan_core.cli import options, terminal
from zayan_core.errors import ZayanError
from zayan_core.files import write_whole

if TYPE_CHECKING:
    from zayan_core.workspace.runs import Run

export_flags = options.together(
    click.option(
        "--final",
        is_flag=True,
        help="Then refit on all labelled rows, test rows too, for mapping. --out gets that model, which has "
        "no score.",
    ),
    click.option(
        "--with-training-rows",
        is_flag=True,
        help="Put training rows in the --out file, so that on any computer it can flag rows unlike them.",
    ),
)


def check_export(out: Path | None, flags: options.Flags) -> None:
    if flags["with_training_rows"] and not out:
        raise ZayanError("--with-training-rows needs --out, the file to put them in.")


def export(scored_id: int, out: Path | None, flags: options.Flags) -> "Run":
    """Gives the run whose model is the one to use: the final one, if that was asked for."""
    from zayan_core.jobs.run_model import model_file
    from zayan_core.jobs.runner import run_job
    from zayan_core.jobs.start import add_final
    from zayan_core.workspace.runs import final_note, get_run

    run = get_run(scored_id)
    if flags["final"]:
        final, job_id = add_final(run)
        with terminal.progress_bar() as update:
            run_job(job_id, update)
        run = get_run(final.id)
        click.echo(f"Run {run.id}: {final_note(run)}", err=True)
    if out:
        write_whole(out, model_file(run, training_rows=flags["with_training_rows"]))
    return run
