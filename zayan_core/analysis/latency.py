"""How long predictions take on this computer."""

import time
from typing import Any

import numpy as np
import pandas as pd

from zayan_core.analysis.probe import Watcher, watched

_MOST_CALLS = 300


def latency(
    model: Any,
    X: Any,
    batches: tuple[int, ...] = (1, 32, 1024),
    *,
    seconds: float = 2,
    watcher: Watcher | None = None,
) -> pd.DataFrame:
    """For each `batch` size: the `calls` that were timed after a warm-up, their `mean`, `p50`, `p90` and
    `p99` in milliseconds, and `rows_a_second`. Each size gets about `seconds`.

    Preprocessing is included. A percentile is NaN if too few calls were made to tell it from the slowest.
    """
    frame, lines = pd.DataFrame(X), []
    for batch in watched(batches, watcher):
        times = _timings(model, frame.iloc[np.arange(batch) % len(frame)], seconds) * 1000
        line = {"batch": batch, "calls": len(times), "mean": times.mean()}
        for rank in (50, 90, 99):
            line[f"p{rank}"] = np.percentile(times, rank) if len(times) * (100 - rank) >= 100 else np.nan
        lines.append(line | {"rows_a_second": 1000 * batch / times.mean()})
    return pd.DataFrame(lines)


def _timings(model: Any, rows: pd.DataFrame, seconds: float) -> np.ndarray:
    model.predict_proba(rows)
    marks = [time.perf_counter()]
    while len(marks) < 3 or (len(marks) <= _MOST_CALLS and marks[-1] - marks[0] < seconds):
        model.predict_proba(rows)
        marks.append(time.perf_counter())
    return np.diff(marks)
