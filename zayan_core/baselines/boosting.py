"""The three boosting libraries, at their defaults, on the CPU. Each is imported only when it is fitted."""

import warnings
from typing import Any

import numpy as np

from zayan_core.baselines.base import Baseline, threads


class XGBoost(Baseline):
    name = "xgboost"

    def _estimator(self, rows: int, classes: int) -> Any:
        from xgboost import XGBClassifier

        return XGBClassifier(random_state=self._seed, n_jobs=threads(), verbosity=0)


class LightGBM(Baseline):
    name = "lightgbm"

    def _estimator(self, rows: int, classes: int) -> Any:
        from lightgbm import LGBMClassifier

        # Left alone, it picks between two ways of summing by timing them, and the sums differ slightly.
        return LGBMClassifier(
            random_state=self._seed, n_jobs=threads(), verbose=-1, deterministic=True, force_col_wise=True
        )

    def _proba(self, matrix: np.ndarray) -> np.ndarray:
        with warnings.catch_warnings():  # it makes up names for an array's columns, then misses them
            warnings.filterwarnings("ignore", "X does not have valid feature names")
            return super()._proba(matrix)


class CatBoost(Baseline):
    name = "catboost"

    def _estimator(self, rows: int, classes: int) -> Any:
        from catboost import CatBoostClassifier

        return CatBoostClassifier(
            random_seed=self._seed, thread_count=threads(), logging_level="Silent", allow_writing_files=False
        )

    def _proba(self, matrix: np.ndarray) -> np.ndarray:
        return self.model_.predict_proba(matrix, thread_count=threads())
