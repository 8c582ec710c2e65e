"""Urban Land Cover on its own split: 168 rows to train on, and 507 to test."""

import pytest

from zayan_core.baselines.registry import MODELS

NETWORKS = [name for name, model in MODELS.items() if model.family in ("Neural", "Deep")]


@pytest.mark.parametrize(
    ("name", "percent"), [("naive_bayes", 79.09), ("knn", 72.39), ("random_forest", 81.66)]
)
def test_known_accuracies(urban, name, percent):
    assert round(100 * urban(name) / 507, 2) == percent


def test_logistic_regression_gives_the_papers_70_61(urban):
    """358 rows. The default solver stops before it converges, so another CPU's rounding can move two rows."""
    assert abs(urban("logistic") - 358) <= 2


@pytest.mark.parametrize("name", NETWORKS)
def test_each_network_clearly_beats_guessing(urban, name):
    if not MODELS[name].installed:
        pytest.skip("the extra deep is not installed")
    accuracy = urban(name) / 507
    print(f"{MODELS[name].label}: {accuracy:.2%}")
    assert accuracy > 0.45  # always naming one class gets at most 0.19
