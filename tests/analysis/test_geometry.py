import numpy as np
import pandas as pd
import pytest
from sklearn.datasets import make_blobs
from sklearn.decomposition import PCA
from sklearn.metrics import silhouette_score
from sklearn.model_selection import LeaveOneOut, cross_val_score
from sklearn.neighbors import KNeighborsClassifier, NearestNeighbors

from zayan_core import ZayanError
from zayan_core.analysis import geometry
from zayan_core.analysis.importance import row_against_class
from zayan_core.analysis.projection import METHODS, project
from zayan_core.analysis.scores import HeldOut


@pytest.mark.parametrize("shape", [(100, 8), (8, 100)])
def test_the_spectrum_and_the_picture_match_scikit_learns_pca(shape):
    vectors = np.random.default_rng(0).normal(3, np.linspace(1, 4, shape[1]), shape)
    pca, found = PCA(min(shape[0] - 1, shape[1])).fit(vectors), geometry.spectrum(vectors)
    np.testing.assert_allclose(found["eigenvalue"], pca.explained_variance_)
    np.testing.assert_allclose(found["cumulative"], pca.explained_variance_ratio_.cumsum())
    picture = project(vectors, "PCA", across=3, up=1)
    np.testing.assert_allclose(abs(picture), abs(pca.transform(vectors)[:, [2, 0]]), atol=1e-3)


def test_four_equal_directions_among_twenty():
    directions = np.linalg.qr(np.random.default_rng(0).normal(size=(20, 4)))[0].T
    line = geometry.dimensions(np.concatenate([directions, -directions])).iloc[0]
    assert line.tolist() == pytest.approx([20, 4, 2, 4, 4, 4, 4])


def test_nearest_rows_match_scikit_learn(monkeypatch):
    monkeypatch.setattr(geometry, "_CELLS", 500)
    queries, others = np.random.default_rng(0).normal(size=(2, 70, 6))
    distances, positions = NearestNeighbors(n_neighbors=4).fit(others).kneighbors(queries)
    np.testing.assert_allclose(geometry.nearest(queries, others, 4), [positions, distances])


def test_neighbour_scores_match_scikit_learn():
    vectors, truth = make_blobs(160, centers=2, cluster_std=4, random_state=0)
    test, train = slice(60), slice(60, None)
    held = HeldOut(["a", "b"], truth[test], np.eye(2)[truth[test]], np.arange(60))
    found = geometry.neighbour_scores(held, vectors[test], vectors[train], truth[train]).set_index("k")
    for k in (1, 3, 5):
        knn = KNeighborsClassifier(k)
        accuracy = knn.fit(vectors[train], truth[train]).score(vectors[test], truth[test])
        left_out = cross_val_score(knn, vectors[test], truth[test], cv=LeaveOneOut()).mean()
        near = knn.fit(vectors[test], truth[test]).kneighbors(return_distance=False)
        expected = [accuracy, accuracy - 1, left_out, np.mean(truth[near] == truth[test, None])]
        assert found.loc[k, ["accuracy", "lead", "leave_one_out", "agreement"]].tolist() == pytest.approx(
            expected
        )


def test_a_rows_own_group_cannot_vouch_for_it():
    rng, fields = np.random.default_rng(0), np.arange(200).repeat(6)
    vectors, truth = rng.normal(size=(200, 5))[fields], rng.integers(2, size=200)[fields]
    leaky, fair = (
        geometry.agreement(geometry.neighbour_classes(vectors, truth, groups, 5), truth).mean()
        for groups in (np.arange(1200), fields)
    )
    assert (leaky, fair) == (1, pytest.approx(0.5, abs=0.1))


@pytest.mark.parametrize("method", METHODS)
def test_every_method_keeps_planted_clusters_apart_and_copies_together(method):
    vectors, clusters = make_blobs(60, 12, centers=3, random_state=0)
    points = project(np.concatenate([vectors, vectors[:1]]), method).to_numpy()
    assert silhouette_score(points[:60], clusters) > 0.6
    np.testing.assert_allclose(points[60], points[0], atol=1e-4)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("shape", [(1, 3), (2, 48), (5, 48), (30, 1)])
def test_a_few_points_still_give_a_picture(method, shape):
    points = project(np.random.default_rng(0).normal(size=shape), method)
    assert np.isfinite(points.to_numpy()).all()
    assert len(points.drop_duplicates()) == shape[0]


def test_an_unknown_method_is_refused():
    with pytest.raises(ZayanError, match="t-SNE, UMAP, PCA"):
        project(np.eye(9), "tsne")


def test_a_rows_most_unusual_value_comes_first():
    others = pd.DataFrame({"usual": np.arange(101.0), "gap": 1.0, "odd": np.arange(101.0), "soil": "clay"})
    others.loc[:9, "soil"] = "sand"
    row = pd.Series({"usual": 50.0, "gap": np.nan, "odd": 500.0, "soil": "sand"})
    found = row_against_class(row, others).set_index("feature")
    assert list(found.index) == ["odd", "soil", "usual", "gap"]
    assert found.loc["usual", ["value", "low", "median", "high", "percentile"]].tolist() == [
        50,
        5,
        50,
        95,
        0.5,
    ]
    assert found.loc["soil", ["commonest", "share"]].tolist() == ["clay", 10 / 101]
