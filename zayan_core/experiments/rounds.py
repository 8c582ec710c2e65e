"""Folds and seeds that several candidates share, so that their differences are paired."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from zayan_core.analysis.cross_validation import Folding
from zayan_core.errors import ZayanError
from zayan_core.experiments.candidates import Candidate
from zayan_core.experiments.samples import Samples, Split, check_folds
from zayan_core.experiments.tasks import Outcome, Task, fold_tasks
from zayan_core.experiments.timing import fit_seconds

MOST_REPEATS = 20


@dataclass(frozen=True, eq=False)
class Rounds:
    """`repeats` rounds of cross-validation on the training rows, each with other folds.

    `blocks` numbers units larger than the groups to keep whole, such as map squares.
    """

    samples: Samples
    folds: int
    seed: int
    repeats: int = 1
    blocks: np.ndarray | None = None

    @cached_property
    def splits(self) -> list[Split]:
        rounds = (self.samples.folds(self.folds, self.seed + n, self.blocks) for n in range(self.repeats))
        return [split for splits in rounds for split in splits]

    @cached_property
    def folding(self) -> Folding:
        numbers = self.in_order([np.full(len(s.test), n % self.folds) for n, s in enumerate(self.splits)])
        units = self.samples.groups[: self.samples.training] if self.blocks is None else self.blocks
        return Folding(numbers, units)

    @property
    def truth(self) -> np.ndarray:
        return self.samples.codes[: self.samples.training]

    def tasks(self, candidate: Candidate, limit: float | None = None) -> list[Task]:
        return fold_tasks(candidate, self.splits, self.seed, limit)

    def proba(self, outcomes: list[Outcome] | list[Outcome | None]) -> np.ndarray | None:
        """One candidate's out-of-fold probabilities (rounds, training rows, classes), once all are in."""
        answers = [outcome.proba for outcome in outcomes if outcome and outcome.proba is not None]
        return self.in_order(answers) if len(answers) == len(self.splits) else None

    def in_order(self, parts: list[np.ndarray]) -> np.ndarray:
        """Values for each split's test rows, as (rounds, training rows, ...)."""
        rows = np.concatenate([split.test for split in self.splits]).reshape(self.repeats, -1)
        values = np.concatenate(parts).reshape(*rows.shape, *parts[0].shape[1:])
        return np.stack([each[np.argsort(order)] for each, order in zip(values, rows, strict=True)])


def first_error(outcomes: list[Outcome] | list[Outcome | None]) -> str:
    return next((outcome.error for outcome in outcomes if outcome and outcome.error), "")


def expected_rounds(
    candidate: Candidate, shape: tuple[int, int], folds: int, repeats: int = 1
) -> list[float]:
    """The seconds that each of a candidate's fits should take."""
    check_folds(folds, shape[0])
    if not 1 <= repeats <= MOST_REPEATS:
        raise ZayanError(f"The number of repeats must be from 1 to {MOST_REPEATS}, not {repeats}.")
    return [fit_seconds(candidate, shape[0] * (folds - 1) // folds, shape[1])] * (folds * repeats)
