import numpy as np
import pandas as pd
import pytest
from scipy import stats
from sklearn.metrics.pairwise import cosine_similarity

from zayan_core import ZayanClassifier
from zayan_core.analysis import redundancy


@pytest.fixture
def bands():
    """Thirty columns that blend four sources."""
    rng = np.random.default_rng(0)
    values = rng.normal(size=(300, 4))[:, np.arange(30) % 4] + rng.normal(
        0, np.linspace(0.1, 1, 30), (300, 30)
    )
    return pd.DataFrame(values.round(1)).add_prefix("b")


def test_spearman_matches_scipy_and_nearly_pandas_with_gaps(bands):
    np.testing.assert_allclose(redundancy.spearman(bands), stats.spearmanr(bands).statistic, atol=1e-6)
    gappy = bands.mask(np.random.default_rng(0).random(bands.shape) < 0.3)
    np.testing.assert_allclose(redundancy.spearman(gappy), gappy.corr("spearman"), atol=0.02)


def test_columns_that_share_a_few_rows_are_not_correlated():
    ramp = pd.Series(np.arange(40.0))
    frame = pd.DataFrame({"spring": ramp.where(ramp < 22), "autumn": ramp.where(ramp > 18)})
    assert np.isnan(redundancy.spearman(frame).at["spring", "autumn"])


@pytest.mark.parametrize("threshold", [0.7, 1.0])
def test_copies_are_grouped_and_constants_dropped(planted, threshold):
    frame = planted[0].assign(flat=1.0, code=planted[0]["soil"].map({"sand": "z", "clay": "y", "loam": "x"}))
    found = redundancy.feature_groups(redundancy.spearman(frame), threshold).set_index("feature")
    assert found["kept"].fillna("").tolist() == ["signal", "signal", "noise", "soil", "", "soil"]
    assert found.at["copy", "correlation"] == pytest.approx(-1)


def test_the_copy_without_gaps_is_kept(planted):
    frame = planted[0].assign(signal=planted[0]["signal"].where(planted[0].index > 50))
    assert (
        redundancy.feature_groups(redundancy.spearman(frame), 0.9, frame.isna().sum()).at[0, "kept"] == "copy"
    )


def test_every_pair_in_a_group_reaches_the_threshold(bands):
    correlations, thresholds = redundancy.spearman(bands.assign(flat=0.0)), np.array([0.5, 0.7, 0.9, 1])
    curve = redundancy.reduction_curve(correlations, thresholds)
    for threshold, kept in curve.to_numpy():
        groups = redundancy.feature_groups(correlations, threshold).groupby("kept")["feature"]
        assert groups.ngroups == kept
        assert all(
            correlations.loc[names, names].abs().min(axis=None) >= threshold - 1e-6 for _, names in groups
        )
    assert curve["features"].iloc[0] < 10 < curve["features"].iloc[-1] == 30


def test_clustering_puts_each_sources_columns_side_by_side(bands):
    sources = redundancy.clustered_order(redundancy.spearman(bands)).str[1:].astype(int) % 4
    assert np.count_nonzero(np.diff(sources)) == 3


def test_the_most_similar_pair_is_the_planted_one(planted):
    pair = redundancy.similar_pairs({"raw": redundancy.spearman(planted[0])}, "raw").iloc[0]
    assert pair.tolist() == ["signal", "copy", -1]


def test_three_vectors_in_a_plane_reach_the_floor():
    angles = np.array([0, 2, 4]) * np.pi / 3
    vectors = pd.DataFrame({"x": np.cos(angles), "y": np.sin(angles)}).mul([1, 2, 3], axis=0)
    np.testing.assert_allclose(gram := redundancy.gram(vectors), cosine_similarity(vectors))
    assert redundancy.off_diagonal(gram, 2).iloc[0].tolist() == pytest.approx([-0.5, 0.5, 0.5, 0.5])
    assert redundancy.off_diagonal(gram, 3).at[0, "floor"] == 0
    urban = redundancy.off_diagonal(pd.DataFrame(np.eye(147)), 128).at[0, "floor"]
    assert urban**2 * 147 * 146 == pytest.approx(147**2 / 128 - 147)


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_the_embeddings_before_pretraining_are_where_it_started(planted, preset):
    X, y = planted[0][:200], planted[1][:200]
    options = {"groups": np.arange(200) // 4, "X_unlabelled": planted[0][200:260]}
    still, moved = (
        ZayanClassifier(preset, random_state=3, steps=3, cl_epochs=5, cl_lr=rate).fit(X, y, **options)
        for rate in (1e-7, 1e-2)
    )
    before = redundancy.initial_embeddings(moved, X, y, **options)
    pd.testing.assert_frame_equal(before, redundancy.feature_embeddings(still), atol=1e-3)
    assert (before - redundancy.feature_embeddings(moved)).abs().max(axis=None) > 0.05
