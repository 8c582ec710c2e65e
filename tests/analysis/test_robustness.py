"""Damage, stress and importance, on a model whose answers can be worked out by hand."""

import itertools
import time

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.inspection import permutation_importance as their_importance
from sklearn.linear_model import LogisticRegression

from zayan_core import ZayanError
from zayan_core.analysis import damage, stress
from zayan_core.analysis.importance import permutation_importance
from zayan_core.analysis.latency import latency
from zayan_core.analysis.probe import Probe


def curve_of(probe, kind, **options):
    return damage.damage_curve(damage.damage_trials(probe, kind, **options), probe.held).set_index("level")


@pytest.mark.parametrize("kind", ["shuffle", "drop"])
def test_damaging_everything_falls_to_chance(probe_of, kind):
    curve = curve_of(probe_of(signal=4), kind)
    assert curve.index.tolist() == [0, 0.25, 0.5, 0.75, 1]
    assert curve.loc[0, ["accuracy", "change"]].tolist() == [1, 0]
    assert curve.at[0, "agreement"] > 0.98
    assert curve.loc[1, ["accuracy", "agreement"]].tolist() == pytest.approx([0.5, 0.5], abs=0.04)
    assert curve.at[1, "accuracy_low"] < 0.5 < curve.at[1, "accuracy_high"]
    assert curve.loc[0.25, ["worst", "best"]].tolist() == pytest.approx([0.5, 1], abs=0.06)


def test_noise_costs_what_theory_says(probe_of):
    """The sign of a normal value survives noise of s deviations with probability 1 − arctan(s) / π."""
    curve = curve_of(probe_of(copy=-0.004), "noise")
    np.testing.assert_allclose(curve["accuracy"], 1 - np.arctan(curve.index) / np.pi, atol=0.025)


@pytest.mark.parametrize("kind", damage.DAMAGES)
def test_only_the_named_features_are_damaged(probe_of, rule, kind):
    last = curve_of(probe_of(signal=4), kind, features=["copy", "soil"], rival=rule({"copy": -0.004})).iloc[
        -1
    ]
    assert last["accuracy"] == 1
    assert last["rival"] < 0.65 and last["lead_low"] > 0.25


def test_the_rival_gets_the_very_same_rows_and_the_matrix_follows(probe_of):
    probe = probe_of(signal=4)
    trials = damage.damage_trials(probe, "shuffle", rival=probe.model)
    assert trials["rival"].equals(trials["predicted"])
    np.testing.assert_array_equal(
        damage.damage_confusion(trials, 0, probe.classes), np.diag(np.bincount(probe.truth))
    )
    np.testing.assert_allclose(damage.damage_confusion(trials, 1, probe.classes), 150, atol=25)


def test_ties_in_a_file_sorted_by_class_do_not_pass_for_agreement(planted, rule):
    X, y = (
        each[np.argsort(planted[1][:400], kind="stable")]
        for each in (planted[0].to_numpy()[:, :1], planted[1])
    )
    probe = Probe(rule({0: 4}), X.astype(float), y, X.astype(float), y)
    assert curve_of(probe, "drop", draws=1).at[1, "agreement"] == pytest.approx(0.5, abs=0.08)


def test_dropped_features_take_the_training_mean_or_commonest_category(probe_of, planted):
    probe = probe_of(signal=1)
    rows = probe.coding.decode(damage.dropped(probe, probe.positions(["noise", "soil"])))
    np.testing.assert_allclose(rows["noise"], planted[0]["noise"][:600].mean())
    assert set(rows["soil"]) == {"clay"}
    noisy = probe.coding.decode(damage.noisy(probe, 3, np.random.default_rng(0)))
    assert noisy["soil"].tolist() == probe.test["soil"].tolist()
    assert noisy["noise"].isna().tolist() == probe.test["noise"].isna().tolist()


def test_bad_requests_get_one_sentence(probe_of, planted):
    probe, (X, y) = probe_of(signal=1), planted
    with pytest.raises(ZayanError, match="no feature 'nir'"):
        damage.damage_trials(probe, "drop", features=["nir"])
    with pytest.raises(ZayanError, match="shuffle, drop, noise"):
        damage.damage_trials(probe, "melt")
    with pytest.raises(ZayanError, match="lack 'soil'"):
        Probe(probe.model, X, y, X.drop(columns="soil"), y)
    with pytest.raises(ZayanError, match="one label"):
        Probe(probe.model, X, y, X, y[1:])


def test_nonsense_scores_as_guessing_does(probe_of):
    found = stress.sanity_modes(probe_of(signal=4)).set_index("mode")["accuracy"]
    assert found.tolist() == pytest.approx([1, 1 - np.arctan(2) / np.pi, 0.5, 0.5, 0.5], abs=0.05)


def test_undisturbed_copies_change_nothing_and_votes_undo_noise(probe_of):
    probe = probe_of(signal=4)
    calm = stress.augmented_votes(probe, sigma=0, warp=0, mask_prob=0)
    assert not calm[["change", "flipped"]].any(axis=None)
    noisy = stress.augmented_votes(probe, sigma=1, warp=0, mask_prob=0).set_index("views")
    assert noisy.loc[1, ["accuracy", "flipped"]].tolist() == pytest.approx([0.75, 0.25], abs=0.04)
    assert noisy.at[15, "accuracy"] > 0.86
    # A rank jittered by up to w crosses the median for a share w / 2 of the rows; half of the masked flip.
    for options, flipped in (({"warp": 0.2, "mask_prob": 0}, 0.1), ({"warp": 0, "mask_prob": 0.5}, 0.25)):
        assert stress.augmented_votes(probe, sigma=0, **options).at[0, "flipped"] == pytest.approx(
            flipped, abs=0.04
        )


def test_confidence_and_entropy_out_of_distribution(probe_of):
    probe = probe_of(signal=2, copy=-0.002)
    found = stress.summarise(stress.unfamiliar_rows(probe), probe.held).set_index("regime")
    assert found.at["Real rows", "entropy"] == pytest.approx(stats.entropy(probe.held.proba, axis=1).mean())
    assert found.loc["Constant", ["confidence", "entropy"]].tolist() == pytest.approx(
        [0.5, np.log(2)], abs=0.04
    )
    assert found.at["Features shuffled", "confidence_high"] < found.at["Real rows", "confidence_low"]


def test_a_linear_models_sensitivity_is_its_slope(planted, rule):
    X, y = planted[0][["copy"]], planted[1]
    probe = Probe(rule({"copy": -0.002}), X[:600], y[:600], X[600:], y[600:])
    found = stress.summarise(stress.local_sensitivity(probe), probe.held)
    # The log-odds move by slope × step × deviation, and each of two centred logits by half of that.
    expected = 0.002 * found["step"] * X["copy"][:600].std(ddof=0) / np.sqrt(2)
    np.testing.assert_allclose(found[["change", "change_median"]].T, [expected] * 2, rtol=1e-5)
    np.testing.assert_allclose(found["flipped"], stats.norm.cdf(found["step"]) - 0.5, atol=0.04)


def test_importance_matches_scikit_learn_and_noise_has_none():
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 3))
    y = (X @ [3, 1, 0] + rng.logistic(size=3000) > 0).astype(int)
    model = LogisticRegression().fit(X[:1000], y[:1000])
    found = permutation_importance(Probe(model, X[:1000], y[:1000], X[1000:], y[1000:]), repeats=10)
    expected = their_importance(model, X[1000:], y[1000:], n_repeats=10, random_state=0).importances_mean
    assert found["feature"].tolist() == ["0", "1", "2"]
    np.testing.assert_allclose(found["accuracy"], expected, atol=0.01)
    assert (
        (found["accuracy_low"] > 0).tolist()
        == (found["probability_low"] > 0.001).tolist()
        == [True, True, False]
    )


def test_copies_cover_for_each_other_unless_shuffled_together(probe_of):
    probe = probe_of(signal=2, copy=-0.002)
    sets = {"one": ["signal"], "both": ["signal", "copy"], "unused": ["noise", "soil"]}
    found = permutation_importance(probe, sets).set_index("feature")["accuracy"]
    assert found.to_dict() == pytest.approx({"both": 0.5, "one": 0.25, "unused": 0}, abs=0.03)


def test_latency_percentiles_on_a_planted_clock(monkeypatch, rule):
    """The calls take 1, 2, 3… ms."""
    clock = itertools.accumulate(itertools.count(0, 0.001))
    with monkeypatch.context() as patch:
        patch.setattr(time, "perf_counter", clock.__next__)
        long, short = (
            line
            for _, line in latency(rule({"a": 1}), pd.DataFrame({"a": [1.0]}), (8, 8), seconds=5).iterrows()
        )
    assert long[["calls", "mean", "p50", "p90", "p99"]].tolist() == pytest.approx(
        [100, 50.5, 50.5, 90.1, 99.01]
    )
    assert long["rows_a_second"] == pytest.approx(8000 / 50.5)
    assert short["calls"] < 100 and np.isnan(short["p99"])


def test_the_manuals_example_runs(manual):
    exec(manual("diagnostics", "python"), names := {})
    assert names["curve"]["accuracy"].iloc[0] == names["model"].score(names["X_test"], names["y_test"])
    assert len(names["importance"]) == 13 > names["groups"]["kept"].nunique()
