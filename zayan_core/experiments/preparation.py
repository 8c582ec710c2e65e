"""What is done to a fold's training rows before a model sees them. Nothing is learned from the test rows."""

import math
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.experiments import reshaping
from zayan_core.experiments.folds import Fold


@dataclass(frozen=True)
class Preparation:
    """Zero leaves a step out.

    Attributes:
        labels_a_class: Keep this many labels of each class; the other rows stay, unlabelled.
        feature_noise: Add Gaussian noise to each number feature, as a share of its standard deviation.
        label_noise: Give this share of the rows another class.
        subsample: Keep this many rows, in the classes' proportions.
        components: Replace the features with this many principal components.
        balance: Fill each class up to the largest with synthetic rows.
    """

    labels_a_class: int = 0
    feature_noise: float = 0.0
    label_noise: float = 0.0
    subsample: int = 0
    components: int = 0
    balance: bool = False

    def __post_init__(self) -> None:
        for name, amount in vars(self).items():
            most = 1 if name == "label_noise" else 10 if name == "feature_noise" else math.inf
            if not 0 <= amount <= most:
                allowed = "0 or more" if most == math.inf else f"from 0 to {most}"
                raise ZayanError(f"The {name.replace('_', ' ')} must be {allowed}, not {amount}.")

    def apply(self, fold: Fold, seed: int) -> Fold:
        """With one seed, every model gets the same rows, and a larger amount extends a smaller one."""
        if self.subsample:
            fold = reshaping.subsample(fold, self.subsample, np.random.default_rng([seed, 3]))
        steps = (
            (self.labels_a_class, _keep_labels),
            (self.feature_noise, _blur_features),
            (self.label_noise, _flip_labels),
        )
        for number, (amount, step) in enumerate(steps):
            if amount:
                fold = step(fold, amount, np.random.default_rng([seed, number]))
        if self.components:
            fold = reshaping.project(fold, self.components)
        return reshaping.balance(fold, np.random.default_rng([seed, 4])) if self.balance else fold

    def shape(self, rows: int, features: int) -> tuple[int, int]:
        """About the size of the table that a model then sees. Balancing is taken to double the rows."""
        rows = min(rows, self.subsample or rows) * (1 + self.balance)
        return rows, min(features, self.components or features)

    @property
    def words(self) -> list[str]:
        """The steps, in their order."""
        steps = {
            f"at most {self.subsample:,} rows": self.subsample,
            f"{self.labels_a_class:,} labels a class": self.labels_a_class,
            f"{self.feature_noise:.0%} feature noise": self.feature_noise,
            f"{self.label_noise:.0%} wrong labels": self.label_noise,
            f"PCA to {self.components:,}": self.components,
            "synthetic balancing": self.balance,
        }
        return [text for text, amount in steps.items() if amount]


def _keep_labels(fold: Fold, most: float, rng: np.random.Generator) -> Fold:
    kept = (pd.Series(rng.random(len(fold.y))).groupby(fold.y).rank() <= most).to_numpy()
    return replace(
        fold,
        X=fold.X[kept],
        y=fold.y[kept],
        groups=None if fold.groups is None else fold.groups[kept],
        X_unlabelled=pd.concat([fold.X_unlabelled, fold.X[~kept]]),
    )


def _blur_features(fold: Fold, share: float, rng: np.random.Generator) -> Fold:
    numbers, blurred = fold.X.select_dtypes("number").astype(float), fold.X.copy()
    spread = numbers.std(ddof=0).to_numpy()
    blurred[numbers.columns] = numbers + rng.standard_normal(numbers.shape) * spread * share
    return replace(fold, X=blurred)


def _flip_labels(fold: Fold, share: float, rng: np.random.Generator) -> Fold:
    codes, classes = pd.factorize(fold.y, sort=True)
    flipped = rng.permutation(len(codes)) < round(share * len(codes))
    others = (codes + rng.integers(1, max(len(classes), 2), len(codes))) % len(classes)
    return replace(fold, y=classes[np.where(flipped, others, codes)])
