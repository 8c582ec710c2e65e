"""Which labels to check, and which rows to label next. Both rank probabilities from a model that never
learned the row's label."""

import numpy as np
import pandas as pd

CONFIDENT = 0.8  # a label is confidently rejected if another class has this much of the probability


def doubtful_labels(codes: np.ndarray, proba: np.ndarray) -> pd.DataFrame:
    """Each `row` whose label is not the likeliest class, by how far the `suggested` class leads it.

    `confidence` is the probability of that class, and `support` that of the label. A row whose
    probabilities are NaN cannot be judged, and is left out.
    """
    rows, suggested = np.arange(len(codes)), proba.argmax(axis=1)
    found = pd.DataFrame(
        {
            "row": rows,
            "label": codes,
            "suggested": suggested,
            "confidence": proba[rows, suggested],
            "support": proba[rows, codes],
        }
    )
    lead = (found["confidence"] - found["support"]).loc[lambda values: values > 0]
    return found.loc[lead.sort_values(ascending=False, kind="stable").index].reset_index(drop=True)


def judged(codes: np.ndarray, folds: np.ndarray) -> np.ndarray:
    """Whether a row's class has rows in another fold. If not, no model could have agreed with its label."""
    return pd.Series(folds).groupby(codes).transform("nunique").to_numpy() > 1


def worth_labelling(proba: np.ndarray, groups: np.ndarray | None = None) -> pd.DataFrame:
    """Each `row`, the closest calls first, with its `suggested` class and the `other` that rivals it.

    Their probabilities are `confidence` and `rival`. A group gives its closest call before any gives a
    second, since its rows teach much the same.
    """
    rows, best = np.arange(len(proba)), np.argsort(-proba, axis=1, kind="stable")[:, :2]
    first, second = np.take_along_axis(proba, best, axis=1).T
    found = pd.DataFrame(
        {"row": rows, "suggested": best[:, 0], "confidence": first, "other": best[:, 1], "rival": second}
    )
    turn = pd.Series(first - second).groupby(rows if groups is None else groups).rank(method="first")
    return found.iloc[np.lexsort((first - second, turn))].reset_index(drop=True)


def pooled(codes: np.ndarray, proba: np.ndarray, groups: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """A number for each row, shared within a group and label, and each number's mean probabilities."""
    units = pd.factorize(pd.factorize(groups)[0] * proba.shape[1] + codes)[0]
    return units, pd.DataFrame(proba).groupby(units).mean().to_numpy()


def profile(
    row: pd.Series, features: pd.DataFrame, members: dict[str, np.ndarray], most: int = 40
) -> pd.DataFrame:
    """A row's numbers beside two classes, whose rows `members` marks: `feature`, `class`, the class's
    `low` (10%), `median` and `high` (90%), and the row's `value`.

    It keeps the `most` features that tell the two apart best. `centre` and `spread` put them on one scale.
    """
    numbers = features.select_dtypes("number")
    scale = pd.DataFrame(
        {"value": row[numbers.columns].astype(float), "centre": numbers.mean(), "spread": numbers.std()}
    )
    spans = {
        name: numbers[rows].quantile([0.1, 0.5, 0.9]).set_axis(["low", "median", "high"]).T
        for name, rows in members.items()
    }
    first, second = (each["median"] for each in spans.values())
    telling = ((first - second).abs() / scale["spread"]).dropna().nlargest(most).index
    kept = scale.index[scale.index.isin(telling)]
    parts = {name: span.join(scale).loc[kept] for name, span in spans.items()}
    return pd.concat(parts, names=["class", "feature"]).reset_index()
