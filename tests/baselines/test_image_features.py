"""The commands of docs/images.md, on generated tiles. They download ResNet-50."""

import json
import shlex
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from zayan_core.cli import main

ROOT = Path(__file__).parents[2]
pytestmark = pytest.mark.skipif(not find_spec("transformers"), reason="the extra images is not installed")


def draw_tiles(folder):
    """Furrows, plots and noise of random colour, so that only texture tells the class."""
    rng, (y, x) = np.random.default_rng(0), np.mgrid[:64, :64]
    for number in range(20):
        period = rng.uniform(1, 3)
        textures = {
            "furrows": np.sin(x / period) > 0,
            "plots": np.sin(x / period) * np.sin(y / period) > 0,
            "scrub": rng.random((64, 64)) > 0.5,
        }
        for name, texture in textures.items():
            pixels = texture[..., None] * 90 + rng.uniform(20, 120, 3) + rng.uniform(0, 30, (64, 64, 3))
            (folder / name).mkdir(parents=True, exist_ok=True)
            Image.fromarray(pixels.astype(np.uint8)).save(folder / name / f"{number}.png")


def test_tiles_become_a_table_that_trains(manual, tmp_path, monkeypatch, capsys):
    draw_tiles(tmp_path / "tiles")
    monkeypatch.chdir(tmp_path)
    commands = manual("images", "sh")
    _, (_, script, *arguments), (_, *train) = map(shlex.split, commands.splitlines())
    subprocess.run([sys.executable, ROOT / script, *arguments], check=True)
    table = pd.read_csv("tiles.csv")
    assert table.shape == (60, 2050) and table["image_id"].str.split("/").str[0].equals(table["class"])
    assert main([*train, "--json"]) == 0
    assert json.loads(capsys.readouterr().out)["accuracy"] > 0.9


def test_a_sixteen_bit_image_is_refused(tmp_path):
    from examples.image_features import read

    Image.fromarray(np.full((8, 8), 4000, np.uint16)).save(tmp_path / "band.tif")
    with pytest.raises(SystemExit, match="more than 8 bits"):
        read(tmp_path / "band.tif")
