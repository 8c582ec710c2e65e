"""A finished run's scores. They are stored, so that showing them needs neither the model nor the table."""

import json
import platform
from dataclasses import dataclass, field
from importlib.metadata import distributions

import pandas as pd

from zayan_core.files import write_whole
from zayan_core.workspace.runs import Run

GUESSING, FOREST = "Commonest class", "Random forest"
_PACKAGES = ("zayan-lab", "torch", "scikit-learn", "numpy", "pandas", "scipy")


def _versions() -> dict[str, str]:
    found = {name: each.version for name in _PACKAGES for each in list(distributions(name=name))[:1]}
    return found | {
        "Python": platform.python_version(),
        "System": f"{platform.system()} {platform.machine()}",
    }


@dataclass(frozen=True, eq=False)
class Results:
    """The tables are those of `analysis.scores`. `test_set` is equal for runs tested on the same rows.
    `versions` are those that trained the run, and empty for one from before they were recorded."""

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
    versions: dict[str, str] = field(default_factory=_versions)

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
    values = {"versions": {}} | json.loads((run.folder / "results.json").read_bytes())
    return Results(**values | {name: pd.DataFrame.from_dict(values[name], "tight") for name in _TABLES})
