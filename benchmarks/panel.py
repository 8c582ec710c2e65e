"""Tasks from a panel file: one TOML table a task.

files        read in order and stacked, relative to the panel file
target       the class column; its labels are stripped of outer spaces
train_rows   a publisher's split: the first N rows train and the rest test
folds        otherwise, the first N of five stratified folds, grouped by `group` where one is named
drop         columns that are not features
categorical  categories that are coded as numbers
"""

import tomllib
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold


@dataclass(frozen=True)
class Task:
    name: str
    X: pd.DataFrame
    y: np.ndarray
    groups: np.ndarray | None
    splits: list[tuple[np.ndarray, np.ndarray]]


def task_names(panel: Path) -> list[str]:
    return list(tomllib.loads(panel.read_text()))


def load_task(panel: Path, name: str) -> Task:
    spec = tomllib.loads(panel.read_text())[name]
    frame = pd.concat([pd.read_csv(panel.parent / file) for file in spec["files"]], ignore_index=True)
    y = np.unique(frame.pop(spec["target"]).astype(str).str.strip(), return_inverse=True)[1]
    groups = frame.pop(spec["group"]).to_numpy() if "group" in spec else None
    X = frame.drop(columns=spec.get("drop", []))
    categories = [*spec.get("categorical", []), *X.select_dtypes(exclude="number")]
    return Task(name, X.astype(dict.fromkeys(categories, "category")), y, groups, _splits(spec, y, groups))


def _splits(
    spec: dict[str, Any], y: np.ndarray, groups: np.ndarray | None
) -> list[tuple[np.ndarray, np.ndarray]]:
    rows = np.arange(len(y))
    if "train_rows" in spec:
        return [(rows[: spec["train_rows"]], rows[spec["train_rows"] :])]
    splitter = StratifiedKFold if groups is None else StratifiedGroupKFold
    return list(islice(splitter(5, shuffle=True, random_state=0).split(rows, y, groups), spec["folds"]))
