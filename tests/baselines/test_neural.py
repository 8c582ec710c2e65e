"""The shared loop and our own networks, against hand-worked cases."""

import math
from itertools import combinations

import numpy as np
import pytest
import torch

from zayan_core.baselines.neural.loop import (
    Network,
    Training,
    class_weights,
    cross_entropy,
    log_probabilities,
)
from zayan_core.baselines.neural.own import DcnNetwork, order_columns, pair_products
from zayan_core.baselines.registry import MODELS
from zayan_core.errors import ZayanError
from zayan_core.inputs import validation_rows

FEATURES = ["red", "nir", "slope", "soil"]


def test_the_weighted_loss_divides_by_the_rows():
    weights = class_weights(torch.tensor([0, 0, 0, 1]), 2)
    assert weights.tolist() == pytest.approx([4 / 6, 2])
    logits = torch.tensor([[0.5, 0.5], [0.75, 0.25]]).log()
    loss = cross_entropy(logits, torch.tensor([0, 1]), weights)
    assert loss.item() == pytest.approx((4 / 6 * math.log(2) + 2 * math.log(4)) / 2)


def test_members_pay_their_own_losses_and_answer_together():
    class Given(Network):
        def forward(self, rows):
            return rows

    logits = torch.tensor([[[0.5, 0.5], [0.9, 0.1]]]).log()
    loss = cross_entropy(logits, torch.tensor([1]), torch.ones(2))
    assert loss.item() == pytest.approx((math.log(2) + math.log(10)) / 2)
    assert log_probabilities(Given(), logits).exp()[0].tolist() == pytest.approx([0.7, 0.3])


def test_training_stops_after_its_patience_and_keeps_the_best_epoch(survey):
    X, y = survey[FEATURES], np.random.default_rng(0).integers(3, size=240)  # noise, so it overfits
    model = MODELS["dcn"].build({"patience": 4, "lr": 0.01}, seed=1).fit(X, y)
    assert len(model.losses_) == np.argmin(model.losses_) + 5
    held = validation_rows(X, y, None, 0.1, 1)
    loss = -np.log(model.predict_proba(X[held])[np.arange(held.sum()), y[held]]).mean()
    assert loss == pytest.approx(min(model.losses_), rel=1e-4)
    assert model.preprocessor_.centres[0] == pytest.approx(X["red"][~held].mean())


def test_divergence_is_said(survey):
    with pytest.raises(ZayanError, match="diverged"):
        MODELS["dcn"].build({"lr": 1e30}).fit(survey[FEATURES], survey["cover"])


def test_a_fit_follows_its_seed_and_leaves_the_global_generator_alone(survey):
    before = torch.get_rng_state()
    first, second = (
        MODELS["tabseq"].build({"epochs": 1}, seed).fit(survey[FEATURES], survey["cover"]) for seed in (0, 1)
    )
    assert first.losses_ != second.losses_ and torch.equal(torch.get_rng_state(), before)


def test_pair_products_sum_over_every_pair():
    embeddings = torch.randn(3, 5, 4, generator=torch.Generator().manual_seed(0))
    expected = sum(embeddings[:, i] * embeddings[:, j] for i, j in combinations(range(5), 2))
    assert torch.allclose(pair_products(embeddings), expected, atol=1e-5)


def test_cross_layers():
    rows = torch.tensor([[1.0, 2.0]])
    network = DcnNetwork(Training(rows, torch.tensor([0]), 2, torch.arange(2), frozenset({0, 1})))
    network.weights.data = torch.tensor([[[1.0], [1.0]], [[1.0], [0.0]]])
    network.biases.data = torch.tensor([[0.0, 1.0], [0.0, 0.0]])
    # x1 = 3 (1, 2) + (0, 1) + (1, 2) = (4, 9); x2 = 4 (1, 2) + (4, 9)
    assert network.cross(rows).tolist() == [[8, 17]]


def test_like_columns_are_ordered_together_and_the_tighter_cluster_first():
    rng = np.random.default_rng(0)
    noise = rng.normal(size=(300, 6)) * [0.5, 0.01, 0.3, 0.05, 0.1, 0.1]
    order = order_columns(np.tile(rng.normal(size=(300, 2)), 3) + noise, clusters=2)
    assert order.tolist() == [1, 3, 5, 4, 2, 0]
