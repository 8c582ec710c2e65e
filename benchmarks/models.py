"""What each model of a comparison costs beside ZAYAN, on generated tables. Run it on an idle machine.

python -m benchmarks.models                         the default selection, on 500 to 100,000 rows
python -m benchmarks.models --rows 2000 --models gbm,catboost
"""

import argparse
import time

from benchmarks.speed import generate
from zayan_core.baselines.registry import default_models, get_model


def seconds(name: str, rows: int, features: int) -> tuple[float, float]:
    """Wall and CPU time to fit, and to classify a quarter as many rows again. A small fit warms up."""
    X, y = generate(rows + rows // 4, features)
    get_model(name).build(device="cpu").fit(X.iloc[:64, :4], y[:64])
    model, wall, cpu = get_model(name).build(device="cpu"), time.perf_counter(), time.process_time()
    model.fit(X[:rows], y[:rows]).predict_proba(X[rows:])
    return time.perf_counter() - wall, time.process_time() - cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--rows", type=int, nargs="+", default=[500, 10_000, 100_000])
    parser.add_argument("--features", type=int, default=40)
    parser.add_argument("--models", type=lambda names: names.split(","))
    options = parser.parse_args()
    for rows in options.rows:
        for name in options.models or default_models(rows):
            wall, cpu = seconds(name, rows, options.features)
            print(f"{rows:>9,} rows  {name:<16}{wall:7.2f} s  ({cpu:.2f} s of CPU)", flush=True)


if __name__ == "__main__":
    main()
