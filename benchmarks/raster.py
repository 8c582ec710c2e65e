"""Mapping a scene: pixels a second against a random forest on the same cores, and peak memory by size.

    python -m benchmarks.raster --scene L7_ETMs.tif
    python -m benchmarks.raster [--panel PANEL --task maipo] --sides 1000

With `--scene` (Debian's r-cran-stars ships it), both models learn 3,000 of its pixels, labelled by
`index_rule`. Otherwise they learn a table, by default the Landsat sample, whose rows are laid out as pixels.
Larger scenes repeat the pixels with a little noise. Each measurement has a process of its own, and imports
are outside the timings. ZAYAN reads the scene and writes both files. The forest is scikit-learn's default,
timed twice: doing the same, and predicting alone.
"""

import argparse
import math
import resource
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import joblib
import numpy as np
import pandas as pd
import rasterio
from rasterio.windows import Window

from zayan_core.files import APP_FOLDER

ETM_BANDS = ["blue", "green", "red", "nir", "swir1", "swir2"]
_TILE = 256


def index_rule(pixels: pd.DataFrame) -> np.ndarray:
    """Water by the modified water index, and the land by the vegetation index."""
    ndvi = (pixels["nir"] - pixels["red"]) / (pixels["nir"] + pixels["red"])
    mndwi = (pixels["green"] - pixels["swir1"]) / (pixels["green"] + pixels["swir1"])
    classes = ["water", "dense vegetation", "sparse vegetation"]
    return np.select([mndwi > 0.2, ndvi > 0.2, ndvi > -0.1], classes, "built or bare")


def samples(panel: Path | None, task: str) -> tuple[pd.DataFrame, np.ndarray]:
    from benchmarks.panel import load_task

    if panel:
        found = load_task(panel, task)
        return found.X.astype(float), found.y
    table = pd.read_csv(APP_FOLDER / "data/landsat/training.csv")
    return table.iloc[:, :-1].astype(float), table.iloc[:, -1].to_numpy()


def prepare(args: argparse.Namespace, folder: Path) -> None:
    from sklearn.ensemble import RandomForestClassifier

    from zayan_core import ZayanClassifier

    if args.scene:
        with rasterio.open(args.scene) as source:
            cube = source.read()
        X = pd.DataFrame(cube.reshape(len(cube), -1).T, columns=ETM_BANDS, dtype=float).sample(
            3000, random_state=0
        )
        y = index_rule(X)
    else:
        X, y = samples(args.panel, args.task)
        side = math.isqrt(len(X))
        cube = X[: side**2].to_numpy(np.float32).T.reshape(-1, side, side)
    ZayanClassifier(random_state=0, members=args.members).fit(X, y).fit_applicability(X, y).save(
        folder / "model", training_rows=True
    )
    joblib.dump(RandomForestClassifier(random_state=0, n_jobs=-1).fit(X.to_numpy(), y), folder / "forest")
    for side in (_TILE, *args.sides):
        enlarge(cube, list(X), side, folder / f"{side}.tif")


def enlarge(cube: np.ndarray, names: list[str], side: int, path: Path) -> None:
    rng, place = np.random.default_rng(0), {"crs": "EPSG:32633", "transform": rasterio.Affine.scale(30, -30)}
    with rasterio.open(
        path, "w", "GTiff", side, side, len(cube), dtype="float32", tiled=True, **place
    ) as scene:
        scene.descriptions, noise = names, 0.02 * cube.std(axis=(1, 2), keepdims=True)
        for _, window in scene.block_windows():
            rows, columns = (np.arange(*ends) for ends in window.toranges())
            part = cube[:, rows[:, None] % cube.shape[1], columns % cube.shape[2]]
            scene.write(part + noise * rng.standard_normal(part.shape, np.float32), window=window)


def zayan(folder: Path, applicability: bool) -> Callable[[Path], Any]:
    from zayan_core import load_model
    from zayan_core.maps.classify import classify_scene

    model = load_model(folder / "model", "cpu")
    return lambda scene: classify_scene(model, scene, folder / "map.tif", applicability=applicability)


def forest(folder: Path, write: bool) -> Callable[[Path], Any]:
    model = joblib.load(folder / "forest")

    def run(path: Path) -> tuple[float, float] | None:
        """Without `write`, gives the clocks of the predictions alone."""
        spent = np.zeros(2)
        with rasterio.open(path) as scene:
            profile = scene.profile | {"count": 1, "dtype": "uint8", "compress": "deflate", "zlevel": 1}
            with (
                rasterio.open(folder / "classes.tif", "w", **profile) as classes,
                rasterio.open(folder / "confidence.tif", "w", **profile | {"dtype": "float32"}) as confidence,
            ):
                for top, left in np.ndindex(-(-scene.height // _TILE), -(-scene.width // _TILE)):
                    window = Window(left * _TILE, top * _TILE, _TILE, _TILE).crop(*scene.shape)
                    cube = scene.read(window=window)
                    rows, start = np.ascontiguousarray(cube.reshape(len(cube), -1).T, np.float32), clocks()
                    proba = model.predict_proba(rows).reshape(1, *cube.shape[1:], -1)
                    spent += clocks() - start
                    if write:
                        classes.write(proba.argmax(axis=-1), window=window)
                        confidence.write(proba.max(axis=-1), window=window)
        return None if write else (spent[0], spent[1])

    return run


def clocks() -> np.ndarray:
    return np.array([time.perf_counter(), time.process_time()])


MODELS = {
    "ZAYAN": (zayan, False),
    "ZAYAN, with applicability": (zayan, True),
    "Forest": (forest, True),
    "Forest, predicting alone": (forest, False),
}


def measure(name: str, side: int, folder: Path) -> dict[str, Any]:
    make, option = MODELS[name]
    run = make(folder, option)
    run(folder / f"{_TILE}.tif")
    start = clocks()
    own = run(folder / f"{side}.tif")
    wall, cpu = own if isinstance(own, tuple) else clocks() - start
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return {
        "model": name,
        "side": side,
        "pixels/s": side**2 / wall,
        "pixels/CPU s": side**2 / cpu,
        "peak MB": peak,
    }


def apart(function: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--scene", type=Path, help="six bands of Landsat 7, from blue to the second infrared")
    parser.add_argument("--panel", type=Path)
    parser.add_argument("--task", default="maipo")
    parser.add_argument("--members", type=int, help="ZAYAN's; by default the preset's")
    parser.add_argument("--sides", type=int, nargs="+", default=[1000, 5000])
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        apart(prepare, args, Path(scratch))
        lines = [apart(measure, name, side, Path(scratch)) for name in args.models for side in args.sides]
    print(
        f"{joblib.cpu_count()} "
        f"cores\n{pd.DataFrame(lines).to_string(index=False, float_format='{:,.0f}'.format)}"
    )
