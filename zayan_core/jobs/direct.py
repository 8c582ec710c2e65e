"""Experiments from Python: the app's own jobs, run in the caller's process."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.jobs.experiment import add, finish, module_of
from zayan_core.workspace.datasets import Dataset, add_dataset
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.incoming import incoming, read_file
from zayan_core.workspace.runs import Plan

Data: TypeAlias = pd.DataFrame | Path | str
_KINDS = ("cv", "spatial", "ablation", "tuning")


def run_experiment(
    kind: str,
    data: Data,
    target: str,
    *,
    test: Data | None = None,
    roles: Mapping[str, str] | None = None,
    preset: str = "fast",
    settings: Mapping[str, Any] | None = None,
    seed: int = 0,
    device: str = "auto",
    scheduler: str = "",
    **options: Any,
) -> Findings:
    """`zayan cv`, `ablate` or `tune` for a DataFrame or a file. The app shows it too.

    `roles` gives columns a role, such as `{"field": "group"}`. `options` are those of the kind's `run`.
    """
    if kind not in _KINDS:
        raise ZayanError(f"The kind must be one of {', '.join(_KINDS)}, not {kind!r}.")
    plan = Plan(preset, seed, device, dict(settings or {}))
    with given_dataset(data, target, test, roles) as dataset:
        experiment, job_id = add(kind, module_of(kind).title(options), dataset, plan, options, scheduler)
    return finish(experiment, job_id)


@contextmanager
def given_dataset(
    data: Data, target: str, test: Data | None, roles: Mapping[str, str] | None
) -> Iterator[Dataset]:
    """The tables as a dataset, which the workspace keeps unless the block refuses it."""
    files = (_file(rows, name) for rows, name in ((data, "table"), (test, "test")) if rows is not None)
    with incoming(files) as sources:
        table, tested = sources[0].load(), sources[1] if sources[1:] else None
        chosen = tuple((table.column(name), role) for name, role in (roles or {}).items())
        yield (
            dataset := Dataset(Path(sources[0].name).stem, sources[0], tested, table.column(target), chosen)
        )
        add_dataset(dataset)


def _file(rows: Data, name: str) -> tuple[bytes, str]:
    if isinstance(rows, pd.DataFrame):
        return rows.to_csv(index=False).encode(), f"{name}.csv"
    return read_file(Path(rows))
