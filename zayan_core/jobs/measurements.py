"""The tasks that call the model over and over: those of the Robustness page, importance and latency."""

import warnings

import numpy as np
import pandas as pd

from zayan_core.analysis import stress as stresses
from zayan_core.analysis.damage import DAMAGES, SHARES, damage_curve, damage_trials
from zayan_core.analysis.importance import permutation_importance
from zayan_core.analysis.latency import latency as time_predictions
from zayan_core.analysis.redundancy import feature_groups, spearman
from zayan_core.errors import UnseenCategoryWarning
from zayan_core.jobs.subject import Subject, enough_to_correlate
from zayan_core.model.devices import choose_device
from zayan_core.workspace.findings import Findings

DRAWS = 5
_DOING = {"shuffle": "Shuffling features", "drop": "Dropping features", "noise": "Adding noise"}
_MANY_FEATURES = 500  # beyond this, each is shuffled twice only


def damage(subject: Subject, features: list[str]) -> Findings:
    """Every kind and level of damage at once, so that the page's sliders only look things up."""
    probe, note = subject.sample(2 * len(DAMAGES) * len(SHARES) * DRAWS, most=1000)
    forest, tables, marks = subject.forest(), {}, np.linspace(0.1, 1, len(DAMAGES) + 1)
    for number, kind in enumerate(DAMAGES):
        watcher = subject.stage(_DOING[kind], *marks[number : number + 2])
        trials = damage_trials(probe, kind, features=features, rival=forest, draws=DRAWS, watcher=watcher)
        tables[kind] = damage_curve(trials, probe.held)
        tables[f"{kind}-trials"] = trials[["level", "draw", "truth", "predicted"]]
    return Findings(tables, f"{note} Each level was drawn {DRAWS} times.")


def stress(subject: Subject) -> Findings:
    probe, note = subject.sample(passes=30, most=5000)
    settings, forest, held = subject.model.settings_, subject.forest(), probe.held
    subject.report("Trying rows that make no sense", 0.2)
    sanity, unfamiliar = stresses.sanity_modes(probe, rival=forest), stresses.unfamiliar_rows(probe)
    subject.report("Voting on disturbed copies of each row", 0.4)
    votes = stresses.augmented_votes(
        probe, sigma=settings.sigma, warp=settings.warp, mask_prob=settings.mask_prob
    )
    sensitivity = stresses.local_sensitivity(probe, watcher=subject.stage("Nudging each row", 0.8, 1))
    commonest = np.bincount(probe.train_truth).argmax()
    tables = {
        "sanity": sanity,
        "guessing": pd.DataFrame([held.resampler.share(held.truth == commonest).columns("accuracy")]),
        "votes": votes,
        "unfamiliar": unfamiliar,
        "unfamiliar-summary": stresses.summarise(unfamiliar, held),
        "sensitivity": sensitivity,
        "sensitivity-summary": stresses.summarise(sensitivity, held),
    }
    return Findings(tables, note)


def importance(subject: Subject, threshold: float | None) -> Findings:
    """Of each feature or, with a `threshold`, of each group that is correlated so strongly."""
    sets = None if threshold is None else _redundant_sets(subject.rows.train.features(), threshold)
    count = len(sets) if sets else subject.model.n_features_in_
    repeats = DRAWS if count <= _MANY_FEATURES else 2
    probe, note = subject.sample(count * repeats, most=3000)
    found = permutation_importance(
        probe, sets, repeats=repeats, watcher=subject.stage("Shuffling features", 0.05, 1)
    )
    return Findings({"importance": found}, f"{note} Each was shuffled {repeats} times.")


def _redundant_sets(train: pd.DataFrame, threshold: float) -> dict[str, list[str]]:
    groups = feature_groups(spearman(enough_to_correlate(train)), threshold, train.isna().sum())
    members = groups["feature"].groupby(groups["kept"].fillna(groups["feature"]), sort=False).agg(list)
    return {f"{kept} and {len(each) - 1} more" if each[1:] else kept: each for kept, each in members.items()}


def latency(subject: Subject) -> Findings:
    model, largest = subject.model, len(subject.affordable(1024, passes=20, most=1024))
    with warnings.catch_warnings(action="ignore", category=UnseenCategoryWarning):
        watcher = subject.stage("Timing predictions", 0.1, 1)
        found = time_predictions(model, subject.rows.test.features(), (1, 32, largest), watcher=watcher)
    device = "a GPU" if choose_device(model.device).type == "cuda" else "this computer's processor"
    return Findings({"latency": found}, f"Timed on {device}, with whatever else was running then.")
