"""`zayan predict`."""

from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from zayan_core.cli import options, terminal
from zayan_core.files import write_whole
from zayan_core.tables.phrases import count


@click.command()
@click.argument("model_file", metavar="MODEL", type=options.FILE)
@click.argument("data", type=options.FILE)
@click.option("--out", type=options.NEW_FILE, required=True, help="A .csv, .tsv, .xlsx or .parquet file.")
@options.device_flag
@options.json_flag
@options.reading_flags
def predict(model_file: Path, data: Path, out: Path, **flags: Any) -> None:
    """Write DATA's rows as they came, then prediction, confidence and p_<class>."""
    from zayan_core.analysis.predictions import model_nodata, predict_table
    from zayan_core.classifier import load_model
    from zayan_core.tables.read import load_table
    from zayan_core.tables.write import write_table

    options.check_output(out, [model_file, data])
    model, reading = load_model(model_file, flags["device"]), options.read_options(flags)
    with terminal.progress_bar() as update:
        update("Reading the table", 0)
        table = load_table(data, replace(reading, nodata=(*reading.nodata, *model_nodata(model))))
        predictions = predict_table(model, table, watcher=lambda done: update("Predicting", 0.2 + 0.6 * done))
        update("Writing", 0.8)
        write_whole(out, write_table(table, predictions.columns, out.suffix))
    warnings, rows = [*table.doubts, *predictions.warnings], len(predictions.columns)
    terminal.warn(warnings)
    if flags["as_json"]:
        terminal.print_json({"rows": rows, "out": str(out), "warnings": warnings})
    else:
        click.echo(f"Wrote {count(rows, 'row')} to {out}")
