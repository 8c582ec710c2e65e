"""The costs in `experiments/rival_times.py`, from the CPU time of each installed model on one core.

OMP_NUM_THREADS=1 python -m benchmarks.rival_times [MODEL ...]
"""

import sys
import time

import numpy as np
from scipy.optimize import nnls
from sklearn.datasets import make_classification

from zayan_core.baselines.registry import MODELS, Model
from zayan_core.experiments.rival_times import sizes

SHAPES = (200, 8), (200, 100), (800, 40), (2500, 8)
LONG_SHAPES = ((8000, 20),)  # for the classical models, some of which slow down with the square of the rows
EPOCHS = 35  # about where early stopping ends


def shortened(model: Model) -> tuple[dict[str, int], float]:
    """Settings that cut a long fit short, and how many times longer the whole one is."""
    if model.class_weighted:
        return {"epochs": 1}, EPOCHS
    return {"catboost": ({"iterations": 25}, 40), "gbm": ({"n_estimators": 10}, 10)}.get(model.name, ({}, 1))


def seconds(model: Model, rows: int, features: int) -> float:
    X, y = make_classification(rows, features, n_informative=5, n_classes=6, class_sep=2, random_state=0)
    params, times = shortened(model)
    start = time.process_time()
    fitted = model.build(params, device="cpu").fit(X, y)
    middle = time.process_time()
    fitted.predict_proba(X[: rows // 4])
    return (middle - start) * times + time.process_time() - middle


def costs(model: Model) -> list[float]:
    """The costs whose estimates are out by the least share."""
    shapes = SHAPES + LONG_SHAPES * (model.family == "Classical")
    seconds(model, *SHAPES[0])  # loads its library
    shares = [np.array(sizes(*shape)) / seconds(model, *shape) for shape in shapes]
    used = np.array([1, 1, 1, 1, model.name in ("svm", "knn", "tabr")])
    return [float(f"{cost:.2g}") for cost in nnls(np.array(shares) * used, np.ones(len(shapes)))[0]]


if __name__ == "__main__":
    for name in sys.argv[1:] or MODELS:
        if MODELS[name].installed and MODELS[name].family != "ZAYAN":
            print(f'    "{name}": {tuple(costs(MODELS[name]))},', flush=True)
