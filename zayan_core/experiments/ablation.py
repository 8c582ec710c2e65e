"""Ablations: variants of one model on shared folds and seeds, each paired with the full model."""

import json
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from zayan_core.analysis.intervals import NOT_ESTIMABLE, Resampler
from zayan_core.analysis.wording import ranges
from zayan_core.config import SETTINGS
from zayan_core.errors import ZayanError
from zayan_core.experiments.rounds import Rounds, expected_rounds, first_error
from zayan_core.experiments.runner import Runner
from zayan_core.experiments.tasks import Outcome
from zayan_core.experiments.variants import CURVES, Variant, curve_variants, sweep_variants, table_variants
from zayan_core.presets import check_names
from zayan_core.tables.phrases import count, listing
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.runs import Plan

BETTER, WORSE, NOISE, SAME, FAILED = "Better", "Worse", "Within noise", "Same as the full model", "Failed"


def title(study: dict[str, Any]) -> str:
    if study.get("curve") in CURVES:
        return CURVES[study["curve"]].title
    if sweep := study.get("sweep"):
        check_names(dict(sweep))
        return "Sweep of " + " and ".join(SETTINGS[name].title for name, _ in sweep)
    return "Ablation table" + (f" of {count(len(study['only']), 'variant')}" if study.get("only") else "")


def _variants(
    plan: Plan,
    shape: tuple[int, int],
    largest_class: int,
    unlabelled: bool,
    only: list[str] | None = None,
    sweep: list[Any] | None = None,
    curve: str | None = None,
) -> list[Variant]:
    if sum(each is not None for each in (only, sweep, curve)) > 1:
        raise ZayanError("Choose one of some variants, a sweep and a curve.")
    if curve:
        return curve_variants(plan, shape, curve, largest_class)
    return sweep_variants(plan, shape, sweep) if sweep else table_variants(plan, shape, only, unlabelled)


def expected_fits(
    shape: tuple[int, int], plan: Plan, folds: int = 5, repeats: int = 1, **study: Any
) -> list[float]:
    candidates = {
        each.candidate.text: each.candidate for each in _variants(plan, shape, shape[0] // 2, False, **study)
    }
    return [
        seconds for each in candidates.values() for seconds in expected_rounds(each, shape, folds, repeats)
    ]


def run(runner: Runner, plan: Plan, folds: int = 5, repeats: int = 1, **study: Any) -> Iterator[Findings]:
    """`study` is nothing for the ablation table, or one of `only` (keys of switches), `sweep` (one or two
    pairs of a setting and its values) and `curve` (a key of `CURVES`).

    The tables are `variants`, in which unfinished ones have no scores, `classes`, `axes` and `summary`.
    """
    samples, rounds = runner.samples, Rounds(runner.samples, folds, plan.seed, repeats)
    largest = np.bincount(rounds.truth).max() * (folds - 1) // folds
    variants = _variants(plan, samples.shape, largest, len(samples.unlabelled) > 0, **study)
    scores, size = _Scores(rounds, variants), len(rounds.splits)
    for outcomes in runner.watch([task for each in variants for task in rounds.tasks(each.candidate)]):
        if not study.get("curve") and (error := first_error(outcomes[:size])):
            raise ZayanError(error)
        scores.update([outcomes[start : start + size] for start in range(0, len(outcomes), size)])
        table = scores.table()
        tables = {
            "variants": table,
            "classes": scores.classes(),
            "axes": _axes(study),
            "summary": _summary(table),
        }
        yield Findings(tables, _verdict(table, bool(study.get("curve"))) if all(outcomes) else "")


class _Scores:
    """Each variant is scored once, when it and the one that it is compared with have all their folds."""

    def __init__(self, rounds: Rounds, variants: list[Variant]) -> None:
        self.rounds, self.variants = rounds, variants
        self.lines: dict[int, dict[str, Any]] = {}
        self.class_lines: list[dict[str, Any]] = []

    def update(self, outcomes: list[list[Outcome | None]]) -> None:
        for number, variant in enumerate(self.variants):
            own, other = outcomes[number], outcomes[variant.against]
            if number in self.lines or not all(own + other):
                continue
            proba, full = self.rounds.proba(own), self.rounds.proba(other)
            if proba is None or full is None:
                self.lines[number] = {"verdict": FAILED, "error": first_error(own + other)}
            else:
                seconds = np.mean([outcome.seconds for outcome in own if outcome])
                self.lines[number] = {"seconds": seconds} | self._score(number, proba, full)

    def _score(self, number: int, proba: np.ndarray, full: np.ndarray) -> dict[str, Any]:
        folding, same = self.rounds.folding, np.array_equal(proba, full)
        hits, full_hits = (each.argmax(axis=2) == self.rounds.truth for each in (proba, full))
        change = NOT_ESTIMABLE if same else folding.difference(hits, full_hits)
        for name, rows, resampler in self._by_class:
            own, other = hits[:, rows].mean(axis=0), full_hits[:, rows].mean(axis=0)
            line = {"variant": number, "class": name, "rows": len(own), "recall": own.mean()}
            self.class_lines.append(line | resampler.difference(own, other).columns("change"))
        verdict = SAME if same else BETTER if change.low > 0 else WORSE if change.high < 0 else NOISE
        scores = folding.accuracy(hits).columns("accuracy") | change.columns("change")
        return (
            scores
            | {"spread": folding.by_fold(hits).std(), "verdict": verdict}
            | ({"change": 0.0} if same else {})
        )

    @cached_property
    def _by_class(self) -> list[tuple[str, np.ndarray, Resampler]]:
        truth, groups = self.rounds.truth, self.rounds.folding.groups
        return [
            (self.rounds.samples.classes[code], truth == code, Resampler(groups[truth == code], draws=200))
            for code in np.unique(truth)
        ]

    def table(self) -> pd.DataFrame:
        blank = NOT_ESTIMABLE.columns("accuracy") | NOT_ESTIMABLE.columns("change")
        blank |= {"spread": np.nan, "seconds": np.nan}
        return pd.DataFrame(
            {"name": each.name, "x": each.x, "y": each.y, "against": each.against, "verdict": "", "error": ""}
            | {"changes": json.dumps(each.changes), **blank, **self.lines.get(number, {})}
            for number, each in enumerate(self.variants)
        )

    def classes(self) -> pd.DataFrame:
        columns = ["variant", "class", "rows", "recall", *NOT_ESTIMABLE.columns("change")]
        return pd.DataFrame(self.class_lines, columns=columns)


def _axes(study: dict[str, Any]) -> pd.DataFrame:
    """What `x` and `y` stand for."""
    titles = [SETTINGS[name].title for name, _ in study.get("sweep") or ()]
    kind = "curve" if study.get("curve") else ("table", "sweep", "grid")[len(titles)]
    x, y, *_ = [CURVES[study["curve"]].axis, ""] if kind == "curve" else [*titles, "", ""]
    return pd.DataFrame([{"kind": kind, "x": x, "y": y}])


def _summary(table: pd.DataFrame) -> pd.DataFrame:
    done = table[table["verdict"] != ""]
    compared, scored = done["against"] != done.index, done["verdict"] != FAILED
    columns = {
        "Variant": done["name"],
        "Accuracy (95% interval)": np.where(scored, ranges(done, "accuracy"), ""),
        "Change in points (95% interval)": np.where(compared & scored, ranges(done, "change", "points"), ""),
        "Verdict": done["verdict"].where(compared, "").where(scored, "Failed: " + done["error"]),
    }
    return pd.DataFrame(columns)


def _verdict(table: pd.DataFrame, curve: bool) -> str:
    compared = table[(table["against"] != table.index) & (table["verdict"] != SAME)]
    full, sentences = table.iloc[0], []
    if not curve:
        sentences.append(
            f"The full model is right on {full['accuracy']:.1%} of the rows in cross-validation."
        )
    for verdict in (WORSE, BETTER):
        found = compared[compared["verdict"] == verdict].sort_values("change", key=abs, ascending=False)
        if len(found):
            names = listing([f"“{name}”" for name in found["name"]])
            sentences.append(f"Clearly {verdict.lower()}{' than the full model' * curve}: {names}.")
    if len(quiet := compared[compared["verdict"] == NOISE]):
        margin = 100 * (quiet["change_high"] - quiet["change_low"]).median() / 2
        sentences.append(
            f"For {len(quiet)} of {count(len(compared), 'variant')} the difference is within noise, "
            f"which here is about {margin:.1f} points either way."
        )
    if failed := (table["verdict"] == FAILED).sum():
        sentences.append(f"{count(failed, 'variant')} could not be fitted.")
    return " ".join(sentences)
