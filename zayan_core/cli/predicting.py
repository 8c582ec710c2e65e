"""The work of `zayan predict`, on a table or on a scene. Importing it loads pandas."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from zayan_core.analysis.predictions import model_nodata, model_schema, predict_table, trust_warnings
from zayan_core.cli import options
from zayan_core.errors import ZayanError
from zayan_core.files import write_whole
from zayan_core.maps.bands import UnmatchedBands, in_order
from zayan_core.maps.classify import classify_scene
from zayan_core.maps.extra import require_rasterio
from zayan_core.maps.geojson import coordinate_columns, locate, write_points
from zayan_core.maps.summary import map_files
from zayan_core.progress import Watcher
from zayan_core.tables.phrases import count
from zayan_core.tables.read import load_table
from zayan_core.tables.table import Table
from zayan_core.tables.write import write_table

if TYPE_CHECKING:
    from zayan_core.classifier import ZayanClassifier

Outcome = tuple[dict[str, Any], str]  # the JSON, and the same in words


def of_table(
    model: "ZayanClassifier", data: Path, out: Path, flags: options.Flags, update: Watcher
) -> Outcome:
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


def _places(model: "ZayanClassifier", table: Table, flags: options.Flags) -> np.ndarray:
    usual = coordinate_columns(table, model_schema(model))
    if not ((x := flags["x"] or usual[0]) and (y := flags["y"] or usual[1])):
        raise ZayanError(f"{table.name} has no evident coordinates; name them with --x and --y.")
    return locate(table, x, y, flags["crs"])


def of_scene(
    model: "ZayanClassifier", data: Path, out: Path, flags: options.Flags, update: Watcher
) -> Outcome:
    choices = {
        "codes": _codes(flags),
        "bands": _bands(model, data, flags),
        "colours": options.pairs("--colour", "CLASS=COLOUR", flags["colour"]),
        "nodata": flags["nodata"],
        "raw": flags["raw"],
    }
    try:
        found = classify_scene(model, data, out, **choices, watcher=update)
    except UnmatchedBands as error:
        raise ZayanError(f"{error} Use --band FEATURE=NUMBER, or --bands-in-order.") from error
    values = {name: getattr(found, name) for name in ("pixels", "blank", "nodata", "bands", "warnings")}
    values |= {"quality": str(map_files(out)[2]), "classes": found.classes.to_dict("records")}
    written = f"Wrote {count(found.pixels, 'pixel')} to {out} and {values['quality']}"
    legend = [
        f"{line['code']:>6}  {line['name']}: {count(line['pixels'], 'pixel')}" for line in values["classes"]
    ]
    text = "\n".join([written + _flagged(found.outside, found.pixels), *legend])
    return values | _trust(found.outside, found.shifts), text


def _codes(flags: options.Flags) -> dict[str, int]:
    texts = options.pairs("--code", "CLASS=N", flags["code"])
    try:
        return {name: int(code) for name, code in texts.items()}
    except ValueError as error:
        raise ZayanError("--code takes CLASS=N, where N is a whole number.") from error


def _bands(model: "ZayanClassifier", data: Path, flags: options.Flags) -> dict[str, Any]:
    chosen = options.pairs("--band", "FEATURE=BAND", flags["band"])
    if not flags["bands_in_order"]:
        return chosen
    require_rasterio("Classifying a scene")
    from zayan_core.maps.scene import open_scene

    with open_scene(data) as opened:
        return in_order(model.preprocessor_.names, opened.bands) | chosen


def _trust(outside: int | None, shifts: pd.DataFrame | None) -> dict[str, Any]:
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
