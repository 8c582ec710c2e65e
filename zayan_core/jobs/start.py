"""The two ways that a run comes to be: a training job, or an uploaded model."""

import tempfile
from pathlib import Path

from zayan_core.config import check_device
from zayan_core.files import write_whole
from zayan_core.presets import resolve_settings
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.jobs import add_job
from zayan_core.workspace.partition import partition
from zayan_core.workspace.runs import TRAIN, Plan, Run, add_run


def add_training(dataset: Dataset, plan: Plan, name: str | None = None) -> tuple[Run, int]:
    """Record a run and its job, which is yet to be launched. What cannot train is refused first."""
    check_device(plan.device)
    resolve_settings(plan.preset, plan.settings, *partition(dataset).train.shape)
    effort = [plan.settings["effort"]] if plan.settings.get("effort", "standard") != "standard" else []
    run = add_run(name or ", ".join([dataset.name, plan.preset, *effort]), dataset, plan)
    return run, add_job(run.id, TRAIN)


def add_model(data: bytes, name: str) -> Run:
    from zayan_core.classifier import load_model  # imports torch

    with tempfile.TemporaryDirectory() as scratch:
        write_whole(path := Path(scratch) / "model", data)
        model = load_model(path)
    run = add_run(name, None, Plan(model.preset))
    write_whole(run.model_path, data)
    return run
