"""The ZAYAN Lab engine. Names load on first use, so that importing the package does not import torch."""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from zayan_core.errors import ZayanError

if TYPE_CHECKING:
    from zayan_core.analysis.standings import rank_models
    from zayan_core.classifier import ZayanClassifier, load_model
    from zayan_core.jobs.comparison import compare_models
    from zayan_core.jobs.direct import run_experiment
    from zayan_core.maps.classify import classify_scene
    from zayan_core.tables.read import read_table

# Idle OpenMP threads spin for milliseconds by default, which slows two threaded fits on shared cores tenfold.
# This is read when torch is first imported.
os.environ.setdefault("GOMP_SPINCOUNT", "3000")

__all__ = [
    "ZayanClassifier",
    "ZayanError",
    "classify_scene",
    "compare_models",
    "load_model",
    "rank_models",
    "read_table",
    "run_experiment",
]

_HOMES = {
    "ZayanClassifier": "classifier",
    "load_model": "classifier",
    "read_table": "tables.read",
    "compare_models": "jobs.comparison",
    "rank_models": "analysis.standings",
    "run_experiment": "jobs.direct",
    "classify_scene": "maps.classify",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
