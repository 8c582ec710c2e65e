"""A comparison's tables, as they fill in. Each model is scored once, when its last fit is there."""

import json
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from zayan_core.analysis import leaderboard as lb
from zayan_core.analysis.cross_validation import Folding
from zayan_core.analysis.ranking import roc_curves
from zayan_core.analysis.scores import HeldOut, class_auc, confusion
from zayan_core.analysis.standings import one_table
from zayan_core.analysis.wording import p_text, ranges
from zayan_core.experiments.contest import WEIGHTED, Entrant
from zayan_core.experiments.samples import Samples, Split
from zayan_core.experiments.tasks import Outcome
from zayan_core.workspace.findings import Findings

_DETAILS = ("roc", "auc", "confusions", "folds")


class Scoreboard:
    """The tables are `about`, `classes`, `failures` and `summary`; and, once a model has a score,
    `leaderboard`, `pairs`, `weighting`, `roc`, `auc`, `confusions` and `folds`."""

    def __init__(self, samples: Samples, splits: list[Split], entrants: list[Entrant]) -> None:
        self.samples, self.splits, self.entrants = samples, splits, entrants
        self.answers: dict[str, HeldOut] = {}
        self.lines: dict[str, dict[str, Any]] = {}
        self.details: dict[str, list[pd.DataFrame]] = {name: [] for name in _DETAILS}
        self.failures: dict[str, str] = {}

    @property
    def waiting(self) -> list[Entrant]:
        return [each for each in self.entrants if each.label not in self.answers | self.failures]

    def fail(self, entrant: Entrant, reason: str) -> None:
        self.failures[entrant.label] = reason

    def add(
        self, entrant: Entrant, outcomes: list[Outcome], tuned: list[dict[str, Any]] | None = None
    ) -> None:
        """One outcome for each split. A model that misses a fold gets no score, lest it skip the hard one."""
        answers = [outcome.proba for outcome in outcomes if outcome.proba is not None]
        if len(answers) < len(self.splits):
            self.fail(entrant, next(outcome.error for outcome in outcomes if outcome.error))
            return
        held = self.answers[entrant.label] = self._held(answers)
        line: dict[str, Any] = {"name": entrant.name, **lb.score_line(held)}
        by_fold = self._folding.by_fold(held.hits[None])
        if len(self.splits) > 1:
            line |= self._folding.accuracy(held.hits[None]).columns("accuracy")
            line |= {"fold_mean": by_fold.mean(), "fold_std": by_fold.std()}
        line["seconds"] = np.mean([outcome.seconds for outcome in outcomes])
        self.lines[entrant.label] = line | ({"tuned": json.dumps(tuned)} if tuned else {})
        counts = confusion(held).stack().rename("rows").reset_index()
        folds = pd.DataFrame({"fold": np.arange(len(by_fold)) + 1, "accuracy": by_fold})
        tables = roc_curves(held), class_auc(held), counts[counts["rows"] > 0], folds
        for name, table in zip(_DETAILS, tables, strict=True):
            self.details[name].append(table.assign(model=entrant.label))

    def findings(self) -> Findings:
        failed = [(each.name, each.label) for each in self.entrants if each.label in self.failures]
        failures = pd.DataFrame(failed, columns=["name", "model"])
        about = {"rows": len(self._guesses.truth), "guessing": self._guesses.hits.mean()}
        tables = {
            "about": pd.DataFrame([about | {"waiting": len(self.waiting)}]),
            "classes": pd.DataFrame({"class": self.samples.classes}),
            "failures": failures.assign(reason=[self.failures[label] for _, label in failed]),
        }
        if not self.answers:
            tables["summary"] = tables["failures"][["model", "reason"]].rename(columns=str.capitalize)
            return Findings(tables, "" if self.waiting else "No model gave a score.")
        board = lb.leaderboard(self.lines, self.answers)
        tables |= {name: pd.concat(parts, ignore_index=True) for name, parts in self.details.items()}
        tables |= {
            "leaderboard": board,
            "summary": _summary(board, failures["model"]),
            "pairs": lb.mcnemar_pairs({label: self.answers[label] for label in board["model"]}),
            "weighting": self._weighting(board),
        }
        return Findings(tables, one_table(board) + self._against_guessing(board))

    def _held(self, answers: list[np.ndarray]) -> HeldOut:
        held = self.samples.held(self.splits, answers)
        vars(held)["resampler"] = self._guesses.resampler  # it may take 100 MB, so the models share one
        return held

    @cached_property
    def _guesses(self) -> HeldOut:
        """Always answering the commonest class of the training rows."""
        commonest = [np.bincount(self.samples.codes[split.train]).argmax() for split in self.splits]
        sure = np.eye(len(self.samples.classes), dtype=np.float32)
        pairs = zip(commonest, self.splits, strict=True)
        return self.samples.held(self.splits, [sure[[code] * len(split.test)] for code, split in pairs])

    @cached_property
    def _folding(self) -> Folding:
        numbers = np.repeat(np.arange(len(self.splits)), [len(split.test) for split in self.splits])
        return Folding(numbers[None], self._guesses.groups)

    def _against_guessing(self, board: pd.DataFrame) -> str:
        """The best of many guessers beats guessing by luck, so the test allows for their number."""
        best = self.answers[board["model"].iloc[0]]
        ahead, behind, p = lb.paired(best, self._guesses)
        if ahead > behind and p * len(board) < lb.LEVEL and not board["auc_low"].iloc[0] <= 0.5:
            return ""
        return (
            " Even the highest is not clearly better than guessing: always answering the commonest class "
            f"scores {self._guesses.hits.mean():.1%}."
        )

    def _weighting(self, board: pd.DataFrame) -> pd.DataFrame:
        """For each `model` that was scored with both losses: its `weighted` twin, and what weighting adds."""
        labels = dict(zip(board["name"], board["model"], strict=True))
        twins = {
            label: labels[name + WEIGHTED] for name, label in labels.items() if name + WEIGHTED in labels
        }
        return pd.DataFrame(
            {"model": plain, "weighted": weighted}
            | lb.weighting_effect(self.answers[plain], self.answers[weighted])
            for plain, weighted in twins.items()
        )


def _summary(board: pd.DataFrame, failed: pd.Series) -> pd.DataFrame:
    columns = {"Model": board["model"], "Accuracy (95% interval)": ranges(board, "accuracy", ".2%")}
    if "fold_mean" in board:
        pairs = board[["fold_mean", "fold_std"]].to_numpy()
        columns["Folds (mean ± std)"] = [f"{100 * mean:.2f} ± {100 * std:.2f}" for mean, std in pairs]
    for name, label in list(lb.METRICS.items())[1:]:
        columns[label] = board[name].map("{:.3f}".format, na_action="ignore")
    columns["Seconds"] = board["seconds"].map("{:,.2f}".format)
    columns |= {"Standing": board["standing"], "p (Holm)": board["p_holm"].map(p_text)}
    unscored = [{"Model": label, "Standing": "No score"} for label in failed]
    return pd.DataFrame([*pd.DataFrame(columns).to_dict("records"), *unscored]).fillna("")
