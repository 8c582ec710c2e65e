"""The tasks behind the Doubts page. Neither reads a test row."""

import warnings

import numpy as np
import pandas as pd

from zayan_core.analysis.doubts import judged, worth_labelling
from zayan_core.errors import UnseenCategoryWarning, ZayanError
from zayan_core.experiments.candidates import planned
from zayan_core.experiments.rounds import Rounds, first_error
from zayan_core.experiments.samples import Samples
from zayan_core.jobs.experiment import runner_for
from zayan_core.jobs.subject import Subject, sampled
from zayan_core.tables.phrases import count
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.runs import Plan

_FOLDS = 5
_MOST_UNLABELLED = 200_000


def out_of_fold(subject: Subject) -> Findings:
    """Each training row's probabilities from a model that saw neither it nor its group."""
    plan, samples = subject.run.plan, Samples.of(subject.rows)
    if slow := plan.preset != "fast":  # five such fits could take hours, and the labels are what is judged
        plan = Plan(seed=plan.seed, device=plan.device)
    folds = min(_FOLDS, len(np.unique(subject.rows.train.groups)))
    rounds = Rounds(samples, folds, plan.seed)
    with runner_for(samples, plan, subject.report) as runner:
        outcomes = runner.fit(rounds.tasks(planned(plan, samples.shape)))
    if (proba := rounds.proba(outcomes)) is None:
        raise ZayanError(f"The labels could not be cross-checked. {first_error(outcomes)}")
    known = judged(rounds.truth, rounds.folding.numbers[0])
    note = (
        f"Each of the {samples.training:,} training rows was classified by one of {folds} {'Fast ' * slow}"
        f"models that never saw it{' or its group' * bool(subject.rows.train.schema.group)}."
    )
    if not known.all():
        note += f" The classes of {count(int((~known).sum()), 'row')} are too rare to be checked."
    return Findings({"proba": pd.DataFrame(np.where(known[:, None], proba[0], np.nan))}, note)


def unlabelled(subject: Subject) -> Findings:
    """The run's unlabelled rows leave out any that is a copy of a test row, or in a group with one."""
    rows = subject.rows.unlabelled
    chosen = np.sort(subject.affordable(len(rows), passes=1, most=_MOST_UNLABELLED))
    with warnings.catch_warnings(action="ignore", category=UnseenCategoryWarning):
        frame = rows.features().iloc[chosen]
        answers = subject.during("Classifying", 0.3, lambda: subject.model.predict_proba(frame))
    proba = pd.DataFrame(answers, columns=subject.model.classes_).reindex(columns=subject.rows.classes)
    found = worth_labelling(proba.fillna(0).to_numpy(), rows.groups[chosen])
    note = f"The run's model classified {sampled(len(chosen), len(rows), 'unlabelled')}."
    return Findings({"ranked": found.assign(row=chosen[found["row"]])}, note)
