"""The random forest that every run is set beside."""

from typing import Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.ensemble import RandomForestClassifier

from zayan_core.tables.preprocess import Preprocessor

_ROWS_A_TREE = 20_000
_CELLS_A_TREE = 10**6  # a tree stores every class's share at every node


class Forest(ClassifierMixin, BaseEstimator):
    """scikit-learn's default forest, taking the same tables as ZAYAN. On a large table each tree draws a
    limited number of rows, or the forest would take far more time and memory than the model it checks."""

    def __init__(self, random_state: int | None = None) -> None:
        self.random_state = random_state

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        self.preprocessor_ = Preprocessor.fit(X, np.arange(len(X)), robust=False)
        self.classes_, codes = np.unique(y, return_inverse=True)
        rows = rows_a_tree(len(X), len(self.classes_))
        self.forest_ = RandomForestClassifier(max_samples=rows, n_jobs=-1, random_state=self.random_state)
        self.forest_.fit(self.preprocessor_.transform(X), codes)
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.forest_.predict_proba(self.preprocessor_.transform(X))

    def predict(self, X: pd.DataFrame) -> np.ndarray:
        return self.classes_[self.predict_proba(X).argmax(axis=1)]


def rows_a_tree(rows: int, classes: int) -> int:
    return min(rows, _ROWS_A_TREE, _CELLS_A_TREE // classes)
