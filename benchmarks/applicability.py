"""The share of rows that fall outside the area of applicability, on the first split of each task of a panel.

    python -m benchmarks.applicability benchmarks/tuning.toml

`held out` is the test rows, and `published` the same under Meyer and Pebesma's threshold alone. The other
columns are made-up rows that ought to be flagged: test rows with every number moved by 5 standard deviations,
or ten times as large; rows of one number (0, 1, 255 and the table's deciles); rows of means or medians.
"""

import argparse
import warnings
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

from benchmarks.panel import Task, load_task, task_names
from zayan_core import ZayanClassifier
from zayan_core.applicability import area


def odd_rows(train: pd.DataFrame, test: pd.DataFrame) -> dict[str, pd.DataFrame]:
    numbers = test.select_dtypes("number").astype(float)

    def filled(*rows: object) -> pd.DataFrame:
        values = np.stack([np.broadcast_to(np.asarray(row), numbers.shape[1]) for row in rows])
        return test.iloc[: len(rows)].assign(**dict(zip(numbers, values.T, strict=True)))

    return {
        "shifted": test.assign(**(numbers + 5 * train[numbers.columns].std())),
        "times ten": test.assign(**(numbers * 10)),
        "one number": filled(0, 1, 255, *np.nanquantile(numbers, np.arange(1, 10) / 10)),
        "centre": filled(train[numbers.columns].mean(), train[numbers.columns].median()),
    }


def measure(task: Task) -> dict[str, float]:
    train, test = task.splits[0]
    X, y, new = task.X.iloc[train], task.y[train], task.X.iloc[test]
    groups = None if task.groups is None else task.groups[train]
    model = ZayanClassifier(random_state=0).fit(X, y, groups=groups)
    with patch.object(area, "_COVERED", 0):
        published = 1 - model.fit_applicability(X, y, groups=groups).applicability(new)["applicable"].mean()
    inside = model.fit_applicability(X, y, groups=groups).applicability(new)["applicable"].to_numpy()
    wrong = pd.Series(model.predict(new) != task.y[test])
    found = {"held out": 1 - inside.mean(), "published": published}
    found |= {"errors inside": wrong[inside].mean(), "errors outside": wrong[~inside].mean()}
    found |= {
        name: 1 - model.applicability(rows)["applicable"].mean() for name, rows in odd_rows(X, new).items()
    }
    return {name: 100 * share for name, share in found.items()} | {
        "features shifted": model.feature_shifts(new)["shifted"].sum()
    }


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("panel", type=Path)
    panel = parser.parse_args().panel
    warnings.simplefilter("ignore")
    lines = {name: measure(load_task(panel, name)) for name in task_names(panel)}
    print(pd.DataFrame(lines).T.round(1).to_string())
