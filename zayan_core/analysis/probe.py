"""A fitted model together with its rows, ready to be asked about altered copies of them."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from zayan_core.analysis.scores import HeldOut
from zayan_core.errors import UnseenCategoryWarning, ZayanError
from zayan_core.tables.labels import class_order
from zayan_core.tables.phrases import quoted
from zayan_core.tables.preprocess import Preprocessor
from zayan_core.tables.splits import group_ids

Watcher = Callable[[float], None]
"""Hears the share of a diagnostic that is done."""
Item = TypeVar("Item")


def watched(items: Sequence[Item], watcher: Watcher | None) -> Iterator[Item]:
    for number, item in enumerate(items):
        if watcher:
            watcher(number / len(items))
        yield item


class Coding:
    """Tables as float matrices and back. A category is its rank by frequency, and a gap is NaN."""

    def __init__(self, train: pd.DataFrame, *others: pd.DataFrame) -> None:
        self.columns = train.columns
        self.scaling = Preprocessor.fit(train, np.arange(len(train)), robust=True)
        self.numeric = np.isin(np.arange(train.shape[1]), self.scaling.quantities)
        self.levels = {
            name: _by_frequency([frame[name] for frame in (train, *others)])
            for name in self.columns[~self.numeric]
        }

    def encode(self, frame: pd.DataFrame) -> np.ndarray:
        values = np.empty(frame.shape)
        values[:, self.numeric] = frame.loc[:, self.numeric].to_numpy(dtype=float, na_value=np.nan)
        for name, levels in self.levels.items():
            codes = levels.get_indexer(frame[name].astype(object))
            values[:, self.columns.get_loc(name)] = np.where(codes < 0, np.nan, codes)
        return np.where(np.isinf(values), np.nan, values)

    def decode(self, values: np.ndarray) -> pd.DataFrame:
        frame = pd.DataFrame(values, columns=self.columns, copy=False)
        for name, levels in self.levels.items():
            frame[name] = pd.Categorical.from_codes(frame[name].fillna(-1).astype(int), levels)
        return frame


def _by_frequency(columns: list[pd.Series]) -> pd.Index:
    """Ties go by first appearance, so that a column and a relabelled copy of it get the same codes."""
    counts = [each.astype(object).value_counts(sort=False) for each in columns]
    ranked = [each.sort_values(ascending=False, kind="stable").index for each in counts]
    return ranked[0].append(ranked[1:]).unique()


class Probe:
    """What the diagnostics that call a model start from.

        probe = Probe(model, X_train, y_train, X_test, y_test, groups=test_fields)

    `model` is any fitted classifier with `predict_proba`; the embedding diagnostics need `transform` too.
    The test rows must be ones that it never saw. Intervals resample their `groups`. Tables list
    the `classes` first, if any are given.
    """

    def __init__(
        self,
        model: Any,
        X_train: Any,
        y_train: Any,
        X_test: Any,
        y_test: Any,
        *,
        groups: Any = None,
        classes: Sequence[str] = (),
    ) -> None:
        self.model, self.train, test = model, pd.DataFrame(X_train), pd.DataFrame(X_test)
        if missing := [str(name) for name in self.train.columns if name not in test.columns]:
            raise ZayanError(f"The test rows lack {quoted(missing)}.")
        self.test = test[self.train.columns]
        self.groups = np.arange(len(test)) if groups is None else group_ids(groups)
        if not 0 < len(test) == len(y_test) == len(self.groups) or len(self.train) != len(y_train):
            raise ZayanError("There must be some test rows, and one label and group for each row.")
        trained, tested = (np.asarray(labels).astype(str) for labels in (y_train, y_test))
        known = set(np.unique(trained).tolist())
        self.classes = list(
            dict.fromkeys([*classes, *class_order(known), *class_order(set(tested.tolist()))])
        )
        self.train_truth, self.truth = map(pd.Index(self.classes).get_indexer, (trained, tested))
        self.coding = Coding(self.train, self.test)
        self.values = self.coding.encode(self.test)

    @cached_property
    def held(self) -> HeldOut:
        """The model's answers for the intact test rows."""
        return HeldOut(self.classes, self.truth, self.answers(self.values), self.groups)

    @cached_property
    def train_values(self) -> np.ndarray:
        return self.coding.encode(self.train)

    @cached_property
    def typical(self) -> np.ndarray:
        """Each feature's training mean, or its commonest category."""
        means = pd.DataFrame(self.train_values, copy=False).mean().to_numpy()
        return np.where(self.coding.numeric, means, means * 0)

    @cached_property
    def deviations(self) -> np.ndarray:
        """Each feature's training standard deviation; 0 for a category, which noise cannot shift."""
        return (
            pd.DataFrame(self.train_values, copy=False).std(ddof=0).fillna(0).to_numpy() * self.coding.numeric
        )

    def answers(self, values: np.ndarray, model: Any = None) -> np.ndarray:
        """Probabilities (..., classes) for coded rows (..., features), from the model or from a rival."""
        model = self.model if model is None else model
        found = self._ask(model.predict_proba, values)
        proba = np.zeros((*values.shape[:-1], len(self.classes)))
        proba[..., pd.Index(self.classes).get_indexer(np.asarray(model.classes_).astype(str))] = found
        return proba

    def embeddings(self, values: np.ndarray) -> np.ndarray:
        return self._ask(self.model.transform, values)

    def scaled(self, values: np.ndarray) -> np.ndarray:
        """The raw features on a common scale, with flags for categories and gaps."""
        return self._ask(self.coding.scaling.transform, values)

    def positions(self, features: Sequence[str]) -> np.ndarray:
        names = pd.Index(self.coding.scaling.names)
        if missing := [str(name) for name in features if str(name) not in names]:
            raise ZayanError(f"The model has no feature {quoted(missing)}.")
        return names.get_indexer([str(name) for name in features])

    def _ask(self, method: Callable[[pd.DataFrame], Any], values: np.ndarray) -> np.ndarray:
        with warnings.catch_warnings(action="ignore", category=UnseenCategoryWarning):
            result = method(self.coding.decode(values.reshape(-1, values.shape[-1])))
        return np.asarray(result).reshape(*values.shape[:-1], -1)
