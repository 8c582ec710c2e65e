"""Accuracy as remote sensing reports it: the error matrix, kappa, and quantity and allocation disagreement.

User's and producer's accuracy are the precision and recall of `scores.class_scores`.
"""

from dataclasses import asdict, replace

import numpy as np
import pandas as pd

from zayan_core.analysis.scores import HeldOut

USERS, PRODUCERS, TOTAL = "User's accuracy", "Producer's accuracy", "Total"
AXES = "Reference class (down), predicted class (across)"


def error_matrix(counts: pd.DataFrame) -> pd.DataFrame:
    """`scores.confusion` with two more lines and columns: the totals, then the share of each that is right.

    A class may be called "Total" too, so find them by position.
    """
    values = counts.to_numpy()
    size, right = len(values), values.diagonal()
    matrix = np.full((size + 2, size + 2), np.nan)
    matrix[:size, :size] = values
    matrix[:size, size], matrix[size, :size], matrix[size, size] = values.sum(1), values.sum(0), values.sum()
    with np.errstate(invalid="ignore"):
        matrix[:size, -1] = right / matrix[:size, size]
        matrix[-1, :size] = right / matrix[size, :size]
        matrix[-1, -1] = right.sum() / values.sum()
    down = pd.Index([*counts.index, TOTAL, USERS], name=AXES)
    return pd.DataFrame(matrix, down, [*counts.columns, TOTAL, PRODUCERS])


def map_agreement(held: HeldOut) -> pd.DataFrame:
    """`accuracy`, `kappa`, and Pontius and Millones's `quantity` and `allocation` disagreement, each with
    `value`, `low` and `high`. The two disagreements add up to the share of rows that are wrong."""
    margins, resampler = _Margins(held), held.resampler
    accuracy = resampler.share(held.hits)
    quantity, allocation = resampler.score(margins.quantity), resampler.score(margins.allocation)
    # Luck alone makes a sample's class totals differ, which passes some allocation off as quantity.
    luck, most = margins.luck(resampler.weights), 1 - accuracy.low
    estimates = {
        "accuracy": accuracy,
        "kappa": resampler.coefficient(margins.kappa),
        "quantity": replace(quantity, low=max(quantity.low - luck, 0), high=min(quantity.high, most)),
        "allocation": replace(allocation, high=min(allocation.high + luck, most)),
    }
    return pd.DataFrame(map(asdict, estimates.values()), list(estimates))


def class_disagreement(counts: pd.DataFrame) -> pd.DataFrame:
    """Each `class`'s rows of `omission` and `commission`, which split into its `surplus` (predicted minus
    reference rows; its size is the quantity disagreement) and its `allocation` disagreement."""
    values = counts.to_numpy()
    omission, commission = (values.sum(axis) - values.diagonal() for axis in (1, 0))
    return pd.DataFrame(
        {
            "class": counts.index,
            "omission": omission,
            "commission": commission,
            "surplus": commission - omission,
            "allocation": 2 * np.minimum(omission, commission),
        }
    )


class _Margins:
    """Statistics of the matrix's totals and diagonal, for row weights (draws, rows)."""

    def __init__(self, held: HeldOut) -> None:
        one_hot = np.eye(len(held.classes), dtype=np.float32)
        self.marks = np.column_stack([one_hot[held.truth], one_hot[held.predicted], ~held.hits])

    def shares(self, weights: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Of each reference class and of each predicted class, (draws, classes), and of errors, (draws,)."""
        shares = (weights @ self.marks) / weights.sum(axis=1, keepdims=True, dtype=float)
        reference, predicted = np.split(shares[:, :-1], 2, axis=1)
        return reference, predicted, shares[:, -1]

    def kappa(self, weights: np.ndarray) -> np.ndarray:
        reference, predicted, wrong = self.shares(weights)
        by_chance = 1 - (reference * predicted).sum(axis=1)
        return 1 - wrong / np.where(by_chance > 1e-12, by_chance, np.nan)

    def surplus(self, weights: np.ndarray) -> np.ndarray:
        reference, predicted, _ = self.shares(weights)
        return predicted - reference

    def quantity(self, weights: np.ndarray) -> np.ndarray:
        return np.abs(self.surplus(weights)).sum(axis=1) / 2

    def allocation(self, weights: np.ndarray) -> np.ndarray:
        return np.maximum(self.shares(weights)[2] - self.quantity(weights), 0).round(12)

    def luck(self, weights: np.ndarray) -> float:
        """The mean quantity disagreement between the sample and its own resamples."""
        found = self.surplus(np.ones((1, weights.shape[1])))
        return float(np.abs(self.surplus(weights) - found).sum(axis=1).mean() / 2)
