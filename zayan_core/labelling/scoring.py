"""A closed study's scores: each annotator, and their majority vote, beside the model on the same rows."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from zayan_core.analysis import agreement
from zayan_core.analysis.intervals import Estimate
from zayan_core.analysis.scores import HeldOut
from zayan_core.errors import ZayanError
from zayan_core.labelling.words import unused
from zayan_core.workspace.answers import CANT_TELL, answer_log
from zayan_core.workspace.studies import Key, Study, load_key

UNANSWERED = -2


@dataclass(frozen=True, eq=False)
class Rater:
    """An annotator or the majority vote. `labels` and `sure` have an entry for each row of the key.

    Accuracies are on the rows that were given a class. `not_blind` counts the answers that came after
    closing or from someone who had seen the labels. `p_holm` is NaN for the vote, which is no annotator.
    """

    name: str
    key: Key
    labels: np.ndarray
    sure: np.ndarray
    not_blind: int
    p_holm: float = np.nan

    @cached_property
    def rows(self) -> pd.DataFrame:
        """The labelled rows: truth, model, confidence, human, sure, human_right and model_right."""
        rows = self.key.rows.assign(human=self.labels, sure=self.sure)[self.labels >= 0]
        return rows.assign(
            human_right=rows["human"] == rows["truth"], model_right=rows["model"] == rows["truth"]
        )

    @property
    def answered(self) -> int:
        return int((self.labels != UNANSWERED).sum())

    @property
    def coverage(self) -> Estimate:
        """The share of the answers that name a class."""
        return agreement.share(self.labels[self.labels != UNANSWERED] >= 0)

    @property
    def human_accuracy(self) -> Estimate:
        return agreement.share(self.rows["human_right"].to_numpy())

    @property
    def model_accuracy(self) -> Estimate:
        return agreement.share(self.rows["model_right"].to_numpy())

    @property
    def model_at_equal_coverage(self) -> Estimate:
        """Of the rows that were answered, the model passes on as many: those that it is least sure of."""
        rows = self.key.rows[self.labels != UNANSWERED]
        hits = (rows["model"] == rows["truth"]).to_numpy()
        return agreement.share_of_surest(hits, rows["confidence"].to_numpy(), len(self.rows))

    @property
    def agreement(self) -> Estimate:
        return agreement.share((self.rows["human"] == self.rows["model"]).to_numpy())

    @cached_property
    def kappa(self) -> Estimate:
        return agreement.cohen_kappa(self.rows["human"].to_numpy(), self.rows["model"].to_numpy())

    @cached_property
    def paired(self) -> dict[str, int]:
        human, model = self.rows["human_right"], self.rows["model_right"]
        cells = {
            "both_right": human & model,
            "only_human_right": human & ~model,
            "only_model_right": ~human & model,
            "both_wrong": ~human & ~model,
        }
        return {name: int(rows.sum()) for name, rows in cells.items()}

    @property
    def p(self) -> float:
        return float(agreement.mcnemar(self.paired["only_human_right"], self.paired["only_model_right"]))

    @property
    def deciding_p(self) -> float:
        return self.p if np.isnan(self.p_holm) else self.p_holm

    @property
    def winner(self) -> str | None:
        """Either "human" or "model", or None where the test is inconclusive."""
        if self.deciding_p >= agreement.LEVEL:
            return None
        return "human" if self.paired["only_human_right"] > self.paired["only_model_right"] else "model"

    def held_out(self, who: str) -> HeldOut:
        """The labels of the "human" or the "model", for the scores that every model gets."""
        classes, rows = self.key.classes, self.rows
        chosen = np.eye(len(classes))[rows[who].to_numpy()]
        return HeldOut(classes, rows["truth"].to_numpy(), chosen, np.arange(len(rows)))


@dataclass(frozen=True, eq=False)
class Scores:
    """`log` holds every answer of the study, with `blind`, and `scored` for those that count here."""

    study: Study
    key: Key
    annotators: list[Rater]
    log: pd.DataFrame

    @cached_property
    def vote(self) -> Rater | None:
        return majority_of(self.annotators) if self.annotators[1:] else None

    @property
    def raters(self) -> list[Rater]:
        return [*self.annotators, *filter(None, [self.vote])]

    @property
    def humans(self) -> Rater:
        """The one annotator, or the vote of several."""
        return self.raters[-1]

    @cached_property
    def alpha(self) -> Estimate:
        return agreement.krippendorff_alpha(np.stack([each.labels for each in self.annotators], axis=1))


def score_study(study: Study, *, blind_only: bool = True) -> Scores:
    """If no answer is blind, the others are scored even with `blind_only`; the verdict says so."""
    if not study.closed:
        raise ZayanError(f"Study {study.id} is still open, and has no scores until it is closed.")
    key, log = load_key(study), answer_log(study.id)
    log["blind"] = ~log["late"] & ~log["seen"]
    blind = log["stands"] & log["blind"]
    log["scored"] = blind if blind_only and blind.any() else log["stands"]
    raters = [_rater(name, key, rows) for name, rows in log[log["scored"]].groupby("name", sort=False)]
    # Someone who named no class was not tested, and so does not raise the bar for the others.
    tested = [each for each in raters if len(each.rows)]
    adjusted = dict(zip(tested, agreement.holm([each.p for each in tested]), strict=True))
    return Scores(study, key, [replace(each, p_holm=float(adjusted.get(each, 1))) for each in raters], log)


def _rater(name: str, key: Key, answers: pd.DataFrame) -> Rater:
    by_row = answers.set_index("row").reindex(key.rows.index)
    labels = by_row["label"].fillna(UNANSWERED).to_numpy(dtype=int)
    return Rater(name, key, labels, by_row["sure"].to_numpy(), int((~answers["blind"]).sum()))


def majority_of(raters: list[Rater]) -> Rater:
    """A tie counts as "can't tell"."""
    labels = np.stack([each.labels for each in raters], axis=1)
    vote = agreement.majority(labels)
    vote = np.where(vote >= 0, vote, np.where((labels == UNANSWERED).all(axis=1), UNANSWERED, CANT_TELL))
    name = unused("Majority vote", [each.name for each in raters], "of all")
    return Rater(
        name, raters[0].key, vote, np.full(len(vote), np.nan), sum(each.not_blind for each in raters)
    )
