import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator

from zayan_core.analysis.probe import Probe
from zayan_core.analysis.scores import HeldOut


class Rule(BaseEstimator):
    """A model whose every answer is known: the log-odds of "wet" are `weights` times the features."""

    classes_ = np.array(["dry", "wet"])

    def __init__(self, weights):
        self.weights = weights

    def transform(self, X):
        return X[list(self.weights)].fillna(0).to_numpy() * list(self.weights.values())

    def predict_proba(self, X):
        wet = 1 / (1 + np.exp(-self.transform(X).sum(axis=1)))
        return np.column_stack([1 - wet, wet])


@pytest.fixture(scope="session")
def planted():
    """`signal` decides the class, `copy` repeats it on another scale, and the rest is noise."""
    rng = np.random.default_rng(0)
    signal = rng.normal(size=1200)
    frame = pd.DataFrame({"signal": signal, "copy": -1000 * signal, "noise": rng.normal(5, 2, 1200)})
    frame["soil"] = rng.choice(["sand", "clay", "loam"], 1200, p=[0.2, 0.7, 0.1])
    frame.loc[::7, "noise"] = np.nan
    return frame, np.where(signal > 0, "wet", "dry")


@pytest.fixture
def rule():
    return Rule


@pytest.fixture
def probe_of(planted):
    def make(**weights):
        X, y = planted
        return Probe(Rule(weights), X[:600], y[:600], X[600:], y[600:])

    return make


@pytest.fixture
def calibrated():
    """Rows whose class is drawn from their own probabilities. A `power` above 1 then overstates those."""

    def make(rows=2000, classes=4, power=1, seed=0):
        rng = np.random.default_rng(seed)
        proba = rng.dirichlet([0.5] * classes, rows)
        truth = (rng.random((rows, 1)) > proba.cumsum(axis=1)).sum(axis=1)
        stated = proba**power / (proba**power).sum(axis=1, keepdims=True)
        return HeldOut(list("abcdefghi"[:classes]), truth, stated, np.arange(rows))

    return make
