"""How a run comes to be, from a training job or an uploaded model, and how a diagnostic is asked for."""

import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from zayan_core.config import check_device
from zayan_core.errors import ZayanError
from zayan_core.files import write_whole
from zayan_core.presets import resolve_settings
from zayan_core.tables.schema import Role
from zayan_core.workspace.datasets import Dataset, Source
from zayan_core.workspace.findings import DIAGNOSE, Task
from zayan_core.workspace.jobs import add_job, add_task
from zayan_core.workspace.maps import SCENE
from zayan_core.workspace.partition import partition
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.runs import TRAIN, Plan, Run, add_run, set_new_rows


def add_training(dataset: Dataset, plan: Plan, name: str | None = None) -> tuple[Run, int]:
    """Record a run and its job, which is yet to be launched. What cannot train is refused first."""
    check_device(plan.device)
    resolve_settings(plan.preset, plan.settings, *partition(dataset).train.shape)
    effort = [plan.settings["effort"]] if plan.settings.get("effort", "standard") != "standard" else []
    run = add_run(name or ", ".join([dataset.name, plan.preset, *effort]), dataset, plan)
    return run, add_job(run.id, TRAIN)


def add_final(run: Run) -> tuple[Run, int]:
    """Record the refit of a scored run on all its labelled rows, and its job, which is yet to be launched."""
    if not run.scored:
        raise ZayanError(f"Run {run.id} has no test score, so there is nothing to refit as a final model.")
    final = add_run(f"{run.name}, final", run.dataset, replace(run.plan, final=True, scored_run=run.id))
    if run.new_rows:
        set_new_rows(final, run.new_rows)
    return final, add_job(final.id, TRAIN)


def with_features(run: Run, kept: set[str]) -> Dataset:
    """The run's dataset with only these features. Every role is spelled out, so that none is guessed anew."""
    assert run.dataset, "only runs with a dataset have features to drop"
    schema = load_rows(run).train.schema
    dropped = dict.fromkeys(set(schema.feature_names) - kept, Role.ignored)
    roles = tuple(
        (name, str(role)) for name, role in (schema.roles | dropped).items() if name != schema.target
    )
    return replace(run.dataset, target=schema.target, roles=roles)


def add_diagnosis(run: Run, task: Task) -> int | None:
    """Record a job, which is yet to be launched; None if it is under way already."""
    return add_task(run.id, DIAGNOSE, task.text)


def add_mapping(run: Run, scene: Source, choices: dict[str, Any]) -> int | None:
    """As `add_diagnosis`, for a map. `choices` are options of `classify_scene`."""
    return add_task(run.id, SCENE, Task.of(SCENE, digest=scene.digest, file=scene.name, **choices).text)


def add_model(data: bytes, name: str) -> Run:
    from zayan_core.classifier import load_model  # imports torch

    with tempfile.TemporaryDirectory() as scratch:
        write_whole(path := Path(scratch) / "model", data)
        model = load_model(path)
    run = add_run(name, None, Plan(model.preset, final="final" in model.metadata_))
    if model.area_:
        write_whole(run.model_with_rows_path, data)
        model.save(run.model_path)
    else:
        write_whole(run.model_path, data)
    return run
