"""`zayan report`."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from zayan_core.cli import options, terminal
from zayan_core.errors import ZayanError
from zayan_core.files import write_whole

if TYPE_CHECKING:
    from zayan_core.workspace.runs import Run


@click.command()
@click.option("--out", type=options.NEW_FILE, required=True, help="The .html file to write.")
@click.option("--run", "run_id", type=click.IntRange(1, 2**31 - 1), help="Default: the latest scored run.")
@options.json_flag
def report(out: Path, run_id: int | None, as_json: bool) -> None:
    """Write a run's report as one HTML file that opens offline."""
    from zayan_core.jobs.diagnose import ensure
    from zayan_core.report.page import render
    from zayan_core.report.sections import IMPORTANCE

    options.check_output(out, [])
    if out.suffix.lower() not in (".html", ".htm"):  # nor can a slip then overwrite a table or a model
        raise ZayanError(f"The report is a web page, so --out must end in .html, unlike {out.name}.")
    run = _scored_run(run_id)
    with terminal.progress_bar() as update:
        ensure(run, IMPORTANCE, update)
    write_whole(out, render(run))
    if as_json:
        terminal.print_json({"run": run.id, "out": str(out)})
    else:
        click.echo(f"Wrote the report of run {run.id} to {out}")


def _scored_run(run_id: int | None) -> "Run":
    from zayan_core.workspace.run_rows import load_rows
    from zayan_core.workspace.runs import get_run, latest_scored

    run = get_run(run_id) if run_id else latest_scored()
    if run is None:
        raise ZayanError("There is no scored run to report on; train one with `zayan train`.")
    load_rows(run)  # says why, if the run has no test rows
    return run
