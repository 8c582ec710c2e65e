"""One fit, as a worker gets it and gives it back."""

import hashlib
import logging
import time
import warnings
from dataclasses import dataclass
from functools import cache
from importlib.metadata import packages_distributions, version
from pathlib import Path

import numpy as np

from zayan_core.baselines.registry import MODELS
from zayan_core.errors import ZayanError
from zayan_core.experiments.candidates import Candidate
from zayan_core.experiments.folds import fit_fold
from zayan_core.experiments.samples import Samples, Split

_ENGINE = (
    *("model/*.py", "baselines/**/*.py", "tables/preprocess.py", "tables/splits.py", "classifier.py"),
    *("inputs.py", "config.py", "presets.py", "experiments/samples.py", "experiments/folds.py"),
    *("experiments/preparation.py", "experiments/reshaping.py"),
)


@dataclass(frozen=True, eq=False)
class Task:
    """A fit that takes more than `limit` seconds counts as failed."""

    candidate: Candidate
    split: Split
    seed: int
    limit: float | None = None


def fold_tasks(
    candidate: Candidate, splits: list[Split], seed: int, limit: float | None = None
) -> list[Task]:
    """Each fold has a seed of its own, so that the spread over folds includes the luck of seeds."""
    return [Task(candidate, split, (seed + number) % 2**31, limit) for number, split in enumerate(splits)]


@dataclass(frozen=True, eq=False)
class Outcome:
    """`proba` is (the split's test rows, the samples' classes), or None where `error` says why not.

    `seconds` covers predicting too, which is where some models do their work.
    """

    proba: np.ndarray | None
    seconds: float = 0.0
    error: str = ""

    def within(self, limit: float | None) -> "Outcome":
        return too_slow(limit) if limit and self.seconds > limit else self


def too_slow(limit: float) -> Outcome:
    return Outcome(None, limit, f"It passed its time limit of {limit:g} s.")


DIED = Outcome(None, error="Its process was killed, or ran out of memory.")


def perform(task: Task, device: str, samples: Samples) -> Outcome:
    """One model's failure is its own result, so that the other fits go on."""
    candidate = task.candidate
    try:
        estimator = MODELS[candidate.model].build(candidate.params, task.seed, device)
        with warnings.catch_warnings(action="ignore"):  # such as a library's remarks on convergence
            fold = candidate.preparation.apply(samples.fold(task.split), task.seed)
            began = time.perf_counter()
            fit = fit_fold(estimator, fold)
    except ZayanError as problem:
        return Outcome(None, error=str(problem))
    except Exception as error:
        logging.getLogger(__name__).info("%s failed", candidate.text, exc_info=True)
        first_line = str(error).strip().partition("\n")[0]
        return Outcome(None, error=f"{type(error).__name__}: {first_line[:200]}")
    if not np.isfinite(fit.proba).all():
        return Outcome(None, error="Its probabilities are not numbers.")
    return Outcome(fit.proba.astype(np.float32), time.perf_counter() - began)


@cache
def engine_digest() -> str:
    """A hash of the code that decides a fit's result. Fits by other code are not mixed with this code's."""
    package = Path(__file__).parents[1]
    files = (path for pattern in _ENGINE for path in sorted(package.glob(pattern), key=Path.as_posix))
    return hashlib.sha256("".join(path.read_text("utf-8") for path in files).encode()).hexdigest()


@cache
def library_versions(model: str) -> list[str]:
    library = MODELS[model].library
    own = sorted(_distributions().get(library, [])) if library else []
    return [version(name) for name in ("torch", "scikit-learn", *own)]


_distributions = cache(packages_distributions)
