"""Search spaces as plain data, so that declaring one needs no Optuna."""

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Range:
    """Numbers from `low` to `high`, both included: whole numbers when both ends are ints."""

    low: float
    high: float
    log: bool = False

    @property
    def whole(self) -> bool:
        return isinstance(self.low, int) and isinstance(self.high, int)


@dataclass(frozen=True)
class Choice:
    """One of a few JSON values."""

    values: tuple[Any, ...]


Space = dict[str, Range | Choice]
