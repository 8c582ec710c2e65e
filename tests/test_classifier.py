import warnings

import numpy as np
import pandas as pd
import pytest
import torch
from sklearn.datasets import make_classification
from sklearn.exceptions import NotFittedError
from sklearn.utils.estimator_checks import parametrize_with_checks

from zayan_core import ZayanClassifier, ZayanError, load_model
from zayan_core.config import SETTINGS
from zayan_core.errors import TrainingStopped, UnseenCategoryWarning
from zayan_core.presets import PRESETS, resolve_settings

BRIEF = {"steps": 40, "cl_epochs": 3, "random_state": 0, "device": "cpu"}


@pytest.fixture(scope="module")
def X(survey):
    return survey.drop(columns=["sample_id", "cover"])


@pytest.fixture(scope="module")
def y(survey):
    return survey["cover"]


@pytest.fixture(scope="module")
def model(X, y):
    return ZayanClassifier(random_state=0, device="cpu").fit(X[:180], y[:180])


@parametrize_with_checks([ZayanClassifier(**BRIEF)])
def test_scikit_learn_checks(estimator, check):
    check(estimator)


def test_learns_from_numbers_categories_and_gaps(model, X, y):
    assert model.score(X[180:], y[180:]) > 0.93
    assert model.transform(X[:5]).shape == (5, model.settings_.members * model.settings_.emb_dim)
    np.testing.assert_allclose(np.linalg.norm(model.feature_embeddings_, axis=1), [1] * 4, rtol=1e-5)


def test_the_published_model_learns(X, y):
    paper = ZayanClassifier("paper", epochs=8, t_lr=5e-4, random_state=0).fit(X[:180], y[:180])
    assert paper.score(X[180:], y[180:]) > 0.9
    pretraining = paper.history_.query("stage == 'pretraining'")
    assert pretraining["redundancy"].iloc[-5:].mean() < pretraining["redundancy"].iloc[:2].mean()


def test_being_missing_can_be_the_signal():
    labels = np.arange(200) % 2
    values = np.where(labels[:, None], np.nan, np.random.default_rng(0).normal(size=(200, 1)))
    assert ZayanClassifier(**BRIEF).fit(values, labels).predict([[np.nan], [0.0]]).tolist() == [1, 0]


def test_features_that_matter_only_together_are_learned():
    values = np.random.default_rng(0).normal(size=(1400, 6))
    labels = values[:, 0] * values[:, 1] > 0
    assert (
        ZayanClassifier(random_state=0).fit(values[:1000], labels[:1000]).score(values[1000:], labels[1000:])
        > 0.88
    )


def test_probabilities_are_calibrated_on_noisy_labels():
    values, labels = make_classification(5000, 12, flip_y=0.4, random_state=0)
    proba = ZayanClassifier(random_state=0).fit(values[:2000], labels[:2000]).predict_proba(values[2000:])
    assert proba.max(axis=1).mean() == pytest.approx(np.mean(proba.argmax(axis=1) == labels[2000:]), abs=0.05)


def test_the_seed_alone_decides_the_model(X, y):
    def proba(seed, global_seed):
        state = torch.manual_seed(global_seed).get_state()
        result = ZayanClassifier(**BRIEF | {"random_state": seed}).fit(X, y).predict_proba(X)
        assert torch.equal(torch.get_rng_state(), state)
        return result

    assert np.array_equal(proba(1, 0), proba(1, 5))
    assert not np.array_equal(proba(1, 0), proba(2, 0))


def test_columns_are_matched_by_name(model, X):
    assert np.array_equal(model.predict_proba(X.iloc[:, ::-1].assign(extra="x")), model.predict_proba(X))
    with pytest.raises(ZayanError, match="lacks the column 'nir'"):
        model.predict(X.drop(columns="nir"))
    with pytest.raises(ZayanError, match="more than one column called 'red'"):
        model.predict(pd.concat([X, X["red"]], axis=1))


def test_an_unseen_category_is_flagged_and_still_classified(model, X):
    with pytest.warns(UnseenCategoryWarning, match="'soil'.*'peat'.* 1 row"):
        assert model.predict(X[:1].assign(soil="Peat", nir=0.65)).tolist() == ["forêt"]


@pytest.mark.parametrize(
    "classes",
    [
        np.array([30, 10, -2]),
        np.array([True, False]),
        np.array([1.0, 2.0]),
        np.array(["007", "7", "None"]),
        np.array([1, "a"], dtype=object),
        np.array(["2020-01-01", "2021-06-01"], dtype="datetime64[D]"),
        pd.Categorical(["b", "a"]),
        pd.array([5, 6], dtype="Int64"),
    ],
    ids=lambda classes: str(classes.dtype),
)
def test_labels_come_back_as_they_were_given(classes, tmp_path):
    codes = np.arange(60) % len(classes)
    values, labels = codes[:, None] + np.linspace(0, 0.1, 60)[:, None], classes[codes]
    ZayanClassifier(**BRIEF).fit(values, labels).save(tmp_path / "model")
    predicted = load_model(tmp_path / "model").predict(values)
    assert [(type(each), each) for each in predicted.tolist()] == [
        (type(each), each) for each in np.asarray(labels).tolist()
    ]


def test_a_diverged_loss_leaves_no_model(X, y):
    estimator = ZayanClassifier(
        t_lr=1, t_weight_decay=10, random_state=0
    )  # each step multiplies weights by −9
    with pytest.raises(ZayanError, match="diverged"):
        estimator.fit(X, y)
    with pytest.raises(NotFittedError):
        estimator.predict(X)


def test_the_callback_hears_every_step_and_can_stop(X, y):
    heard = []

    def callback(progress):
        heard.append((progress.stage, progress.step))
        if heard[-1] == ("training", 2):
            raise TrainingStopped

    with pytest.raises(TrainingStopped):
        ZayanClassifier(**BRIEF).fit(X, y, callback=callback)
    assert heard == [
        ("pretraining", 1),
        ("pretraining", 2),
        ("pretraining", 3),
        ("training", 1),
        ("training", 2),
    ]


def test_validation_rows_are_unseen_until_they_rejoin_and_their_curve_ends_there(X, y, monkeypatch):
    from zayan_core.model import step, training

    batches, given, take, start = [], [], step.Step.__call__, training._Classification.run
    monkeypatch.setattr(step.Step, "__call__", lambda self, batch: batches.append(batch) or take(self, batch))
    monkeypatch.setattr(
        training._Classification, "run", lambda self, report: given.append(self.data) or start(self, report)
    )
    fields = np.arange(240) // 6
    history = ZayanClassifier(**BRIEF, rejoin=0.25).fit(X, y, groups=fields).history_
    held = given[0].held.numpy()
    assert 12 <= held.sum() <= 36
    assert not set(fields[held]) & set(fields[~held])
    assert set(torch.cat(batches[:30]).tolist()) == set(np.flatnonzero(~held))
    assert set(torch.cat(batches[30:]).tolist()) == set(range(240))
    assert (history.dropna(subset="validation_loss")["step"].max(), history["step"].max()) == (30, 40)


def test_class_weights_find_more_of_a_rare_class():
    values, labels = make_classification(1400, 6, weights=[0.93], class_sep=0.5, random_state=0)
    plain, weighted = (
        ZayanClassifier(**BRIEF, class_weighted=choice)
        .fit(values[:800], labels[:800])
        .predict(values[800:])[labels[800:] == 1]
        .mean()
        for choice in (False, True)
    )
    assert weighted > plain + 0.2


def other_value(name, value):
    setting = SETTINGS[name]
    if setting.kind is str:
        return next(choice for choice in setting.allowed if choice != value)
    return (
        (not value)
        if setting.kind is bool
        else setting.kind(
            value * 2
            if 0 < value * 2 <= setting.allowed[1]
            else value / 2 or (2 if setting.kind is int else 0.2)
        )
    )


@pytest.mark.parametrize("name", sorted(set(SETTINGS) - {"cuda_graph", "mixed_precision"}))
def test_every_setting_changes_the_model(name, X, y):
    base = {"random_state": 0, "device": "cpu", "steps": 5, "cl_epochs": 3, "cl_rows": 50, "tokens": 2}
    if name == "effort":
        del base["steps"]

    def fit(**change):
        with warnings.catch_warnings(action="ignore"):
            return ZayanClassifier(**base | change).fit(X[:120], y[:120], X_unlabelled=X[120:])

    usual = fit()
    changed = fit(**{name: other_value(name, getattr(usual.settings_, name))})
    assert not np.array_equal(usual.predict_proba(X), changed.predict_proba(X))


def test_the_encoder_is_frozen_unless_it_is_tuned(X, y):
    short, long, tuned = (
        ZayanClassifier(**BRIEF | settings).fit(X, y).feature_embeddings_
        for settings in ({"steps": 1}, {}, {"tune_encoder": True})
    )
    assert np.array_equal(short, long)
    assert not np.allclose(long, tuned, atol=1e-3)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"preset": "quick"}, "preset must be one of fast, paper"),
        ({"tau": 0}, "tau must be a number from 0.001 to 10, not 0"),
        ({"members": 1.5}, "members must be a whole number"),
        ({"nhead": 5}, "5 attention heads do not divide"),
        ({"gama": 1}, "did you mean gamma"),
        ({"device": "cuda:99"}, "no GPU called cuda:99"),
    ],
)
def test_bad_settings_are_named(settings, message, X, y):
    with pytest.raises(ZayanError, match=message):
        ZayanClassifier(**settings).fit(X, y)


def test_presets_hold_table_a1(real_data):
    printed = real_data.parent / "papers" / "zayan-presets.csv"
    if not printed.exists():
        pytest.skip("the paper's table is not beside the test data")
    for name, row in pd.read_csv(printed, index_col="dataset").iterrows():
        assert row.to_dict().items() <= vars(resolve_settings(f"paper-{name.lower()}", {}, 100, 10)).items()
    assert len(PRESETS) == 9


@pytest.mark.parametrize("effort", SETTINGS["effort"].allowed)
@pytest.mark.parametrize("batch_size", [None, 16])
def test_a_large_table_gets_a_full_pass_before_validation_rows_rejoin(effort, batch_size):
    settings = resolve_settings("fast", {"effort": effort, "batch_size": batch_size}, 2_000_000, 10)
    assert settings.steps * (1 - settings.rejoin) * settings.batch_size >= 2_000_000


def test_predictions_do_not_depend_on_the_cores_that_share_them(X, y):
    model, many, before = ZayanClassifier(**BRIEF).fit(X, y), pd.concat([X] * 5), torch.get_num_threads()
    try:
        answers = [torch.set_num_threads(cores) or model.predict_proba(many) for cores in (1, 3)]
        assert torch.get_num_threads() == 3
    finally:
        torch.set_num_threads(before)
    assert np.array_equal(*answers)
