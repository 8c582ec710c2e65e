"""How much a model's answers depend on each feature."""

from collections.abc import Callable

import numpy as np
import pandas as pd

_MOST_SETS = 256  # a wider table's neighbouring features are shuffled together
_FEWEST_ROWS, _MOST_ROWS = 16, 500


def sensitivity(
    predict: Callable[[pd.DataFrame], np.ndarray], frame: pd.DataFrame, budget: int
) -> np.ndarray:
    """The probability that moves to other classes when a feature is shuffled, the largest being 1.

    This is permutation importance without labels, so it needs no test rows and is never negative.
    About `budget` rows are predicted in all.
    """
    sets = np.array_split(np.arange(frame.shape[1]), min(frame.shape[1], _MOST_SETS))
    size = int(np.clip(budget // len(sets), _FEWEST_ROWS, _MOST_ROWS))
    rng = np.random.default_rng(0)
    rows, donors = (frame.iloc[rng.integers(len(frame), size=size)].reset_index(drop=True) for _ in range(2))
    before, weights = predict(rows), np.zeros(frame.shape[1])
    for features in sets:
        shuffled = rows.copy(deep=False)
        for feature in features:
            shuffled.isetitem(int(feature), donors.iloc[:, feature])
        weights[features] = np.abs(predict(shuffled) - before).sum(axis=1).mean()
    return weights / weights.max() if weights.max() > 0 else np.ones_like(weights)
