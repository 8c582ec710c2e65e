import numpy as np
import pandas as pd
import pytest
from scipy.spatial.distance import cdist
from scipy.stats import ks_2samp

from zayan_core import ZayanClassifier, ZayanError, load_model
from zayan_core.applicability import area as module
from zayan_core.applicability.area import Area, whisker
from zayan_core.applicability.shifts import feature_shifts
from zayan_core.applicability.weights import sensitivity
from zayan_core.modelfile import read_model, write_model


def cloud(rows, features=5, seed=0):
    return pd.DataFrame(np.random.default_rng(seed).normal(50, 4, (rows, features))).add_prefix("b")


def fit(frame, groups=None):
    return Area.fit(frame, np.zeros(len(frame)), np.ones(frame.shape[1]), groups)


def test_distances_and_threshold_follow_the_definition():
    train, new, weights = cloud(300), cloud(50, seed=1) * 1.05, np.array([1, 0.5, 0.2, 0, 0.9])
    folds = np.arange(300) % 10  # ten groups are the ten folds
    area = Area.fit(train, np.zeros(300), weights, folds)
    old, fresh = (((each - train.mean()) / train.std(ddof=0) * weights) for each in (train, new))
    across = np.where(folds[:, None] == folds, np.inf, cdist(old, old)).min(axis=1)
    assert area.threshold == pytest.approx(whisker(across), rel=1e-4)
    found = area.assess(new)["dissimilarity"] * area.threshold
    np.testing.assert_allclose(found, cdist(fresh, old).min(axis=1), rtol=1e-4)


def test_the_threshold_is_the_upper_whisker_unless_the_tail_is_long():
    assert whisker(np.array([*np.linspace(0, 99, 100), 1000])) == 75 + 1.5 * 50
    assert whisker(np.arange(101.0)) == 100
    assert whisker(np.array([1.0] * 90 + [9.0] * 10)) == 9


@pytest.mark.parametrize("kind", ["groups", "copies"])
def test_related_rows_do_not_shrink_the_area(kind):
    fields, groups = cloud(150), np.repeat(np.arange(150), 6)
    jitter = np.random.default_rng(1).normal(0, 0.01, (900, 5)) * (kind == "groups")
    train, new = fields.iloc[groups].reset_index(drop=True) + jitter, cloud(500, seed=2)
    assert fit(train, groups if kind == "groups" else None).assess(new)["applicable"].mean() > 0.93
    if kind == "groups":
        assert fit(train).assess(new)["applicable"].mean() < 0.1


def test_ordinary_rows_pass_and_constant_or_shifted_ones_do_not(model, X):
    assert model.applicability(X[800:])["applicable"].mean() > 0.94
    train = X[:800]
    odd = [[0] * 4, [1100] * 4, [65535] * 4, [np.nan] * 4, train.mean(), train.median()]
    assert not model.applicability(np.array(odd, dtype=float))["applicable"].any()
    assert not model.applicability(X[800:] + 5 * train.std())["applicable"].any()


def test_filler_is_flagged_although_it_lies_near_unless_training_has_it_too():
    train, flat = cloud(2000), pd.DataFrame(51.0, [0], cloud(1).columns)
    found = fit(train).assess(flat).iloc[0]
    assert found["dissimilarity"] < 1 and not found["applicable"]
    train[:100] = np.linspace(45, 55, 100)[:, None].repeat(5, axis=1)
    assert fit(train).assess(flat)["applicable"].all()


def test_gaps_and_new_categories_are_distant_only_if_training_had_none():
    train = cloud(600, 3).assign(
        soil=np.resize(["clay", "sand", "loam"], 600), b0=lambda f: f["b0"].mask(f.index % 5 == 0)
    )
    area, rows = fit(train), train[1:200]
    assert area.assess(rows.assign(b0=np.nan))["applicable"].mean() > 0.85
    assert not area.assess(rows.assign(b1=np.nan))["applicable"].any()
    assert not area.assess(rows.assign(soil="peat"))["applicable"].any()


def test_a_large_table_is_sampled_without_losing_a_rare_class(monkeypatch):
    monkeypatch.setattr(module, "MOST_ROWS", 600)
    train, rare = cloud(20_000, 3), np.arange(20_000) < 30
    train[rare] += [40, 0, -40]
    area = Area.fit(train, rare, np.ones(3))
    assert len(area.rows) <= 600 and area.assess(train[rare])["applicable"].all()
    assert area.assess(cloud(2000, 3, seed=1))["applicable"].mean() > 0.94


def test_a_coarse_table_flags_only_new_combinations():
    train = pd.DataFrame({"a": np.resize([0, 1, 1], 300), "b": np.resize([0, 0, 1], 300)})
    assert fit(train).assess(pd.DataFrame({"a": [1, 0], "b": [1, 1]}))["applicable"].tolist() == [True, False]


def test_weights_follow_what_the_model_uses():
    def predict(frame):
        share = (0.5 + 0.02 * (frame["b1"] - 50) + 0.01 * (frame["b3"] - 50)).to_numpy()
        return np.column_stack([share, 1 - share])

    np.testing.assert_allclose(sensitivity(predict, cloud(1000), 10**6), [0, 1, 0, 0.5, 0], atol=0.06)


def test_shifted_features_are_named():
    train, new = cloud(800).assign(soil=np.resize(list("abc"), 800)), cloud(300, seed=1)
    area = fit(train)
    assert not feature_shifts(area, new.assign(soil=np.resize(list("cab"), 300)))["shifted"].any()
    new = new.assign(b2=new["b2"] + 6, b4=new["b4"].mask(new.index < 150), soil="a")
    found = feature_shifts(area, new).set_index("feature")
    assert set(found.index[:3]) == set(found.index[found["shifted"]]) == {"b2", "b4", "soil"}
    assert found.at["b2", "gap"] == pytest.approx(ks_2samp(train["b2"], new["b2"]).statistic)
    assert found.at["b2", "new_median"] == pytest.approx(new["b2"].median(), rel=1e-5)
    assert found.at["b2", "beyond"] == pytest.approx(
        1 - new["b2"].between(*train["b2"].quantile([0.005, 0.995])).mean()
    )
    assert found.at["soil", "gap"] == pytest.approx(2 / 3, abs=0.01)
    part = new.assign(b2=cloud(300, seed=1)["b2"].mask(new.index < 54, 99))  # too few to make a large gap
    assert feature_shifts(area, part).set_index("feature").at["b2", "shifted"]
    assert not feature_shifts(area, new[:2].assign(b4=50))["shifted"].any()  # two rows prove nothing


def test_a_file_holds_training_rows_only_on_request(model, X, tmp_path):
    model.save(tmp_path / "plain")
    model.save(tmp_path / "rows", training_rows=True)
    arrays, content = read_model(tmp_path / "plain")
    assert "applicability" not in content and all(800 not in array.shape for array in arrays.values())
    with pytest.raises(ZayanError, match="no training rows"):
        load_model(tmp_path / "plain").applicability(X)
    pd.testing.assert_frame_equal(load_model(tmp_path / "rows").applicability(X), model.applicability(X))


@pytest.mark.parametrize("part", ["rows", "weights", "threshold", "scaling"])
def test_an_area_that_does_not_fit_its_model_is_refused(model, tmp_path, part):
    model.save(path := tmp_path / "model", training_rows=True)
    arrays, content = read_model(path)
    if part in ("rows", "weights"):
        arrays[f"applicability.{part}"] = arrays[f"applicability.{part}"][..., 1:]
    else:
        about = content["applicability"]
        about[part] = 0 if part == "threshold" else about[part] | {"names": list("abcd")}
    write_model(path, arrays, content)
    with pytest.raises(ZayanError, match="damaged"):
        load_model(path)


def test_a_refit_forgets_the_old_area(X, pixels):
    model = (
        ZayanClassifier(steps=2, cl_epochs=0).fit(X, pixels["cover"]).fit_applicability(X, pixels["cover"])
    )
    assert model.fit(X[:100], pixels["cover"][:100]).area_ is None


def test_maipo_by_whole_fields(real_data):
    frame = pd.read_csv(real_data / "maipo.csv")
    X, held = frame.drop(columns=["croptype", "field", "utmx", "utmy"]), frame["field"] % 4 == 0
    rows = X[~held], frame["croptype"][~held]
    model = ZayanClassifier(random_state=0, effort="quick").fit(*rows)
    assert (
        model.fit_applicability(*rows, groups=frame["field"][~held])
        .applicability(X[held])["applicable"]
        .mean()
        > 0.93
    )
