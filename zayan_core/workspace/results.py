"""A finished run's scores. They are stored, so that showing them needs neither the model nor the table."""

import json
from dataclasses import dataclass

import pandas as pd

from zayan_core.files import write_whole
from zayan_core.workspace.runs import Run

GUESSING, FOREST = "Commonest class", "Random forest"


@dataclass(frozen=True, eq=False)
class Results:
    """The tables are those of `analysis.scores`. `test_set` is equal for runs tested on the same rows."""

    overall: pd.DataFrame
    by_class: pd.DataFrame
    confusion: pd.DataFrame
    rivals: pd.DataFrame
    commonest: str
    method: str
    warnings: list[str]
    giveaways: list[str]
    test_set: str
    train_rows: int
    fit_seconds: float
    settings: dict[str, bool | int | float | str]

    @property
    def accuracy(self) -> pd.Series:
        """`value`, `low` and `high`."""
        return self.overall.loc["accuracy"]

    @property
    def test_rows(self) -> int:
        return int(self.by_class["rows"].sum())


_TABLES = ("overall", "by_class", "confusion", "rivals")


def save_results(run: Run, results: Results) -> None:
    values = vars(results) | {name: getattr(results, name).to_dict("tight") for name in _TABLES}
    write_whole(run.folder / "results.json", json.dumps(values).encode())


def load_results(run: Run) -> Results:
    values = json.loads((run.folder / "results.json").read_bytes())
    return Results(**values | {name: pd.DataFrame.from_dict(values[name], "tight") for name in _TABLES})
