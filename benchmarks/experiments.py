"""The experiment runner's speed. Run it on an otherwise idle machine.

python -m benchmarks.experiments TRAINING.csv TESTING.csv TARGET

It times the default ablation against two fits of the authors' package, and then the ablation of the paper's
own parts on all cores against the same fits one after another on one core. Each run has an empty workspace.
"""

import os
import sys
import tempfile
import time

import numpy as np

from benchmarks.peers import make_model
from benchmarks.speed import command
from zayan_core import read_table
from zayan_core.config import Settings
from zayan_core.experiments.switches import switches


def ablation_seconds(*arguments: str, **environment: str) -> tuple[int, float]:
    before = os.environ.copy()
    os.environ.update(environment)
    with tempfile.TemporaryDirectory() as home:
        result, seconds, _ = command("ablate", *arguments, home=home)
    os.environ.clear()
    os.environ.update(before)
    return len(result["variants"]), seconds


def authors_seconds(training: str, target: str) -> float:
    X = read_table(training)
    y = np.unique(X.pop(target), return_inverse=True)[1]
    model, start = make_model("authors", X, 0, "cpu"), time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - start


def main(training: str, testing: str, target: str) -> None:
    table = training, "--test", testing, "--target", target
    variants, ours = ablation_seconds(*table)
    theirs = authors_seconds(training, target)
    print(f"{variants} variants: {ours:.0f} s, or {ours / theirs:.2f} fits of the authors' ({theirs:.0f} s)")
    parts = "--only", ",".join(switches("paper", Settings()))
    variants, together = ablation_seconds(*table, *parts)
    _, in_turn = ablation_seconds(*table, *parts, ZAYAN_WORKERS="0", OMP_NUM_THREADS="1")
    print(
        f"{variants} variants: {together:.0f} s, on one core {in_turn:.0f} s, {in_turn / together:.2f} times"
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
