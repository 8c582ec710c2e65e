import json

import numpy as np
import pandas as pd
import pytest

from zayan_core import ZayanClassifier
from zayan_core.cli import main


@pytest.fixture(scope="session")
def pixels():
    """1,200 pixels of four bands, whose class is 10, 20 or 50 by an index rule."""
    rng = np.random.default_rng(0)
    light = rng.normal(0, 150, (1200, 1))
    bands = (light + rng.normal([900, 1100, 1000, 1500], [60, 60, 150, 300], (1200, 4))).round()
    frame = pd.DataFrame(bands, columns=["blue", "green", "red", "nir"])
    ndvi = (frame["nir"] - frame["red"]) / (frame["nir"] + frame["red"])
    return frame.assign(cover=np.select([ndvi > 0.25, ndvi > 0.14], [50, 20], 10))


@pytest.fixture(scope="session")
def X(pixels):
    return pixels.drop(columns="cover")


@pytest.fixture(scope="session")
def model(pixels, X):
    fitted = ZayanClassifier(random_state=0, steps=80, cl_epochs=3).fit(X[:800], pixels["cover"][:800])
    return fitted.fit_applicability(X[:800], pixels["cover"][:800])


@pytest.fixture
def scene_of(tmp_path):
    """Lay a table's rows out as a GeoTIFF, 40 pixels wide. `change` gets the open file."""
    rasterio = pytest.importorskip("rasterio")

    def write(frame, name="scene.tif", named=True, change=None, width=40, **options):
        usual = {"driver": "GTiff", "dtype": "float32", "crs": "EPSG:32633", "count": frame.shape[1]}
        grid = {"transform": rasterio.Affine(30, 0, 500_000, 0, -30, 5_000_000), "width": width}
        profile = usual | grid | {"height": len(frame) // width} | options
        with rasterio.open(tmp_path / name, "w", **profile) as raster:
            if change:
                change(raster)
            raster.write(frame.to_numpy().T.reshape(frame.shape[1], -1, width).astype(profile["dtype"]))
            if named:
                raster.descriptions = tuple(frame.columns)
        return tmp_path / name

    return write


@pytest.fixture
def zayan(capsys, tmp_path, monkeypatch):
    """Run a command line in the test's folder. Returns its JSON, or else its text."""
    monkeypatch.chdir(tmp_path)

    def run(line, code=0):
        result = main(line.split())
        out, err = capsys.readouterr()
        assert result == code, err
        return json.loads(out) if "--json" in line else out + err

    return run
