"""What training tells its one callback."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

from zayan_core.errors import ZayanError

STAGES = {"pretraining": "Learning the features", "training": "Learning the classes"}


@dataclass(frozen=True)
class Progress:
    """One finished step. `metrics` is empty except at the steps that add a point to the curves."""

    stage: str
    step: int
    total: int
    metrics: dict[str, float] = field(default_factory=dict)

    def __post_init__(self) -> None:
        require_finite(sum(self.metrics.values()), self.stage, self.step)

    @property
    def point(self) -> dict[str, str | float]:
        """A row of `history_`."""
        return {"stage": self.stage, "step": self.step, **self.metrics}


def require_finite(loss: float, stage: str, step: int) -> None:
    if not math.isfinite(loss):
        raise ZayanError(
            f"The loss diverged by step {step} of {stage}, so there is no model; lower the learning rate."
        )


Callback = Callable[[Progress], None]
"""Called after every step. It ends the fit by raising `TrainingStopped`."""
Watcher = Callable[[str, float, float | None], None]
"""Hears what a job is doing, the share that is done, and the seconds left."""


def duration(seconds: float) -> str:
    """`8 s`, `3 min`, `1.5 h`: no finer than an estimate deserves."""
    if seconds < 90:
        return f"{math.ceil(seconds)} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"
