"""The training job: fit ZAYAN and a random forest on the same rows, score both, and store it all.

A final model is fitted on every labelled row instead, and nothing is scored.
"""

import hashlib
import time
from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd

from zayan_core.analysis import scores
from zayan_core.analysis.predictions import remember_reading
from zayan_core.analysis.verdict import verdict
from zayan_core.baselines.forest import Forest, rows_a_tree
from zayan_core.classifier import ZayanClassifier
from zayan_core.experiments.folds import Fit, Fold, fit_fold
from zayan_core.jobs.runner import Reporter
from zayan_core.maps.legend import remember_legend
from zayan_core.model.devices import choose_device, queue_name
from zayan_core.progress import STAGES, Progress
from zayan_core.tables.giveaways import giveaways
from zayan_core.workspace.datasets import Dataset
from zayan_core.workspace.partition import Partition, partition
from zayan_core.workspace.results import FOREST, GUESSING, Results, load_results, save_results
from zayan_core.workspace.run_rows import all_labelled, save_rows
from zayan_core.workspace.runs import NO_SCORE, Run, add_points, scored_run_of

_BAR = {"pretraining": (0.02, 0.1), "training": (0.1, 0.92)}  # each stage's stretch of the progress bar
_REPORT_SECONDS = 0.2


def work(run: Run, report: Reporter) -> None:
    assert run.dataset, "only runs with a dataset are trained"
    plan = run.plan
    estimator = ZayanClassifier(plan.preset, device=plan.device, random_state=plan.seed, **plan.settings)
    with report.turn(queue_name(choose_device(plan.device))):
        report("Reading the table", 0)
        (_fit_final if plan.final else _fit_and_score)(run, run.dataset, estimator, report)


def _fit_and_score(run: Run, dataset: Dataset, estimator: ZayanClassifier, report: Reporter) -> None:
    split = partition(dataset)
    train, test, unlabelled = (rows.features() for rows in (split.train, split.test, split.unlabelled))
    fold = Fold(train, split.train.labels, test, split.classes, split.train.groups, unlabelled)
    fit = fit_fold(estimator, fold, _Curves(run, report))
    report("Fitting a random forest to compare with", _BAR["training"][1])
    forest = fit_fold(Forest(run.plan.seed), fold).proba
    report("Scoring the test rows", 0.98)
    _save_model(run, dataset, fit.model)
    save_rows(run, split, fit.proba, forest)
    save_results(run, _score(split, fit, forest))


def _fit_final(run: Run, dataset: Dataset, model: ZayanClassifier, report: Reporter) -> None:
    scored, rows = scored_run_of(run), all_labelled(dataset)
    earlier = f" The run that it repeats was reported as: “{verdict(load_results(scored))}”" if scored else ""
    curves = _Curves(run, report)
    model.fit(rows.features, rows.labels, groups=rows.groups, X_unlabelled=rows.unlabelled, callback=curves)
    model.metadata_["final"] = NO_SCORE + earlier
    _save_model(run, dataset, model)


def _save_model(run: Run, dataset: Dataset, model: ZayanClassifier) -> None:
    remember_reading(model, dataset.schema(), dataset.source.options)
    remember_legend(model, dataset.source.original.load(), dataset.schema())
    model.save(run.model_path)


class _Curves:
    """Passes training's progress on a few times a second, with the time left at the stage's pace so far."""

    def __init__(self, run: Run, report: Reporter) -> None:
        self.run, self.report, self.reported, self.began = run, report, 0.0, 0.0
        self.points: list[dict[str, Any]] = []

    def __call__(self, progress: Progress) -> None:
        now, step, total = time.monotonic(), progress.step, progress.total
        self.began = now if step == 1 else self.began
        self.points += [progress.point] if progress.metrics else []
        if now - self.reported < _REPORT_SECONDS and step < total:
            return
        add_points(self.run.id, self.points)
        self.points, self.reported = [], now
        # Pretraining is short, and its pace says nothing of the training that follows.
        left = (
            (now - self.began) / (step - 1) * (total - step)
            if progress.stage == "training" and step > 2
            else None
        )
        start, end = _BAR[progress.stage]
        self.report(STAGES[progress.stage], start + (end - start) * step / total, left)


def _score(split: Partition, fit: Fit, forest: np.ndarray) -> Results:
    truth = pd.Index(split.classes).get_indexer(split.test.labels)
    held = scores.HeldOut(split.classes, truth, fit.proba, split.test.groups)
    commonest = pd.Series(split.train.labels).mode()[0]
    rivals = {FOREST: forest.argmax(axis=1), GUESSING: np.full(len(truth), split.classes.index(commonest))}
    identity = split.test.source.digest.encode() + split.test.positions.tobytes() + truth.tobytes()
    return Results(
        overall=scores.overall_scores(held),
        by_class=scores.class_scores(held),
        confusion=scores.confusion(held),
        rivals=scores.rival_scores(held, rivals),
        commonest=commonest,
        method=split.method + _forest_note(len(split.train), len(fit.model.classes_)),
        warnings=split.warnings,
        giveaways=_giveaways(split),
        test_set=hashlib.sha256(identity).hexdigest(),
        train_rows=len(split.train),
        fit_seconds=fit.seconds,
        settings=asdict(fit.model.settings_),
    )


def _forest_note(rows: int, classes: int) -> str:
    drawn = rows_a_tree(rows, classes)
    return f" Each of the forest's 100 trees drew {drawn:,} of the training rows." if drawn < rows else ""


def _giveaways(split: Partition) -> list[str]:
    return giveaways(split.train.source.load(), split.train.schema)["sentence"].head(3).tolist()
