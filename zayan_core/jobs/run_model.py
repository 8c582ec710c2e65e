"""A run's model together with its area of applicability, which is worked out once and then kept."""

from contextlib import suppress
from filecmp import cmp
from pathlib import Path
from typing import TYPE_CHECKING

from zayan_core.errors import ZayanError
from zayan_core.workspace.run_rows import all_labelled, load_rows
from zayan_core.workspace.runs import Run, list_runs

if TYPE_CHECKING:
    from zayan_core.classifier import ZayanClassifier


def has_rows(run: Run) -> bool:
    """False for a model that was uploaded without its training rows."""
    return run.dataset is not None or run.model_with_rows_path.exists()


def model_file(run: Run, *, training_rows: bool = False) -> bytes:
    """The file that leaves the workspace."""
    if training_rows:
        open_model(run)
    return (run.model_with_rows_path if training_rows else run.model_path).read_bytes()


def open_model(run: Run, device: str = "auto") -> "ZayanClassifier":
    from zayan_core.classifier import load_model  # imports torch

    if run.model_with_rows_path.exists():
        return load_model(run.model_with_rows_path, device)
    model = load_model(run.model_path, device)
    if run.dataset:
        if run.plan.final:
            rows = all_labelled(run.dataset)
            model.fit_applicability(rows.features, rows.labels, groups=rows.groups)
        else:
            train = load_rows(run).train
            model.fit_applicability(train.features(), train.labels, groups=train.groups)
        model.save(run.model_with_rows_path, training_rows=True)
    return model


def run_of_file(path: Path) -> Run | None:
    """The run of this workspace that a model file was saved from, if its training rows are still here."""
    with suppress(ZayanError, OSError):  # a model file must work where there can be no workspace
        runs = (run for run in list_runs().values() if run.has_model and has_rows(run))
        return next((run for run in runs if cmp(run.model_path, path, shallow=False)), None)
    return None
