"""`zayan predict`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zayan_core.cli import options, terminal
from zayan_core.errors import ZayanError
from zayan_core.maps.extra import SUFFIXES, is_tiff

if TYPE_CHECKING:
    from zayan_core.classifier import ZayanClassifier

_FOR_SCENES, _FOR_POINTS = ("band", "bands_in_order", "code", "colour", "raw"), ("crs", "x", "y")
_NO_ROWS = (
    "The model file holds no training rows and is not from this workspace, so nothing is flagged as "
    "unlike them."
)


@click.command()
@click.argument("model", metavar="MODEL")
@click.argument("data", type=options.FILE)
@click.option(
    "--out",
    type=options.NEW_FILE,
    required=True,
    help="For a table: a .csv, .tsv, .xlsx, .parquet or .geojson file. For a scene: a .tif file.",
)
@click.option(
    "--applicability/--no-applicability",
    default=True,
    help="Flag what is unlike the training rows, if they are in the file or the workspace. Default: on.",
)
@click.option(
    "--crs", metavar="CODE", help="GeoJSON: the system of the table's coordinates, such as EPSG:32633."
)
@click.option("--x", metavar="COLUMN", help="GeoJSON: the easting or longitude. Default: detect.")
@click.option("--y", metavar="COLUMN", help="GeoJSON: the northing or latitude. Default: detect.")
@click.option(
    "--band",
    multiple=True,
    metavar="FEATURE=BAND",
    help="Scene: a feature's band, by number or name. Repeatable.",
)
@click.option("--bands-in-order", is_flag=True, help="Scene: the bands follow the training table's features.")
@click.option(
    "--code", multiple=True, metavar="CLASS=N", help="Scene: a class's value in the map. Repeatable."
)
@click.option(
    "--colour", multiple=True, metavar="CLASS=COLOUR", help="Scene: such as water=blue or water=#0072B2."
)
@click.option(
    "--raw", is_flag=True, help="Scene: take the numbers as stored, without their scale and offset."
)
@options.device_flag
@options.json_flag
@options.reading_flags
def predict(model: str, data: Path, out: Path, **flags: Any) -> None:
    """Classify a table or a GeoTIFF. MODEL is a model file, or the number of a run.

    A table's rows are written as they came, then prediction, confidence and p_<class>, and then dissimilarity
    and applicable. A scene gives a map of classes, and a second file with the confidence and applicability.
    """
    from zayan_core.analysis.predictions import model_notes
    from zayan_core.cli.predicting import of_scene, of_table

    options.check_output(out, [data, Path(model) if Path(model).is_file() else None])
    scene = _is_scene(data, out, flags)
    fitted = _open(model, flags)
    with terminal.progress_bar() as update:
        values, sentence = (of_scene if scene else of_table)(fitted, data, out, flags, update)
    notes = model_notes(fitted) + [_NO_ROWS] * (flags["applicability"] and not fitted.area_)
    terminal.warn(values["warnings"])
    for note in notes:
        click.echo(note, err=True)
    if flags["as_json"]:
        terminal.print_json(values | {"out": str(out), "notes": notes})
    else:
        click.echo(sentence)


def _is_scene(data: Path, out: Path, flags: options.Flags) -> bool:
    """A flag that would do nothing is refused, lest the user think that it was heeded."""
    scene, points = out.suffix.lower() in SUFFIXES, out.suffix.lower() == ".geojson"
    if not scene and data.is_file() and is_tiff(data):
        raise ZayanError(f"{data.name} is a scene, so --out must be a .tif file.")
    for names, used, kind in ((_FOR_SCENES, scene, ".tif"), (_FOR_POINTS, points, ".geojson")):
        if not used and (given := [name for name in names if flags[name]]):
            raise ZayanError(f"--{given[0].replace('_', '-')} applies only when --out is a {kind} file.")
    if points and not flags["crs"]:
        raise ZayanError(
            "GeoJSON needs --crs, the system of the table's coordinates; degrees are usually EPSG:4326."
        )
    return scene


def _open(model: str, flags: options.Flags) -> "ZayanClassifier":
    from zayan_core.classifier import load_model
    from zayan_core.jobs.run_model import open_model, run_of_file
    from zayan_core.workspace.runs import get_run

    path, run = Path(model), None
    if not path.exists() and model.isascii() and model.isdigit() and len(model) < 10:
        if not (run := get_run(int(model))).has_model:
            raise ZayanError(f"Run {run.id} has no model: it has not finished training.")
        path = run.model_path
    fitted = load_model(path, flags["device"])
    if not flags["applicability"]:
        fitted.area_ = None
    elif not fitted.area_ and (run := run or run_of_file(path)):
        return open_model(run, flags["device"])
    return fitted
