import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from zayan_core.analysis import trials as analysis
from zayan_core.baselines.spaces import Choice, Range
from zayan_core.cli import main
from zayan_core.experiments import tuning
from zayan_core.experiments.candidates import Candidate, planned
from zayan_core.experiments.runner import Runner, last
from zayan_core.experiments.search import Search
from zayan_core.experiments.spaces import space_of
from zayan_core.presets import PRESETS
from zayan_core.workspace.runs import Plan

SPACE = {"max_depth": Range(1, 6), "min_samples_leaf": Range(1, 150, log=True)}


def search(samples, **budget):
    with Runner(samples) as runner:
        stump = Candidate("decision_tree", {"max_depth": 1, "min_samples_leaf": 1})
        found = Search(runner, stump, samples.folds(5, 0), 0, space=SPACE)
        last(found.run(**budget))
    return found


def test_a_search_starts_from_the_defaults_prunes_and_finds_better(samples, fitted):
    found = search(samples, trials=21)
    assert found.trials[0].values == {"max_depth": 1, "min_samples_leaf": 1}
    assert found.best.score > found.trials[0].score + 0.2
    assert {(trial.state, len(trial.scores)) for trial in found.trials} == {("complete", 5), ("pruned", 2)}
    assert max(max(task.split.train.max(), task.split.test.max()) for task in fitted) < samples.training


def test_a_larger_budget_carries_on_from_a_smaller_one(samples, fitted, monkeypatch, tmp_path):
    first, resumed = search(samples, trials=11), search(samples, trials=18)
    assert resumed.trials[:11] == first.trials
    assert len({(task.candidate.text, task.split.digest) for task in fitted}) == len(fitted)
    monkeypatch.setenv("ZAYAN_HOME", str(tmp_path / "other"))
    assert [each.values for each in search(samples, trials=18).trials] == [
        each.values for each in resumed.trials
    ]


def test_a_budget_of_time_counts_what_the_stored_fits_took(samples):
    assert len(search(samples, seconds=1e-6).trials) == 1
    whole = search(samples, trials=13)
    assert 1 < len(search(samples, seconds=whole.runner.spent / 2).trials) <= 13


def test_a_round_that_runs_out_of_time_keeps_its_finished_trials(samples, fitted, monkeypatch):
    monkeypatch.setattr(Runner, "spent", property(lambda _: len(fitted)))  # a fit takes a second
    assert [len(trial.scores) for trial in search(samples, seconds=15).trials] == [5, 5, 5]


def test_the_papers_space_has_its_16_settings_and_holds_its_presets():
    space = space_of(planned(Plan("paper"), (100, 10)))
    assert len(space) == 16
    for preset in PRESETS[2:]:
        assert space_of(planned(Plan(preset), (100, 10))) == space


@pytest.mark.parametrize("shape", [(200, 10), (5000, 10), (3000, 600)])
def test_fasts_space_holds_its_defaults(shape):
    base = planned(Plan(), shape)
    for name, values in space_of(base).items():
        own = base.params[name]
        assert own in values.values if isinstance(values, Choice) else values.low <= own <= values.high


def test_the_test_rows_have_no_say_in_the_search(samples):
    def tuned(rows):
        with Runner(rows) as runner:
            return last(
                tuning.run(runner, Plan(settings={"steps": 15, "cl_epochs": 2}), trials=3, folds=2)
            ).tables

    wrong = np.where(np.arange(240) < samples.training, samples.codes, (samples.codes + 1) % 3)
    honest, spoiled = tuned(samples), tuned(replace(samples, codes=wrong))
    assert honest["trials"].drop(columns="seconds").equals(spoiled["trials"].drop(columns="seconds"))
    assert spoiled["test"]["accuracy"].max() < 0.3 < 0.7 < honest["test"]["accuracy"].min()
    assert "steps" not in honest["values"]


def test_the_headline_is_what_training_with_the_best_settings_gives(survey, tmp_path, capsys):
    survey.assign(nir=survey["nir"] + survey["red"] * 4).to_csv(path := tmp_path / "survey.csv", index=False)

    def printed(command, *more):
        assert (
            main([command, str(path), "--target", "cover", "--steps", "8", "--seed", "4", "--json", *more])
            == 0
        )
        return json.loads(capsys.readouterr().out)

    tuned = printed("tune", "--trials", "6", "--folds", "2")
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in tuned["best_settings"].items()]
    assert tuned["best_cv_accuracy"] > tuned["untuned_cv_accuracy"]
    assert tuned["accuracy"] == printed("train", *flags)["accuracy"]
    assert tuned["untuned_accuracy"] == printed("train")["accuracy"]


def test_correlations_are_scipys_and_fanova_finds_the_setting_that_matters():
    rng = np.random.default_rng(0)
    values = pd.DataFrame({"idle": rng.random(60), "rate": 10 ** rng.uniform(-5, -1, 60)})
    accuracy = 0.9 - 0.02 * (np.log10(values["rate"]) + 3) ** 2 + rng.normal(0, 0.003, 60)
    for _, line in analysis.correlations(values, accuracy).iterrows():
        expected = stats.pearsonr(values[line["setting"]], accuracy)
        assert list(line[["r", "r_low", "r_high"]]) == pytest.approx(
            [expected.statistic, *expected.confidence_interval()]
        )
    assert analysis.fanova(values, accuracy, {"rate"}, 0).set_index("setting").at["rate", "share"] > 0.9


def test_a_pruned_trial_is_levelled_for_the_folds_that_it_missed():
    assert analysis.levelled([0.5, 0.6], [0.6, 0.7, 0.9, 1.0]) == pytest.approx(0.7)
