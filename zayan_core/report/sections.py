"""The sections that every run's report has."""

import hashlib
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from zayan_core.analysis import accuracy, confidence, scores
from zayan_core.analysis.wording import AGREEMENT, CLASS_SCORES, SCORES, percent_range, ranges
from zayan_core.charts import scores as charts
from zayan_core.charts.confidence import reliability_diagram
from zayan_core.charts.curves import loss_curves
from zayan_core.config import SETTINGS
from zayan_core.progress import duration
from zayan_core.report.blocks import Block, Chart, Facts, Heading, Matrix, Section, Table
from zayan_core.report.methods import methods
from zayan_core.tables.phrases import count, quoted
from zayan_core.tables.schema import Role
from zayan_core.workspace.datasets import Dataset, Source
from zayan_core.workspace.findings import Task, load_finding, load_note
from zayan_core.workspace.results import Results, load_results
from zayan_core.workspace.run_rows import RunRows, load_rows
from zayan_core.workspace.runs import Run, curves, final_of

IMPORTANCE = Task.of("importance", threshold=None)
_TABLED_CLASSES = 12  # a larger error matrix does not fit across a page, and is drawn instead
_NAMED_FEATURES = 300
_BARS = 15


@dataclass(frozen=True, eq=False)
class Scored:
    """A finished run, with all that was stored of it."""

    run: Run
    dataset: Dataset
    rows: RunRows
    results: Results

    @classmethod
    def of(cls, run: Run) -> "Scored":
        rows = load_rows(run)
        assert run.dataset, "a run with rows has a dataset"
        return cls(run, run.dataset, rows, load_results(run))

    @cached_property
    def held(self) -> scores.HeldOut:
        rows = self.rows
        return scores.HeldOut(rows.classes, rows.codes(rows.test), rows.proba, rows.test.groups)

    @cached_property
    def agreement(self) -> pd.DataFrame:
        return accuracy.map_agreement(self.held)

    @cached_property
    def model_hash(self) -> str:
        return hashlib.sha256(self.run.model_path.read_bytes()).hexdigest()


def method(scored: Scored) -> Section:
    blocks: list[Block] = [methods(scored.run, scored.rows, scored.results)]
    if (final := final_of(scored.run)) and final.has_model:
        blocks.append(
            f"For mapping, run {final.id} refitted this model on all labelled rows, the test rows included. "
            "It has no test score of its own: every score here is this run's."
        )
    return Section("Methods", blocks)


def data(scored: Scored) -> Section:
    rows, dataset, schema = scored.rows, scored.dataset, scored.rows.train.schema
    merged = {f"{label} as {name or 'unlabelled'}" for label, name in dataset.classes}
    edits = len(dataset.source.edits)
    facts = {
        **_file("Table", dataset.source),
        **(_file("Test file", dataset.test) if dataset.test else {}),
        "Corrected labels": f"{edits:,}, laid over the file above" * bool(edits),
        "Credit": dataset.credit,
        "Target": schema.target,
        "Features": f"{len(schema.feature_names):,}, which are named at the end",
        "Group": schema.group or "",
        "Coordinates": ", ".join(filter(None, (schema.x, schema.y))),
        "Not used": quoted(schema.named(Role.id, Role.ignored)),
        "Labels read": ", ".join(sorted(merged)),
        "Classes left out": ", ".join(schema.left_out),
        "Unlabelled rows": f"{len(rows.unlabelled):,}" * bool(len(rows.unlabelled)),
        "Split": scored.results.method,
    }
    return Section("Data and split", [Facts(facts), Table(_class_sizes(rows), "Rows of each class.")])


def _file(name: str, source: Source) -> dict[str, str]:
    return {name: source.name, f"{name} SHA-256": source.digest}


def _class_sizes(rows: RunRows) -> pd.DataFrame:
    sizes: dict[str, list] = {"Class": [*rows.classes, "All"]}
    for name, part in (("Training", rows.train), ("Test", rows.test)):
        codes = rows.codes(part)
        sizes[f"{name} rows"] = [*np.bincount(codes, minlength=len(rows.classes)), len(part)]
        if part.schema.group:
            groups = pd.Series(part.groups).groupby(codes).nunique()
            sizes[f"{name} groups"] = [
                *groups.reindex(range(len(rows.classes)), fill_value=0),
                len(set(part.groups)),
            ]
    return pd.DataFrame(sizes)


def assessment(scored: Scored) -> Section:
    results = scored.results
    by_class = results.by_class.join(scores.class_auc(scored.held).drop(columns="class"))
    shown = by_class[["class"]].set_axis(["Class"], axis="columns")
    shown = shown.assign(**{label: ranges(by_class, name) for name, label in CLASS_SCORES.items()})
    macros = {
        label: percent_range(*results.overall.loc[name])
        for name, (label, _) in SCORES.items()
        if name != "accuracy"
    }
    blocks: list[Block] = [
        "Every figure comes from the test rows, with its 95% interval in brackets. It holds for new rows "
        "like these, in the same mix of classes; another season, sensor or region can do much worse.",
        Chart(
            charts.model_comparison(results.accuracy, results.rivals),
            "ZAYAN beside a random forest, and beside always answering the commonest class.",
        ),
        Facts(macros, dense=True),
        Heading("Error matrix"),
        _matrix(results.confusion),
        " ".join(
            f"{label}: {about[0].lower()}{about[1:]}"
            for label, about in (AGREEMENT["quantity"], AGREEMENT["allocation"])
        ),
        Heading("Each class"),
        Table(
            shown,
            "Producer's accuracy is how much of a class was found; user's accuracy is how often a "
            "prediction of it is right.",
        ),
        Heading("Confidence"),
        _reliability(scored.held),
    ]
    return Section("Accuracy", blocks)


def _matrix(counts: pd.DataFrame) -> Block:
    caption = "Test rows by their reference class (down) and predicted class (across)."
    if len(counts) > _TABLED_CLASSES:
        return Chart(charts.error_matrix(counts), caption)
    return Matrix(accuracy.error_matrix(counts), caption)


def _reliability(held: scores.HeldOut) -> Chart:
    line = confidence.calibration(held, 10).iloc[0]
    return Chart(
        reliability_diagram(confidence.reliability(held, 10)).update_layout(height=320),
        "On the dotted line, 80% confidence means right 80% of the time. The calibration error (ECE) is "
        f"{percent_range(line['ece'], line['ece_low'], line['ece_high'])}; chance alone would give a perfect "
        f"model about {line['ece_by_chance']:.1%}.",
    )


def importance(scored: Scored) -> Section:
    found = load_finding(scored.run, IMPORTANCE, "importance")
    top = found.sort_values("accuracy", ascending=False, kind="stable").head(_BARS)
    part = f" The top {_BARS} of {len(found):,} are drawn, and some are there by luck." * (len(found) > _BARS)
    caption = (
        "The accuracy that is lost when a feature is shuffled. A grey bar cannot be told from no loss. Near "
        f"copies cover for each other, so a short bar does not make a feature useless.{part} "
        f"{load_note(scored.run, IMPORTANCE)}"
    )
    figure = charts.importance(top, "accuracy", "Accuracy lost, in points, with 95% interval")
    return Section("Feature importance", [Chart(figure, caption)])


def training(scored: Scored) -> Section:
    run, results = scored.run, scored.results
    caption = (
        "Stage 1 learns an embedding for each feature, and stage 2 the classes. The validation curves come "
        "from training rows that were set aside: they are a guide, not a score."
    )
    return Section(
        "Training",
        [
            f"Fitting {count(results.train_rows, 'row')} took {duration(results.fit_seconds)}.",
            Chart(loss_curves({run.name: curves(run.id)}), caption),
        ],
    )


def _names(names: list[str]) -> str:
    more = len(names) - _NAMED_FEATURES
    return ", ".join(names[:_NAMED_FEATURES]) + f" and {more:,} more" * (more > 0)


def record(scored: Scored) -> Section:
    run, results, schema = scored.run, scored.results, scored.rows.train.schema
    settings = {
        name: f"{results.settings[name]}{' *' * (name in run.plan.settings)}"
        for name in SETTINGS
        if name in results.settings
    }
    versions = (
        Facts(results.versions, dense=True) if results.versions else "They were not recorded for this run."
    )
    return Section(
        "Settings and versions",
        [
            Facts(
                {"Preset": run.plan.preset, "Seed": str(run.plan.seed), "Model SHA-256": scored.model_hash}
            ),
            Heading("Settings"),
            "Under the names that Python takes."
            + " A star marks a choice of your own." * bool(run.plan.settings),
            Facts(settings, dense=True),
            Heading("Versions at training"),
            versions,
            Heading("Features"),
            Facts(
                {
                    "Numbers": _names(schema.named(Role.numeric)),
                    "Categories": _names(schema.named(Role.category)),
                }
            ),
        ],
    )
