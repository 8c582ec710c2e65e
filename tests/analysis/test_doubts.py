import numpy as np
import pandas as pd

from zayan_core.analysis import doubts

PROBA = np.array([[0.9, 0.1, 0], [0.3, 0.6, 0.1], [0.02, 0.08, 0.9], [np.nan] * 3, [0.5, 0.5, 0]])


def test_labels_are_ranked_by_how_far_another_class_leads():
    found = doubts.doubtful_labels(np.array([0, 0, 1, 1, 1]), PROBA)
    assert found.to_numpy().tolist() == [[2, 1, 2, 0.9, 0.08], [1, 0, 1, 0.6, 0.3]]


def test_a_class_in_one_fold_cannot_be_judged():
    assert doubts.judged(np.array([0, 0, 1, 1, 2]), np.array([0, 1, 1, 1, 0])).tolist() == [1, 1, 0, 0, 0]


def test_close_calls_come_first_and_groups_take_turns():
    proba = np.array([[0.9, 0.1], [0.45, 0.55], [0.52, 0.48], [0.3, 0.7]])
    assert doubts.worth_labelling(proba)["row"].tolist() == [2, 1, 3, 0]
    found = doubts.worth_labelling(proba, np.array([7, 8, 8, 9]))
    assert found[["row", "suggested", "other"]].to_numpy().tolist() == [
        [2, 0, 1],
        [3, 1, 0],
        [0, 0, 1],
        [1, 1, 0],
    ]


def test_pooling_keeps_the_labels_of_a_group_apart():
    units, means = doubts.pooled(np.array([0, 0, 1]), PROBA[:3], np.array([5, 5, 5]))
    assert units.tolist() == [0, 0, 1]
    np.testing.assert_allclose(means, [[0.6, 0.35, 0.05], PROBA[2]])


def test_a_profile_keeps_the_telling_features(survey):
    features, labels = survey[["red", "nir", "soil"]].assign(flat=1.0), survey["cover"].to_numpy()
    found = doubts.profile(
        features.iloc[0], features, {name: labels == name for name in ("crop", "forêt")}, 1
    )
    medians = survey.groupby("cover")["nir"].median()[["crop", "forêt"]]
    assert found["feature"].tolist() == ["nir", "nir"]
    pd.testing.assert_series_equal(found.set_index("class")["median"], medians, check_names=False)
