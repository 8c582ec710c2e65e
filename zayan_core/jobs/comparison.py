"""Comparisons as the app records them, one experiment for each table, and the way to one from Python."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.experiments.contest import KIND, Contest, chosen_models
from zayan_core.experiments.preparation import Preparation
from zayan_core.jobs.direct import Data, given_dataset
from zayan_core.jobs.experiment import add, finish
from zayan_core.tables.giveaways import giveaways
from zayan_core.tables.phrases import quoted
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.experiments import Experiment, list_experiments
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.partition import partition
from zayan_core.workspace.runs import Plan


@dataclass(frozen=True, eq=False)
class Comparison:
    """`tables` also has `pairs`, `weighting`, `roc`, `auc`, `confusions` and `folds`."""

    leaderboard: pd.DataFrame
    verdict: str
    failures: dict[str, str]
    warnings: list[str]
    tables: dict[str, pd.DataFrame]

    @property
    def accuracy(self) -> pd.Series:
        """By model name: one column of the scores that `rank_models` takes."""
        return self.leaderboard["accuracy"]

    def __repr__(self) -> str:
        failed = [f"{name}: {reason}" for name, reason in self.failures.items()]
        return "\n".join(
            [self.tables["summary"].to_string(index=False), self.verdict, *failed, *self.warnings]
        )


def compare_models(
    data: Data,
    target: str,
    *,
    test: Data | None = None,
    models: str | Iterable[str] | None = None,
    roles: Mapping[str, str] | None = None,
    preset: str = "fast",
    seed: int = 0,
    device: str = "auto",
    scheduler: str = "",
    loss: str = "plain",
    trials: int = 0,
    folds: int = 0,
    limit: float = Contest.limit,
    **preparation: Any,
) -> Comparison:
    """`zayan compare` for a DataFrame or a file. The app shows it too, and no fit is made twice.

    `roles` gives columns a role, such as `{"field": "group"}`. The other keywords are those of `Contest`
    and of `Preparation`.
    """
    with given_dataset(data, target, test, roles) as dataset:
        names = chosen_models(models, len(partition(dataset).train))
        contest = Contest(names, loss, trials, folds, limit, Preparation(**preparation))
        plan = Plan(preset, seed, device)
        experiment, job_id = add(KIND, contest.title, dataset, plan, contest.options, scheduler)
    findings = finish(experiment, job_id)
    failures = findings.tables["failures"].set_index("name")["reason"].to_dict()
    board = scored(findings).set_index("name")
    return Comparison(board, findings.note, failures, _warnings(dataset), findings.tables)


def _warnings(dataset: Dataset) -> list[str]:
    schema = dataset.schema()
    unused = [f"Not used as features: {quoted(schema.unused)}."] if schema.unused else []
    return [*unused, *giveaways(dataset.source.load(), schema)["sentence"], *partition(dataset).warnings]


def scored(findings: Findings) -> pd.DataFrame:
    """A finished comparison's leaderboard. If every model failed, the first one's reason is the error."""
    if "leaderboard" not in findings.tables:
        first = findings.tables["failures"].iloc[0]
        raise ZayanError(f"No model gave a score. {failure_line(first['model'], first['reason'])}")
    return findings.tables["leaderboard"]


def failure_line(label: str, reason: str) -> str:
    return reason if reason.startswith(label) else f"{label}: {reason}"


def table_of(dataset: Dataset) -> tuple[str, str | None]:
    """Readings of one file share their rows, so they count as one table."""
    return dataset.source.digest, dataset.source.options.sheet


def series() -> list[list[Experiment]]:
    """The comparisons that were made on the same terms on several tables, the latest first."""
    found: dict[str, dict[tuple[str, str | None], Experiment]] = {}
    for each in list_experiments(KIND).values():
        terms = json.dumps([asdict(each.plan), each.options], sort_keys=True)
        found.setdefault(terms, {}).setdefault(table_of(each.dataset), each)
    return [sorted(tables.values(), key=lambda each: each.id) for tables in found.values() if len(tables) > 1]


def accuracies(results: Mapping[str, Findings]) -> pd.DataFrame:
    """A line for each model's label, and a column for each table on which any model was scored."""
    boards = {name: each.tables.get("leaderboard") for name, each in results.items()}
    return pd.DataFrame(
        {name: board.set_index("model")["accuracy"] for name, board in boards.items() if board is not None}
    )
