"""The finished experiments on a run's dataset. Each kind gives its own sentence, table and chart."""

import json
from importlib import import_module
from typing import Any

import pandas as pd

from zayan_core.report.blocks import Block, Chart, Heading, Section, Table, Warnings
from zayan_core.report.sections import Scored
from zayan_core.tables.phrases import count
from zayan_core.workspace.experiments import Experiment, list_experiments
from zayan_core.workspace.runs import Plan
from zayan_core.workspace.versions import FLATTERS_FOLDS

_TITLES = {
    "cv": "Cross-validation",
    "spatial": "Spatial check",
    "ablation": "Ablation",
    "tuning": "Tuning",
    "compare": "Comparison",
}


def experiments(scored: Scored) -> Section:
    ours = [each for each in reversed(list_experiments().values()) if scored.dataset.reads_like(each.dataset)]
    blocks = [block for each in ours if each.finished for block in _experiment(each, scored.run.plan)]
    if blocks and scored.dataset.source.edits:
        blocks.insert(0, Warnings([FLATTERS_FOLDS]))
    if unfinished := sum(not each.finished for each in ours):
        blocks.append(f"Left out: {count(unfinished, 'unfinished experiment')} on this table.")
    return Section("Experiments", blocks)


def _experiment(experiment: Experiment, ours: Plan) -> list[Block]:
    findings = experiment.findings()
    assert findings, "a finished experiment has findings"
    figure = import_module(f"zayan_core.charts.{experiment.kind}").main_chart(findings.tables)
    title = _TITLES.get(experiment.kind, experiment.kind.capitalize())
    return [
        Heading(experiment.name if experiment.name.startswith(title) else f"{title}: {experiment.name}"),
        findings.note,
        Table(findings.tables["summary"], _started_from(experiment.plan, ours)),
        Chart(figure, ""),
        *([_best_settings(findings.tables["trials"])] if experiment.kind == "tuning" else []),
    ]


def _best_settings(trials: pd.DataFrame) -> str:
    best = json.loads(trials.loc[trials["best"], "values"].item())
    return f"The best trial had {_settings(best)}."


def _settings(values: dict[str, Any]) -> str:
    return ", ".join(f"{name} = {value}" for name, value in values.items())


def _started_from(plan: Plan, ours: Plan) -> str:
    settings = _settings(plan.settings)
    same = (plan.preset, plan.settings) == (ours.preset, ours.settings)
    return (
        f"Preset {plan.preset}, seed {plan.seed}{f', with {settings}' * bool(settings)}."
        + " These are not this run's settings." * (not same)
    )
