import json

import numpy as np
import pandas as pd
import pytest

from zayan_core import run_experiment
from zayan_core.cli import main
from zayan_core.workspace.experiments import list_experiments
from zayan_core.workspace.partition import partition

QUICK = ["--target", "cover", "--steps", "60", "--cl-epochs", "2", "--folds", "3", "--json"]


@pytest.fixture
def patches():
    """Thirty patches of 20 pixels, 5 km apart. Each has its own look, which says nothing of its class."""
    rng, patch = np.random.default_rng(0), np.arange(600) // 20
    bands = rng.normal(size=(30, 6))[patch] + rng.normal(0, 0.03, (600, 6))
    return pd.DataFrame(bands, columns=[f"b{band}" for band in range(6)]).assign(
        easting=400_000 + 5000 * (patch % 6) + np.arange(600) % 20,
        northing=6e6 + 5000 * (patch // 6),
        cover=rng.permutation(["a", "b", "c"] * 10)[patch],
    )


def cv(frame, tmp_path, capsys, *flags):
    frame.to_csv(tmp_path / "table.csv", index=False)
    code = main(["cv", str(tmp_path / "table.csv"), *QUICK, *flags])
    printed = capsys.readouterr()
    return json.loads(printed.out) if code == 0 else printed.err


def test_blocks_expose_a_model_that_only_knows_its_neighbours(patches, tmp_path, capsys):
    found = cv(patches, tmp_path, capsys, "--block-size", "2500")
    assert found["accuracy"] > 0.9 and found["block_accuracy"] < 0.55
    assert (found["blocks"], found["units"]) == (30, "metres")
    assert "The loss is real" in found["verdict"]
    assert "5 km from the nearest training row, against 1 m" in found["verdict"].replace("4.99", "5")

    (experiment,) = list_experiments().values()
    points = experiment.findings().tables["points"]
    assert (points["line"] - 2).tolist() == partition(experiment.dataset).train.positions.tolist()
    assert points["class"].tolist() == patches["cover"][points["line"] - 2].tolist()
    assert (points["blocks_prediction"] == points["class"]).mean() == pytest.approx(found["block_accuracy"])
    assert cv(patches, tmp_path, capsys)["accuracy"] == found["accuracy"]


def test_groups_stay_whole_and_a_real_signal_survives(patches, tmp_path, capsys):
    frame = patches.assign(
        field=np.arange(600) // 10, b0=pd.factorize(patches["cover"])[0] * 9 + patches["b0"]
    )
    frame.loc[:9, "easting"] = np.nan
    frame.loc[20:39, "cover"] = "rare"
    found = cv(frame, tmp_path, capsys, "--blocks")
    assert (
        "within noise" in found["verdict"]
        and "one fold only, so all their rows count as errors: 'rare'" in found["verdict"]
    )
    points = next(iter(list_experiments().values())).findings().tables["points"]
    assert (
        points.groupby((points["line"] - 2) // 10)[["random_fold", "blocks_fold"]].nunique().max().max() == 1
    )


def test_from_python_the_size_and_units_are_found(patches):
    findings = run_experiment("spatial", patches, "cover", settings={"steps": 5, "cl_epochs": 1}, folds=2)
    assert findings.tables["about"].iloc[0].tolist() == ["easting", "northing", "metres", 7000]


def test_bad_requests_leave_no_experiment(patches, tmp_path, capsys):
    assert "--x and --y" in cv(patches.drop(columns="easting"), tmp_path, capsys, "--blocks")
    assert "choose smaller blocks" in cv(patches, tmp_path, capsys, "--block-size", "1e6")
    assert not list_experiments()
