"""What every baseline shares: ZAYAN's tables in, z-scores to the model, probabilities out."""

from typing import Any, ClassVar, Self

import joblib
import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted
from threadpoolctl import threadpool_info

from zayan_core.baselines.registry import MODELS
from zayan_core.errors import ZayanError
from zayan_core.inputs import as_frame, encode_labels, validation_rows
from zayan_core.tables.preprocess import Preprocessor


class Baseline(ClassifierMixin, BaseEstimator):
    """A rival that takes numbers, categories and missing cells, as `ZayanClassifier` does.

    A subclass names its entry in the registry, and gives `_estimator`, or else `_learn` and `_proba`.
    """

    name: ClassVar[str]
    validation_share: ClassVar[float] = 0  # of the training rows, marked in `held`
    scales_on_held: ClassVar[bool] = False  # true of a model that goes on to learn from those rows

    def __init__(
        self, random_state: int | None = None, params: dict[str, Any] | None = None, device: str = "auto"
    ) -> None:
        self.random_state, self.params, self.device = random_state, params, device

    def fit(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """`groups` keeps related rows on one side of the validation split, if the model makes one."""
        frame = as_frame(X)
        classes, codes = encode_labels(y, frame)
        if refusal := MODELS[self.name].refusal(len(frame), frame.shape[1], len(classes)):
            raise ZayanError(refusal)
        held = np.zeros(len(frame), dtype=bool)
        if self.validation_share:
            held = validation_rows(frame, codes, groups, self.validation_share, self._seed)
        self.preprocessor_ = Preprocessor.fit(
            frame, np.flatnonzero(~held | self.scales_on_held), robust=False
        )
        self.model_ = self._learn(self.preprocessor_.transform(frame), codes, held)
        self.classes_, self.n_features_in_, self._named = classes, frame.shape[1], frame is X
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """One column for each of `classes_`. A DataFrame's columns are matched by name."""
        check_is_fitted(self, "classes_")
        frame = as_frame(X, self.preprocessor_.names, by_name=self._named)
        proba = np.asarray(self._proba(self.preprocessor_.transform(frame)), dtype=float)
        if not np.isfinite(proba).all():
            raise ZayanError(f"{MODELS[self.name].label} found no probabilities for this table.")
        return proba / proba.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    @property
    def _seed(self) -> int:
        return self.random_state or 0

    def _estimator(self, rows: int, classes: int) -> Any:
        """The library's estimator, with its defaults for a table of this size."""
        raise NotImplementedError

    def _configured(self, codes: np.ndarray) -> Any:
        return self._estimator(len(codes), int(codes.max()) + 1).set_params(**self.params or {})

    def _learn(self, matrix: np.ndarray, codes: np.ndarray, held: np.ndarray) -> Any:
        """The fitted model. `codes` run from 0, and every class has a row that is not `held`."""
        return self._configured(codes).fit(matrix, codes)

    def _proba(self, matrix: np.ndarray) -> np.ndarray:
        return self.model_.predict_proba(matrix)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags


def threads() -> int:
    """The threads that this process may use, for libraries that would take every core. It follows
    OMP_NUM_THREADS and `threadpoolctl.threadpool_limits`."""
    pools = [pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "openmp"]
    return min([joblib.cpu_count(), *pools])
