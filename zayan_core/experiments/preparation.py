"""What is done to a fold's training rows before a model sees them. The test rows keep their values."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from zayan_core.experiments.folds import Fold


@dataclass(frozen=True)
class Preparation:
    """Zero leaves a step out.

    Attributes:
        labels_a_class: Keep this many labels of each class; the other rows stay, unlabelled.
        feature_noise: Add Gaussian noise to each number feature, as a share of its standard deviation.
        label_noise: Give this share of the rows another class.
    """

    labels_a_class: int = 0
    feature_noise: float = 0.0
    label_noise: float = 0.0

    def apply(self, fold: Fold, seed: int) -> Fold:
        """With one seed, every model gets the same rows, and a larger amount extends a smaller one."""
        steps = (
            (self.labels_a_class, _keep_labels),
            (self.feature_noise, _blur_features),
            (self.label_noise, _flip_labels),
        )
        for number, (amount, step) in enumerate(steps):
            if amount:
                fold = step(fold, amount, np.random.default_rng([seed, number]))
        return fold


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
