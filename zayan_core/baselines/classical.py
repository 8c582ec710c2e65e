"""scikit-learn's models, at its defaults."""

import warnings
from typing import Any

import numpy as np
from scipy.optimize import minimize_scalar
from scipy.special import log_softmax, softmax
from sklearn.ensemble import AdaBoostClassifier, GradientBoostingClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from zayan_core.baselines.base import Baseline


class _Iterative(Baseline):
    """A model whose limit on iterations is one of its defaults, so that reaching it is no news."""

    def _learn(self, matrix: np.ndarray, codes: np.ndarray, held: np.ndarray) -> Any:
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return super()._learn(matrix, codes, held)


class Logistic(_Iterative):
    name = "logistic"

    def _estimator(self, rows: int, classes: int) -> LogisticRegression:
        return LogisticRegression()

    def _learn(self, matrix: np.ndarray, codes: np.ndarray, held: np.ndarray) -> Any:
        return super()._learn(matrix.astype(float), codes, held)  # or the solver works in float32


class Mlp(_Iterative):
    name = "mlp"

    def _estimator(self, rows: int, classes: int) -> MLPClassifier:
        return MLPClassifier(random_state=self._seed)


class DecisionTree(Baseline):
    name = "decision_tree"

    def _estimator(self, rows: int, classes: int) -> DecisionTreeClassifier:
        return DecisionTreeClassifier(random_state=self._seed)


class Neighbours(Baseline):
    name = "knn"

    def _estimator(self, rows: int, classes: int) -> KNeighborsClassifier:
        return KNeighborsClassifier()

    def _configured(self, codes: np.ndarray) -> KNeighborsClassifier:
        model = super()._configured(codes)
        return model.set_params(n_neighbors=min(model.n_neighbors, len(codes)))


class NaiveBayes(Baseline):
    name = "naive_bayes"

    def _estimator(self, rows: int, classes: int) -> GaussianNB:
        return GaussianNB()


class AdaBoost(Baseline):
    name = "adaboost"

    def _estimator(self, rows: int, classes: int) -> AdaBoostClassifier:
        return AdaBoostClassifier(random_state=self._seed)


class Gbm(Baseline):
    name = "gbm"

    def _estimator(self, rows: int, classes: int) -> GradientBoostingClassifier:
        return GradientBoostingClassifier(random_state=self._seed)


class Svm(Baseline):
    """An RBF machine on all the rows. Its probabilities are a softmax of its scores, so the likeliest class
    is the machine's own answer. A second machine, with a fifth of the rows held out, sets the temperature.

    `SVC(probability=True)` would split groups, and on small tables it contradicts the machine's answers.
    """

    name = "svm"
    validation_share = 0.2
    scales_on_held = True

    def _estimator(self, rows: int, classes: int) -> SVC:
        return SVC()

    def _learn(self, matrix: np.ndarray, codes: np.ndarray, held: np.ndarray) -> SVC:
        self.sharpness_ = 1.0
        if held.any():
            trial = self._configured(codes).fit(matrix[~held], codes[~held])
            self.sharpness_ = _sharpness(_scores(trial, matrix[held]), codes[held])
        return super()._learn(matrix, codes, held)

    def _proba(self, matrix: np.ndarray) -> np.ndarray:
        return softmax(self.sharpness_ * _scores(self.model_, matrix), axis=1)


def _scores(machine: SVC, matrix: np.ndarray) -> np.ndarray:
    scores = machine.decision_function(matrix)
    return scores if scores.ndim == 2 else np.column_stack([np.zeros_like(scores), scores])


def _sharpness(scores: np.ndarray, codes: np.ndarray) -> float:
    """The inverse temperature of least log loss. As in Platt's method, the labels are softened by about one
    row's worth, or a few rows that are all right would make the machine certain."""
    rows, classes = scores.shape
    targets = (rows * np.eye(classes)[codes] + 1 / classes) / (rows + 1)
    loss = lambda sharpness: -(targets * log_softmax(sharpness * scores, axis=1)).sum()  # noqa: E731
    return float(minimize_scalar(loss, bounds=(0.01, 20), method="bounded").x)
