"""Make the tiny workspace and model file that pin a format: `python -m tests.formats.make`.

Run it once, when a format's version goes up, and commit what it adds. Never make an earlier one again.
"""

import io
import json
import os
import shutil
import tempfile
from contextlib import chdir, redirect_stdout
from pathlib import Path

import numpy as np
import pandas as pd

from zayan_core import modelfile
from zayan_core.cli import main
from zayan_core.cli import zayan as commands
from zayan_core.workspace import store

HERE = Path(__file__).parent
TABLE = "plots.csv --target cover --x east --y north"
TINY = "--steps 120 --cl-epochs 2 --members 2 --emb-dim 4 --attention-dim 4 --ff-dim 4 --head-dim 8 --bins 2"
EXPERIMENTS = {
    "cv": f"{TINY} --folds 2",
    "ablate": f"{TINY} --folds 2 --only masking",
    "tune": f"{TINY} --folds 2 --trials 2",
    "compare": "--models logistic,knn",
}


def plots():
    """Generated rows with a category, missing cells, coordinates and some without a label."""
    rng, code = np.random.default_rng(0), np.arange(90) % 3
    frame = pd.DataFrame(
        {
            "east": 500_000 + rng.integers(9000, size=90),
            "north": 4_100_000 + rng.integers(9000, size=90),
            "nir": (0.2 * code + rng.normal(0, 0.05, 90)).round(3),
            "slope": np.where(np.arange(90) % 11, rng.gamma(2, 4, 90).round(1), np.nan),
            "soil": np.where(code == 1, "clay", rng.choice(["sand", "clay"], 90)),
            "cover": np.array(["forêt", "crop", "water"])[code],
        }
    )
    return frame.assign(cover=frame["cover"].where(frame.index < 84))


def zayan(line):
    with redirect_stdout(out := io.StringIO()):
        assert main([*line.split(), "--json"]) == 0
    return json.loads(out.getvalue())


def fill_workspace():
    plots().to_csv("plots.csv", index=False)
    expected = {"train": zayan(f"train {TABLE} {TINY} --out model")}
    del expected["train"]["model"]
    zayan("sheet --out sheet.csv --rows 9")
    sheet = pd.read_csv("sheet.csv")
    sheet.assign(human_label=np.where(sheet["nir"] > 0.2, "water", "crop")).to_csv("rule.csv", index=False)
    expected["score"] = zayan("score rule.csv")
    for name in sorted(EXPERIMENTS.keys() & commands.commands.keys()):
        expected[name] = zayan(f"{name} {TABLE} {EXPERIMENTS[name]}")
    if "report" in commands.commands:  # which stores a diagnostic
        assert main(["report", "--out", "report.html"]) == 0
    zayan("predict model plots.csv --out predictions.csv")
    return expected


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
        os.environ.update(ZAYAN_HOME=f"{scratch}/home", ZAYAN_WORKERS="0")
        expected = fill_workspace()
        if not (place := HERE / f"model-{modelfile.FORMAT_VERSION}").exists():
            place.mkdir()
            for name in ("model", "plots.csv", "predictions.csv"):
                shutil.copy(name, place)
        if not (place := HERE / f"workspace-{store.FORMAT_VERSION}").exists():
            place.mkdir()
            shutil.rmtree("home/locks")
            shutil.make_archive(str(place / "workspace"), "zip", "home")
            shutil.copy("predictions.csv", place)
            (place / "expected.json").write_text(json.dumps(expected, indent=1))
