"""A run's labelling studies. An open one stays blind: nothing is read of its key, answers or annotators."""

import pandas as pd

from zayan_core.charts.labelling import paired_accuracy
from zayan_core.labelling import tables
from zayan_core.labelling.scoring import score_study
from zayan_core.labelling.verdict import caveats, verdict
from zayan_core.report.blocks import Block, Chart, Heading, Section, Table, Warnings
from zayan_core.report.sections import Scored
from zayan_core.tables.phrases import count
from zayan_core.workspace.studies import Study, list_studies

_COLUMNS = [
    "Annotator",
    "Rows given a class",
    "Human accuracy",
    "Model on the same rows",
    "Cohen's kappa",
    "Result",
]


def studies(scored: Scored) -> Section:
    ours = [each for each in reversed(list_studies().values()) if each.design.run == scored.run.id]
    return Section("Human vs model", [block for each in ours for block in _study(each)])


def _study(study: Study) -> list[Block]:
    heading = Heading(f"Study {study.id}: {study.name}")
    if not study.closed:
        return [
            heading,
            f"This study of {count(study.design.rows, 'row')} is still open, so it has no scores yet.",
        ]
    scores = score_study(study)
    blocks: list[Block] = [heading, verdict(scores), Warnings(caveats(scores))]
    if raters := [each for each in scores.raters if len(each.rows)]:
        blocks += [
            Chart(
                paired_accuracy(tables.accuracies(scores)), "Each annotator, and the model on the same rows."
            ),
            Table(pd.DataFrame(map(tables.readable, raters))[_COLUMNS], "Kappa is agreement with the model."),
        ]
    return [*blocks, " ".join(tables.method(scores))]
