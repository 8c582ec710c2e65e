"""The examples of docs/accuracy.md run."""

import shlex
from functools import partial
from pathlib import Path

import numpy as np
import pytest

from zayan_core.cli import main


@pytest.fixture
def example(manual, survey, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lon, lat = np.random.default_rng(0).random((2, len(survey))) + 45
    survey.drop(columns="sample_id").assign(lon=lon, lat=lat).to_csv("samples.csv", index=False)
    return partial(manual, "accuracy")


def test_the_commands(example):
    assert [main(shlex.split(line)[1:]) for line in example("sh").splitlines()] == [0, 0, 0]
    assert "Spatial check: Blocks of" in Path("report.html").read_text("utf-8")


def test_the_python_example(example):
    exec(example("python"), names := {})
    assert names["held"].hits.mean() > 0.9
