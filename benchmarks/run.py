"""Run ZAYAN and its peers on a panel: accuracy, log loss, fit time, rows a second and peak memory.

    python -m benchmarks.run benchmarks/untouched.toml --models zayan,catboost --seeds 3

Each model runs each task in a process of its own, one after another, so that peak memory is its own and
nothing competes for the cores. Imports are outside the timings; preprocessing is inside.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import log_loss

from benchmarks.panel import Task, load_task, task_names
from benchmarks.peers import PEERS, make_model

COLUMNS = ["accuracy", "log_loss", "fit_seconds", "rows_per_second", "peak_mb"]


def measure_fit(task: Task, fold: int, name: str, seed: int, device: str) -> dict[str, float]:
    train, test = task.splits[fold]
    model = make_model(name, task.X, seed, device)
    extra = {"groups": task.groups[train]} if name.startswith("zayan") and task.groups is not None else {}
    X_train, X_test = task.X.iloc[train], task.X.iloc[test]
    start = time.perf_counter()
    model.fit(X_train, task.y[train], **extra)
    fitted = time.perf_counter()
    scores = model.predict_proba(X_test)
    predicted = time.perf_counter()
    proba = np.zeros((len(test), task.y.max() + 1))
    proba[:, model.classes_] = scores
    proba /= proba.sum(axis=1, keepdims=True)
    return {
        "accuracy": 100 * np.mean(proba.argmax(axis=1) == task.y[test]),
        "log_loss": log_loss(task.y[test], proba, labels=range(proba.shape[1])),
        "fit_seconds": fitted - start,
        "rows_per_second": len(test) / (predicted - fitted),
    }


def measure_task(args: argparse.Namespace, task_name: str, name: str) -> list[dict[str, Any]]:
    task = load_task(args.panel, task_name)
    rows: list[dict[str, Any]] = [
        {"task": task_name, "model": name, "seed": seed, "fold": fold}
        | measure_fit(task, fold, name, seed, args.device)
        for seed in range(args.seeds)
        for fold in range(min(len(task.splits), args.folds))
    ]
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return [row | {"peak_mb": peak} for row in rows]


def against(means: pd.DataFrame, reference: str) -> pd.DataFrame:
    """Each model relative to `reference`, as geometric means over the tasks that both ran."""
    wide = means.assign(errors=100 - means["accuracy"]).unstack("model")
    columns = ["errors", "log_loss", "fit_seconds", "rows_per_second"]
    ratios = {name: np.exp(np.log(wide[name].div(wide[name][reference], axis=0)).mean()) for name in columns}
    return pd.DataFrame(ratios)


def report(results: pd.DataFrame) -> None:
    means = results.groupby(["task", "model"], sort=False)[COLUMNS].mean()
    print(
        means.round(
            {"accuracy": 2, "log_loss": 3, "fit_seconds": 2, "rows_per_second": 0, "peak_mb": 0}
        ).to_string()
    )
    for reference in {"catboost", "authors"} & set(results["model"]):
        print(f"\nDivided by {reference}, geometric mean over tasks:")
        print(against(means, reference).round(3).to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("panel", type=Path)
    parser.add_argument("--models", default=",".join(["zayan", *PEERS]), help="default: %(default)s")
    parser.add_argument("--tasks", help="comma-separated; default: all")
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--folds", type=int, default=5, help="run at most this many folds of a task")
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--out", type=Path, help="also write every fit to this CSV")
    args = parser.parse_args()

    rows: list[dict[str, Any]] = []
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for task in args.tasks.split(",") if args.tasks else task_names(args.panel):
            for name in args.models.split(","):
                rows += pool.submit(measure_task, args, task, name).result()
                if args.out:
                    pd.DataFrame(rows).to_csv(args.out, index=False)
    report(pd.DataFrame(rows))


if __name__ == "__main__":
    main()
