"""Speed beyond the panel, on generated tables. Run it on an otherwise idle machine.

python -m benchmarks.speed sharing   two fits at once, against one alone
python -m benchmarks.speed paper     the `paper` preset against the authors' package, at equal sizes
python -m benchmarks.speed shapes    very wide and very long tables through `zayan train` and `predict`
python -m benchmarks.speed gpu       a GPU against two CPU cores, and against the authors' package
"""

import argparse
import importlib.util
import json
import os
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import Manager, get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from benchmarks.peers import make_model

LONG, WIDE = (325_834, 174), (5_631, 2_048)  # the shapes that the paper could not fit


def generate(rows: int, columns: int, classes: int = 7) -> tuple[pd.DataFrame, np.ndarray]:
    """Correlated bands: noisy mixtures of 16 hidden variables, whose means depend on the class."""
    rng = np.random.default_rng(0)
    y = rng.integers(classes, size=rows)
    hidden = rng.normal(size=(rows, 16)) + 0.7 * rng.normal(size=(classes, 16))[y]
    values = hidden @ rng.normal(size=(16, columns)) + rng.normal(size=(rows, columns))
    return pd.DataFrame(values.round(4)).add_prefix("b"), y


def fit_seconds(name: str, shape: tuple[int, int], device: str = "cpu", together: Any = None) -> float:
    """After a small fit to warm up. `together` is a barrier at which rival processes start."""
    X, y = generate(*shape)
    make_model(name, X, 0, device).fit(X.iloc[:64, :4], y[:64])
    model = make_model(name, X, 0, device)
    if together:
        together.wait()
    start = time.perf_counter()
    model.fit(X, y)
    return time.perf_counter() - start


def sharing() -> None:
    cases = [("zayan", (200, 27)), ("zayan", (15_000, 54)), ("zayan:preset=paper:epochs=5", (200, 147))]
    with Manager() as manager, ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for name, shape in cases:
            alone, barrier = pool.submit(fit_seconds, name, shape).result(), manager.Barrier(2)
            pair = [pool.submit(fit_seconds, name, shape, "cpu", barrier) for _ in range(2)]
            both = max(fit.result() for fit in pair)
            print(f"{name} {shape}: alone {alone:.2f} s, two at once {both:.2f} s, {both / alone:.2f} times")


def paper(device: str = "cpu") -> None:
    variants = ["", ":mixed_precision=false"] if device == "cpu" else ["", ":cuda_graph=true"]
    for shape, epochs in (((168, 147), 5), ((198, 27), 30), ((4339, 5), 5)):
        theirs = fit_seconds(f"authors:epochs={epochs}", shape, device)
        for variant in variants:
            ours = fit_seconds(f"zayan:preset=paper:epochs={epochs}{variant}", shape, device)
            print(
                f"paper{variant} {shape}, {epochs} epochs: {ours:.2f} s, authors {theirs:.2f} s, "
                f"{theirs / ours:.2f} times faster"
            )


def gpu() -> None:
    import torch

    if not torch.cuda.is_available():
        raise SystemExit("There is no CUDA GPU to measure.")
    print(torch.cuda.get_device_name())
    torch.set_num_threads(2)
    cpu = fit_seconds("zayan", LONG)
    for name in ("zayan", "zayan:cuda_graph=true"):
        seconds = fit_seconds(name, LONG, "cuda")
        print(f"{name} {LONG}: {seconds:.2f} s, two CPU cores {cpu:.2f} s, {cpu / seconds:.1f} times faster")
    if importlib.util.find_spec("zayan"):
        paper("cuda")
    else:
        print("Install zayan==0.1.0 to compare with the authors' package.")


def command(*arguments: Any, home: str) -> tuple[dict[str, Any], float, float]:
    """A `zayan` command's JSON, its seconds and its peak gigabytes."""
    start, line = (
        time.perf_counter(),
        [sys.executable, "-m", "zayan_core.cli", *map(str, arguments), "--json"],
    )
    process = subprocess.Popen(
        line, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, env=os.environ | {"ZAYAN_HOME": home}
    )
    assert process.stdout
    result = json.load(process.stdout)
    return result, time.perf_counter() - start, os.wait4(process.pid, 0)[2].ru_maxrss * 1024 / 1e9


def write_generated(path: Path, shape: tuple[int, int]) -> None:
    X, y = generate(*shape)
    X.assign(label=y).to_csv(path, index=False)


def shapes() -> None:
    for shape in [(WIDE[0], 512), (WIDE[0], 1024), WIDE, (LONG[0], 87), LONG]:
        with tempfile.TemporaryDirectory() as home:
            data, model = Path(home, "table.csv"), Path(home, "model")
            # A child inherits its parent's peak memory, so the table is made in another process.
            with ProcessPoolExecutor(1, get_context("spawn")) as pool:
                pool.submit(write_generated, data, shape).result()
            run, seconds, peak = command("train", data, "--target", "label", "--out", model, home=home)
            _, predicting, its_peak = command(
                "predict", model, data, "--out", Path(home, "out.csv"), home=home
            )
        print(
            f"{shape}: train {seconds:.1f} s (fit {run['fit_seconds']:.1f} s), {peak:.2f} GB, accuracy "
            f"{run['accuracy']:.1%} "
            f"(forest {run['forest_accuracy']:.1%}); predict {predicting:.1f} s, {its_peak:.2f} GB"
        )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    measurements = {each.__name__: each for each in (sharing, paper, shapes, gpu)}
    parser.add_argument("measurement", choices=measurements)
    measurements[parser.parse_args().measurement]()
