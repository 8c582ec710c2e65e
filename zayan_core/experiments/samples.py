"""The rows that an experiment works on, and the ways to split them."""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from zayan_core.analysis.scores import HeldOut
from zayan_core.errors import ZayanError
from zayan_core.experiments.folds import Fold
from zayan_core.tables.splits import fold_numbers, row_hashes
from zayan_core.workspace.partition import Partition
from zayan_core.workspace.run_rows import RunRows

MOST_FOLDS = 20


@dataclass(frozen=True, eq=False)
class Split:
    """Positions among the samples: the rows to learn from, and the rows to predict."""

    train: np.ndarray
    test: np.ndarray

    @cached_property
    def digest(self) -> str:
        return _digest(
            *(_digest(rows.astype(np.int64).tobytes()).encode() for rows in (self.train, self.test))
        )


@dataclass(frozen=True, eq=False)
class Samples:
    """A dataset's `training` rows, then those of its frozen test set. `codes` index `classes`.

    `file` is the hash of the file that they came from, whose stored fits are deleted with it. `places`
    are the training rows' coordinates, which no fit sees.
    """

    X: pd.DataFrame
    codes: np.ndarray
    groups: np.ndarray
    classes: list[str]
    training: int
    unlabelled: pd.DataFrame
    unlabelled_groups: np.ndarray
    file: str
    places: pd.DataFrame | None = None

    @classmethod
    def of(cls, rows: Partition | RunRows) -> Self:
        train, test = rows.train, rows.test
        return cls(
            pd.concat([train.features(), test.features()], ignore_index=True),
            pd.Index(rows.classes).get_indexer(np.concatenate([train.labels, test.labels])),
            np.concatenate([train.groups, test.groups]),
            rows.classes,
            len(train),
            rows.unlabelled.features(),
            rows.unlabelled.groups,
            train.source.digest,
            train.places(),
        )

    @property
    def shape(self) -> tuple[int, int]:
        """The training rows and the features."""
        return self.training, self.X.shape[1]

    @cached_property
    def test_split(self) -> Split:
        """All the training rows, against the frozen test set."""
        return Split(np.arange(self.training), np.arange(self.training, len(self.X)))

    def folds(
        self, count: int, seed: int, blocks: np.ndarray | None = None, within: np.ndarray | None = None
    ) -> list[Split]:
        """Stratified folds of the training rows; the test set takes no part. Groups stay whole.

        `blocks` numbers larger units to keep whole instead, one number a training row. `within` narrows the
        rows to these, such as another fold's training rows.
        """
        rows = np.arange(self.training) if within is None else within
        units = (self.groups if blocks is None else blocks)[rows]
        check_folds(count, len(np.unique(units)))
        numbers = fold_numbers(self.codes[rows], units, count, seed)
        return [Split(rows[numbers != number], rows[numbers == number]) for number in range(count)]

    def fold(self, split: Split) -> Fold:
        """What one fit may see. Unlabelled rows are withheld if they are in a group with a test row."""
        return Fold(
            self.X.iloc[split.train],
            np.array(self.classes, dtype=object)[self.codes[split.train]],
            self.X.iloc[split.test],
            self.classes,
            self.groups[split.train],
            self.unlabelled[~np.isin(self.unlabelled_groups, self.groups[split.test])],
        )

    def accuracy(self, split: Split, proba: np.ndarray) -> float:
        return float(np.mean(proba.argmax(axis=1) == self.codes[split.test]))

    def held(self, splits: list[Split], answers: list[np.ndarray]) -> HeldOut:
        """The splits' test rows, one split after another, with the probabilities that they were given."""
        rows = np.concatenate([split.test for split in splits])
        return HeldOut(self.classes, self.codes[rows], np.concatenate(answers), self.groups[rows])

    @cached_property
    def digest(self) -> str:
        names = json.dumps([self.classes, [[name, str(kind)] for name, kind in self.X.dtypes.items()]])
        arrays = (
            row_hashes(self.X),
            self.codes,
            self.groups,
            row_hashes(self.unlabelled),
            self.unlabelled_groups,
        )
        return _digest(names.encode(), *(array.astype(np.int64).tobytes() for array in arrays))


def check_folds(count: int, units: int) -> None:
    if not 2 <= count <= MOST_FOLDS:
        raise ZayanError(f"The number of folds must be from 2 to {MOST_FOLDS}, not {count}.")
    if units < count:
        raise ZayanError(f"The training rows form only {units} separate groups, too few for {count} folds.")


def _digest(*parts: bytes) -> str:
    return hashlib.sha256(b"".join(parts)).hexdigest()
