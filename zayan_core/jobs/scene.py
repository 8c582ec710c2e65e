"""The mapping job: classify an uploaded scene, and store the map and what it shows."""

import json

import pandas as pd

from zayan_core.jobs.run_model import open_model
from zayan_core.jobs.runner import Reporter
from zayan_core.maps.classify import classify_scene
from zayan_core.maps.summary import SceneMap
from zayan_core.workspace.findings import Findings, Task, load_finding, load_note, save_findings
from zayan_core.workspace.jobs import get_job
from zayan_core.workspace.maps import clear_map, map_path, scene_path
from zayan_core.workspace.runs import Run

_PLAIN = ("bands", "nodata", "blank", "confidence", "outside", "warnings")


def work(run: Run, report: Reporter) -> None:
    job = get_job(report.job_id)
    assert job, "a job that takes reports exists"
    task = Task(job.task)
    options = task.options
    path, name = scene_path(options.pop("digest")), options.pop("file")
    with report.turn("scenes", "Waiting for another scene to finish"):
        report("Loading the model", 0)
        model = open_model(run)
        clear_map(run)
        map_path(run).parent.mkdir()
        found = classify_scene(model, path, map_path(run), **options, name=name, watcher=report)
        _save(run, task, found)


def _save(run: Run, task: Task, found: SceneMap) -> None:
    tables = {
        "classes": found.classes,
        "preview": pd.DataFrame(found.preview.reshape(len(found.preview), -1).T),
    }
    plain = {name: getattr(found, name) for name in _PLAIN} | {"shape": found.preview.shape}
    shifts = {} if found.shifts is None else {"shifts": found.shifts}
    save_findings(run, task, Findings(tables | shifts, json.dumps(plain)))


def load_map(run: Run, task: Task) -> SceneMap:
    plain = json.loads(load_note(run, task))
    preview = load_finding(run, task, "preview").to_numpy().T.reshape(plain.pop("shape"))
    shifts = None if plain["outside"] is None else load_finding(run, task, "shifts")
    return SceneMap(load_finding(run, task, "classes"), **plain, shifts=shifts, preview=preview)
