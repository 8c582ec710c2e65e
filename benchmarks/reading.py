"""Time `load_table` against a plain `pandas.read_csv`, and the summaries of the Data page.

    python -m benchmarks.reading                             # 325,834 rows of 174 features
    python -m benchmarks.reading --rows 5631 --columns 2048

Each reading runs in a fresh process, so that its peak memory is its own.
"""

import argparse
import resource
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from zayan_core.tables import profile
from zayan_core.tables.read import load_table
from zayan_core.tables.roles import guess_schema
from zayan_core.tables.write import write_table

TARGET_RATIO = 1.5


def generate(path: Path, rows: int, columns: int) -> None:
    """Seven classes and features of five decimals, as in a table of radar and optical bands."""
    random = np.random.default_rng(0)
    features = {f"f{index + 1}": random.normal(0, 5, rows).round(5) for index in range(columns)}
    csv.write_csv(pa.table({"label": random.integers(1, 8, rows), **features}), path)


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def read(reader: Callable[[Path], Any], path: Path) -> tuple[float, float]:
    """Seconds, and peak memory in GB."""
    taken = seconds(lambda: reader(path))
    unit = 1 if sys.platform == "darwin" else 1024
    return taken, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9


def describe(path: Path) -> dict[str, float]:
    table = load_table(path)
    times = {"guess_schema": seconds(lambda: guess_schema(table, "label"))}
    schema = guess_schema(table, "label")
    predictions = pd.DataFrame({"prediction": "1", "confidence": 0.5}, index=table.frame.index)
    steps: dict[str, Callable[[], Any]] = {
        "features": lambda: schema.features(table),
        "columns_summary": lambda: profile.columns_summary(table, schema),
        "class_counts": lambda: profile.class_counts(table, schema),
        "duplicate_summary": lambda: profile.duplicate_summary(table, schema),
        "giveaways": lambda: profile.giveaways(table, schema),
        "class_profiles (30)": lambda: profile.class_profiles(table, schema, schema.feature_names[:30]),
        "write_table": lambda: write_table(table, predictions, ".csv"),
    }
    return times | {name: seconds(step) for name, step in steps.items()}


def alone(work: Callable[..., Any], *arguments: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def compare(path: Path, repeats: int) -> None:
    readers = {"pandas.read_csv": pd.read_csv, "load_table": load_table}
    rounds = [{name: alone(read, reader, path) for name, reader in readers.items()} for _ in range(repeats)]
    medians = {name: statistics.median(each[name][0] for each in rounds) for name in readers}
    for name, median in medians.items():
        print(f"{name:22}{median:7.2f} s   peak {max(each[name][1] for each in rounds):.2f} GB")
    print(f"{'ratio':22}{medians['load_table'] / medians['pandas.read_csv']:7.2f}     target {TARGET_RATIO}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, default=325_834)
    parser.add_argument("--columns", type=int, default=174)
    parser.add_argument("--repeats", type=int, default=3)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "table.csv")
        alone(generate, path, options.rows, options.columns)
        print(f"{options.rows:,} × {options.columns:,}, {path.stat().st_size / 1e6:.0f} MB")
        compare(path, options.repeats)
        for name, taken in alone(describe, path).items():
            print(f"{name:22}{taken:7.2f} s")


if __name__ == "__main__":
    main()
