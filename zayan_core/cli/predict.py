"""`zayan predict`."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from zayan_core.cli import options, terminal
from zayan_core.errors import ZayanError
from zayan_core.files import write_whole
from zayan_core.maps.extra import SUFFIXES, is_tiff
from zayan_core.progress import Watcher
from zayan_core.tables.phrases import count

if TYPE_CHECKING:
    import numpy as np
    import pandas as pd

    from zayan_core.classifier import ZayanClassifier
    from zayan_core.tables.table import Table

_FOR_SCENES, _FOR_POINTS = ("band", "bands_in_order", "code", "colour", "raw"), ("crs", "x", "y")
_NO_ROWS = (
    "The model file holds no training rows and is not from this workspace, so nothing is flagged as "
    "unlike them."
)
Outcome = tuple[dict[str, Any], str]  # the JSON, and the same in words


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

    options.check_output(out, [data, Path(model) if Path(model).is_file() else None])
    scene = _is_scene(data, out, flags)
    fitted = _open(model, flags)
    with terminal.progress_bar() as update:
        values, sentence = (_scene if scene else _table)(fitted, data, out, flags, update)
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


def _table(model: "ZayanClassifier", data: Path, out: Path, flags: options.Flags, update: Watcher) -> Outcome:
    from zayan_core.analysis.predictions import model_nodata, predict_table, trust_warnings
    from zayan_core.maps.geojson import write_points
    from zayan_core.tables.read import load_table
    from zayan_core.tables.write import write_table

    update("Reading the table", 0, None)
    reading = options.read_options(flags)
    table = load_table(data, replace(reading, nodata=(*reading.nodata, *model_nodata(model))))
    places = _places(model, table, flags) if flags["crs"] else None
    found = predict_table(model, table, watcher=lambda done: update("Predicting", 0.2 + 0.6 * done, None))
    update("Writing", 0.8, None)
    added, rows = found.columns, len(found.columns)
    write_whole(
        out, write_table(table, added, out.suffix) if places is None else write_points(table, added, places)
    )
    warnings = [*table.doubts, *found.warnings, *trust_warnings(found.outside, rows, found.shifts)]
    values = {"rows": rows, **_trust(found.outside, found.shifts), "warnings": warnings}
    return values, f"Wrote {count(rows, 'row')} to {out}{_flagged(found.outside, rows)}"


def _places(model: "ZayanClassifier", table: "Table", flags: options.Flags) -> "np.ndarray":
    from zayan_core.analysis.predictions import model_schema
    from zayan_core.maps.geojson import coordinate_columns, locate

    usual = coordinate_columns(table, model_schema(model))
    if not ((x := flags["x"] or usual[0]) and (y := flags["y"] or usual[1])):
        raise ZayanError(f"{table.name} has no evident coordinates; name them with --x and --y.")
    return locate(table, x, y, flags["crs"])


def _scene(model: "ZayanClassifier", data: Path, out: Path, flags: options.Flags, update: Watcher) -> Outcome:
    from zayan_core.maps.bands import UnmatchedBands
    from zayan_core.maps.classify import classify_scene
    from zayan_core.maps.summary import map_files

    try:
        codes = {name: int(code) for name, code in _pairs("--code", flags["code"]).items()}
    except ValueError as error:
        raise ZayanError("--code takes CLASS=N, where N is a whole number.") from error
    choices = {
        "bands": _bands(model, data, flags),
        "codes": codes,
        "colours": _pairs("--colour", flags["colour"]),
        "nodata": flags["nodata"],
        "raw": flags["raw"],
    }
    try:
        found = classify_scene(model, data, out, **choices, watcher=update)
    except UnmatchedBands as error:
        raise ZayanError(f"{error} Use --band FEATURE=NUMBER, or --bands-in-order.") from error
    values = {name: getattr(found, name) for name in ("pixels", "blank", "nodata", "bands", "warnings")}
    values |= {"quality": str(map_files(out)[2]), "classes": found.classes.to_dict("records")}
    legend = "".join(
        f"\n{line['code']:>6}  {line['name']}: {count(line['pixels'], 'pixel')}" for line in values["classes"]
    )
    sentence = f"Wrote {count(found.pixels, 'pixel')} to {out} and {values['quality']}"
    return values | _trust(found.outside, found.shifts), sentence + _flagged(
        found.outside, found.pixels
    ) + legend


def _bands(model: "ZayanClassifier", data: Path, flags: options.Flags) -> dict[str, Any]:
    from zayan_core.maps.bands import in_order
    from zayan_core.maps.extra import require_rasterio

    if not flags["bands_in_order"]:
        return _pairs("--band", flags["band"])
    require_rasterio("Classifying a scene")
    from zayan_core.maps.scene import open_scene

    with open_scene(data) as scene:
        return in_order(model.preprocessor_.names, scene.bands) | _pairs("--band", flags["band"])


def _pairs(flag: str, texts: tuple[str, ...]) -> dict[str, str]:
    if malformed := [text for text in texts if "=" not in text]:
        raise ZayanError(f"{flag} takes NAME=VALUE, not '{malformed[0]}'.")
    return {name: value for name, _, value in (text.rpartition("=") for text in texts)}


def _trust(outside: int | None, shifts: "pd.DataFrame | None") -> dict[str, Any]:
    return {
        "outside": outside,
        "shifted": None if shifts is None else shifts.loc[shifts["shifted"], "feature"].tolist(),
    }


def _flagged(outside: int | None, total: int) -> str:
    return (
        ""
        if outside is None
        else f"; {outside:,} ({outside / total:.1%}) flagged as unlike the training rows"
    )
