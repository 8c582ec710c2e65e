"""The examples of docs/maps.md run."""

from functools import partial
from pathlib import Path

import pytest


@pytest.fixture
def example(manual, zayan, pixels, X, scene_of):
    scene_of(X, named=False)
    samples = pixels[:200].replace({"cover": {10: "water", 20: "grass", 50: "forest"}})
    samples.assign(x=290_000 + 31.5 * samples.index, y=9_115_000 + samples.index % 17 * 28.5).to_csv(
        "samples.csv", index=False
    )
    return partial(manual, "maps")


def test_the_commands(example, zayan):
    for line in example("sh").splitlines():
        zayan(line.removeprefix("zayan "))
    assert (
        b"no test score" in Path("map.tif").read_bytes() and b"[-34.9" in Path("points.geojson").read_bytes()
    )


def test_the_python(example):
    exec(example("python"), names := {})
    assert names["found"].pixels == 1200 and not names["flags"]["applicable"].any()
