"""What pretraining and unlabelled rows are worth when labels are few.

    python -m benchmarks.scarcity PANEL --labels 5,10,20,50 --draws 8

Each draw labels that many training rows of each class of a task's first split, and leaves its other
training rows unlabelled. All variants share the draws and seeds, so their differences are paired.
"""

import argparse
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.metrics import get_scorer

from benchmarks.panel import Task, load_task, task_names
from zayan_core import ZayanClassifier
from zayan_core.errors import UnseenCategoryWarning

VARIANTS: dict[str, dict[str, Any]] = {
    "random embeddings": {"cl_epochs": 0, "consistency": 0},
    "ZAYAN-CL": {"consistency": 0},
    "ZAYAN-CL and consistency": {},
}


def accuracy(task: Task, labels: int, draw: int, settings: dict[str, Any], scoring: str) -> float:
    train, test = task.splits[0]
    shuffled = pd.Series(task.y[train], train).sample(frac=1, random_state=draw)
    chosen = shuffled.groupby(shuffled).head(labels).index.to_numpy()
    model = ZayanClassifier(random_state=draw, **settings)
    model.fit(task.X.iloc[chosen], task.y[chosen], X_unlabelled=task.X.iloc[np.setdiff1d(train, chosen)])
    return 100 * get_scorer(scoring)(model, task.X.iloc[test], task.y[test])


def report(results: pd.DataFrame) -> None:
    """The baseline's accuracy, and each variant's gain in points with its standard error over the draws."""
    baseline, *others = VARIANTS
    gains = results[others].sub(results[baseline], axis=0).join(results[baseline])
    overall = pd.concat({"all": gains.groupby(["labels", "draw"]).mean()}, names=["task"])
    grouped = pd.concat([gains, overall]).groupby(["task", "labels"], sort=False)
    table = grouped[[baseline]].mean().round(1)
    for name in others:
        table[name] = grouped[name].agg(lambda values: f"{values.mean():+.1f} ± {values.sem():.1f}")
    print(table.to_string())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("panel", type=Path)
    parser.add_argument("--tasks", help="comma-separated; default: all")
    parser.add_argument("--labels", default="5,10,20,50")
    parser.add_argument("--draws", type=int, default=8)
    parser.add_argument("--scoring", default="accuracy", choices=["accuracy", "balanced_accuracy"])
    args = parser.parse_args()
    warnings.simplefilter("ignore", UnseenCategoryWarning)  # a few rows cannot hold every category
    tasks = [
        load_task(args.panel, name)
        for name in (args.tasks.split(",") if args.tasks else task_names(args.panel))
    ]
    rows = [
        {"task": task.name, "labels": labels, "draw": draw}
        | {name: accuracy(task, labels, draw, settings, args.scoring) for name, settings in VARIANTS.items()}
        for task in tasks
        for labels in map(int, args.labels.split(","))
        for draw in range(args.draws)
    ]
    report(pd.DataFrame(rows).set_index(["task", "labels", "draw"]))


if __name__ == "__main__":
    main()
