"""Take the guide's pictures again, from the Landsat sample: `python docs/take_pictures.py`.

It needs the packages of requirements-dev.txt, and Chromium on the PATH or in $CHROMIUM.
"""

import io
import os
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pandas as pd
import rasterio
from PIL import Image
from playwright.sync_api import Page, expect, sync_playwright
from scipy.ndimage import gaussian_filter

ROOT = Path(__file__).parents[1]
_PATIENCE = 300_000  # milliseconds
_SIDE = 160  # of the scene, in pixels
_BUSY = "[data-test-script-state=running], [data-testid=stSkeleton], [data-stale=true]"


def write_scene(path: Path) -> None:
    """The sample's test rows, laid out as random patches of one class each."""
    rows, rng = pd.read_csv(ROOT / "data/landsat/testing.csv"), np.random.default_rng(0)
    features = rows.drop(columns="classes")
    members = list(rows.groupby("classes").indices.values())
    patches = gaussian_filter(rng.normal(size=(len(members), _SIDE, _SIDE)), (0, 9, 9)).argmax(axis=0)
    pixels = features.to_numpy(np.uint8)[[rng.choice(members[each]) for each in patches.ravel()]]
    grid = {"crs": "EPSG:32755", "transform": rasterio.Affine(80, 0, 500_000, 0, -80, 6_500_000)}
    with rasterio.open(path, "w", "GTiff", _SIDE, _SIDE, features.shape[1], dtype="uint8", **grid) as scene:
        scene.write(pixels.T.reshape(-1, _SIDE, _SIDE))
        scene.descriptions = tuple(features.columns)


@contextmanager
def running_app(home: Path) -> Iterator[str]:
    """The app's address."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    command = [sys.executable, "-m", "streamlit", "run", "app.py", f"--server.port={port}"]
    env = os.environ | {"ZAYAN_HOME": str(home), "STREAMLIT_SERVER_HEADLESS": "true"}
    with subprocess.Popen(command, cwd=ROOT, env=env, stdout=subprocess.PIPE, text=True) as app:
        try:
            yield next(line.split()[-1] for line in app.stdout or () if "URL:" in line)
        finally:
            app.terminate()


def take(page: Page, name: str, once_shown: str, height: int = 768) -> None:
    page.set_viewport_size({"width": 1366, "height": height})
    page.get_by_text(once_shown).first.wait_for()
    expect(page.locator(_BUSY)).to_have_count(0, timeout=_PATIENCE)
    page.mouse.move(700, 0)
    page.wait_for_timeout(2000)  # for the charts to draw
    picture = Image.open(io.BytesIO(page.screenshot())).convert("RGB")
    reduced = picture.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2)
    reduced.save(ROOT / "docs/images" / f"{name}.png", optimize=True)


def press(page: Page, label: str) -> None:
    page.get_by_role("button", name=label).click()


def visit(page: Page, title: str) -> None:
    page.get_by_test_id("stSidebarNav").get_by_text(title, exact=True).click()
    page.get_by_role("heading", name=title, level=1).wait_for()


def train_and_map(page: Page, scene: Path) -> None:
    press(page, "Use the Landsat sample")
    take(page, "data", "Training rows")
    press(page, "Train a model")
    press(page, "Start training")
    take(page, "train", "See the results", 1000)
    visit(page, "Results")
    take(page, "results", "Macro AUC", 750)
    visit(page, "Predict")
    page.get_by_test_id("stFileUploader").filter(has_text="GeoTIFF").locator("input").set_input_files(scene)
    press(page, "Classify the scene")
    take(page, "map", "Pixels classified")


def explore(page: Page) -> None:
    visit(page, "Embeddings")
    take(page, "embeddings", "Each point is a test row", 880)
    visit(page, "Compare")
    press(page, "Start the comparison")
    page.get_by_role("button", name="Delete").wait_for()
    take(page, "compare", "Highest accuracy", 1020)


def label(page: Page) -> None:
    visit(page, "Labelling")
    press(page, "Start the study")
    page.goto(page.get_by_role("link", name="Open").get_attribute("href") or "")
    page.get_by_label("Your name").fill("Annotator 1")
    page.get_by_text("No", exact=True).click()
    press(page, "Start")
    take(page, "cards", "The upright line")


def main() -> None:
    chromium = os.environ.get("CHROMIUM") or shutil.which("chromium")
    with tempfile.TemporaryDirectory() as folder, running_app(Path(folder)) as url, sync_playwright() as tool:
        write_scene(scene := Path(folder) / "scene.tif")
        browser = tool.chromium.launch(executable_path=chromium)
        page = browser.new_page()
        page.set_default_timeout(_PATIENCE)
        page.goto(url)
        train_and_map(page, scene)
        explore(page)
        label(page)


if __name__ == "__main__":
    main()
