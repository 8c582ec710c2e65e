"""A run's map: the one that was last asked for. A scene's map can be large, so no earlier one is kept."""

import io
import shutil
import zipfile
from pathlib import Path

from zayan_core.workspace.datasets import Source
from zayan_core.workspace.findings import Task
from zayan_core.workspace.jobs import Job, ask_to_stop, latest_jobs
from zayan_core.workspace.runs import Run
from zayan_core.workspace.store import file_path

SCENE = "scene"  # the kind of job that makes a map, and the name of its task


def scene_path(digest: str) -> Path:
    """Scenes are too large to load, so they are read where they are stored."""
    return file_path(digest)


def map_path(run: Run) -> Path:
    return run.folder / "map" / "map.tif"


def map_job(run: Run, scene: Source | None = None) -> Job | None:
    """The run's latest, unless that was for another `scene`."""
    job = latest_jobs(SCENE).get(run.id)
    return job if job and (scene is None or Task(job.task).options["digest"] == scene.digest) else None


def stop_mapping(run: Run) -> None:
    if (job := map_job(run)) and job.active:
        ask_to_stop(job.id)


def clear_map(run: Run) -> None:
    for summary in run.folder.glob(f"{SCENE}-*.zip"):
        summary.unlink()
    shutil.rmtree(map_path(run).parent, ignore_errors=True)


def zipped(files: dict[str, Path]) -> bytes:
    """By the name that each is to have. The rasters are compressed already."""
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name, path in files.items():
            archive.write(path, name)
    return buffer.getvalue()
