import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score

from zayan_core.analysis import accuracy, scores

# Table 9.4 of the book Remote Sensing and GIS Accuracy Assessment, which has the map down the side.
PUBLISHED = np.array(
    [
        [19, 1, 0, 0, 0, 0, 0, 0, 0],
        [3, 35, 0, 1, 0, 0, 0, 0, 0],
        [0, 0, 17, 3, 19, 0, 1, 0, 2],
        [0, 0, 12, 77, 12, 0, 1, 0, 2],
        [0, 0, 8, 13, 74, 0, 0, 0, 0],
        [0, 0, 0, 1, 1, 19, 2, 0, 0],
        [0, 0, 1, 4, 3, 2, 9, 1, 0],
        [0, 0, 0, 5, 3, 0, 0, 13, 0],
        [0, 0, 3, 10, 7, 0, 0, 0, 0],
    ]
).T


def held_with(counts, copies=1):
    """Test rows that give this matrix, each in a group with its copies."""
    size = len(counts)
    truth, predicted = np.divmod(np.repeat(np.arange(size**2), np.ravel(counts) * copies), size)
    groups = np.arange(len(truth)) // copies
    return scores.HeldOut([str(code) for code in range(size)], truth, np.eye(size)[predicted], groups)


def test_a_published_matrix():
    held = held_with(PUBLISHED)
    matrix, found = accuracy.error_matrix(scores.confusion(held)), accuracy.map_agreement(held)
    assert matrix["Total"][:10].tolist() == [22, 36, 41, 114, 119, 21, 13, 14, 4, 384]
    assert matrix.loc["Total"][:9].tolist() == [20, 39, 42, 104, 95, 23, 20, 21, 20]
    printed = [86, 97, 42, 68, 62, 91, 69, 93, 0], [95, 90, 41, 74, 78, 83, 45, 62, 0]
    for ours, theirs in zip((matrix[accuracy.PRODUCERS], matrix.loc[accuracy.USERS]), printed, strict=True):
        assert 100 * ours[:9].to_numpy() == pytest.approx(theirs, abs=0.55)  # the book rounds twice
    assert found.loc[["accuracy", "kappa"], "value"].round(2).tolist() == [0.68, 0.61]
    assert (found.at["kappa", "high"] - found.at["kappa", "low"]) / 2 / 1.96 == pytest.approx(
        0.029, abs=0.002
    )


@pytest.mark.parametrize(
    ("counts", "quantity", "allocation"),
    [
        ([[40, 10], [10, 40]], 0, 0.2),  # the totals agree, so every error is one of place
        ([[30, 20], [0, 50]], 0.2, 0),
        # Reference totals 30, 30, 40 against predicted 25, 39, 36; 25 of 100 rows are wrong.
        ([[20, 8, 2], [3, 24, 3], [2, 7, 31]], 0.09, 0.16),
    ],
)
def test_disagreement_worked_by_hand(counts, quantity, allocation):
    held = held_with(counts)
    found = accuracy.map_agreement(held)["value"]
    assert found[["quantity", "allocation"]].tolist() == pytest.approx([quantity, allocation])
    by_class = accuracy.class_disagreement(scores.confusion(held))
    assert by_class[["surplus", "allocation"]].abs().sum().tolist() == [200 * quantity, 200 * allocation]


@pytest.mark.parametrize("seed", range(5))
def test_any_matrix(seed):
    held = held_with(
        np.random.default_rng(seed).poisson(1.5, (2 + seed, 2 + seed)) + np.eye(2 + seed, dtype=int)
    )
    found = accuracy.map_agreement(held)
    assert found.at["kappa", "value"] == pytest.approx(cohen_kappa_score(held.truth, held.predicted))
    assert found["value"].drop("kappa").sum() == pytest.approx(1)
    assert (found["low"] <= found["value"]).all() and (found["value"] <= found["high"]).all()


@pytest.mark.parametrize(
    "counts", [[[28, 3, 2], [3, 28, 2], [2, 2, 30]], [[20, 8, 2], [3, 24, 3], [2, 7, 31]]]
)
def test_the_intervals_hold_the_truth_even_when_quantity_disagreement_is_zero(counts):
    truth, rng, inside = accuracy.map_agreement(held_with(counts))["value"], np.random.default_rng(0), []
    for _ in range(60):
        found = accuracy.map_agreement(held_with(rng.multinomial(200, np.ravel(counts) / 100).reshape(3, 3)))
        inside.append(truth.between(found["low"], found["high"]))
    assert pd.DataFrame(inside).mean().min() >= 0.88


def test_copies_in_a_group_do_not_narrow_an_interval():
    single, copied = (accuracy.map_agreement(held_with(PUBLISHED, copies)) for copies in (1, 10))
    assert (copied["high"] - copied["low"] >= 0.95 * (single["high"] - single["low"])).all()


def test_what_cannot_be_estimated_is_blank():
    held = held_with([[5, 0], [0, 0]])
    assert np.isnan(accuracy.map_agreement(held).at["kappa", "value"])
    assert accuracy.error_matrix(scores.confusion(held)).iloc[
        [1, -1], [1, -1]
    ].isna().to_numpy().tolist() == [
        [False, True],
        [True, False],
    ]
