"""How well the Doubts page's two rankings work.

    python -m benchmarks.doubts flips PANEL --tasks landsat,covertype
    python -m benchmarks.doubts labelling PANEL --tasks landsat,covertype

`flips` gives 5% of a task's training rows another class at random, and counts how many of the top-ranked rows
are those. `labelling` starts from 100 labelled rows, adds 100 by the ranking or at random, and scores both.
"""

import argparse
import warnings
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.panel import Task, load_task
from zayan_core import ZayanClassifier
from zayan_core.analysis.doubts import CONFIDENT, doubtful_labels, worth_labelling
from zayan_core.errors import UnseenCategoryWarning
from zayan_core.tables.splits import fold_numbers

FLIPPED, LABELS = 0.05, 100


def flips(task: Task, draw: int) -> dict[str, float]:
    train, rng = task.splits[0][0], np.random.default_rng(draw)
    X, (truth, classes) = task.X.iloc[train], pd.factorize(task.y[train])
    flipped = rng.permutation(len(train)) < FLIPPED * len(train)
    codes = np.where(flipped, (truth + rng.integers(1, len(classes), len(train))) % len(classes), truth)
    folds, proba = fold_numbers(codes, np.arange(len(train)), 5, draw), np.zeros((len(train), len(classes)))
    for fold in range(5):
        model = ZayanClassifier(random_state=draw).fit(X[folds != fold], codes[folds != fold])
        proba[np.ix_(folds == fold, model.classes_)] = model.predict_proba(X[folds == fold])
    found = doubtful_labels(codes, proba)
    hits = flipped[found["row"]]
    return {
        "flipped": flipped.sum(),
        "% of top 50": 100 * hits[:50].mean(),
        "% of as many as were flipped": 100 * hits[: flipped.sum()].mean(),
        "% of confidently rejected": 100 * hits[found["confidence"] >= CONFIDENT].mean(),
        "% of flips listed": 100 * hits.sum() / flipped.sum(),
    }


def labelling(task: Task, draw: int) -> dict[str, float]:
    train, test = task.splits[0]
    first, pool = np.split(np.random.default_rng(draw).permutation(train), [LABELS])

    def fit(rows: np.ndarray) -> ZayanClassifier:
        return ZayanClassifier(random_state=draw).fit(task.X.iloc[rows], task.y[rows])

    ranked = pool[worth_labelling(fit(first).predict_proba(task.X.iloc[pool]))["row"]]
    random, chosen = (
        100 * fit(np.append(first, order[:LABELS])).score(task.X.iloc[test], task.y[test])
        for order in (pool, ranked)
    )
    return {"at random": random, "by the ranking": chosen, "gain": chosen - random}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("question", choices=["flips", "labelling"])
    parser.add_argument("panel", type=Path)
    parser.add_argument("--tasks", default="landsat", help="comma-separated")
    parser.add_argument("--draws", type=int, default=3)
    args = parser.parse_args()
    warnings.simplefilter("ignore", UnseenCategoryWarning)  # a few rows cannot hold every category
    measure = {"flips": flips, "labelling": labelling}[args.question]
    for name in args.tasks.split(","):
        task = load_task(args.panel, name)
        results = pd.DataFrame(measure(task, draw) for draw in range(args.draws))
        print(name, results.agg(["mean", "sem"]).round(1).to_string(), sep="\n", flush=True)


if __name__ == "__main__":
    main()
