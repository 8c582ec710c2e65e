"""Each loss against its equation, written out with loops."""

import math

import pytest
import torch
from torch.nn import functional as F

from zayan_core.model import losses


def unit(m, d, seed):
    return F.normalize(torch.randn(m, d, generator=torch.Generator().manual_seed(seed)).double(), dim=1)


def cosine(a, b):
    return float(a @ b / (a.norm() * b.norm()))


@pytest.mark.parametrize("as_printed", [False, True])
def test_info_nce_is_equation_2(as_printed):
    z1, z2, tau = unit(6, 4, 0), unit(6, 4, 1), 0.2
    total = 0
    for j in range(6):
        below = sum(math.exp(cosine(z1[j], z2[k]) / tau) for k in range(6) if k != j or not as_printed)
        total -= math.log(math.exp(cosine(z1[j], z2[j]) / tau) / below)
    assert float(losses.info_nce(z1, z2, tau, as_printed=as_printed)) == pytest.approx(total / 6)


def test_the_bound_of_equation_3_runs_from_zero_to_log_m():
    same, apart = torch.ones(5, 4) / 2, torch.eye(5)
    assert float(losses.information_bound(same, same, 0.1)) == pytest.approx(0, abs=1e-5)
    assert float(losses.information_bound(apart, apart, 0.01)) == pytest.approx(math.log(5))


def test_one_feature_has_no_contrast():
    assert losses.info_nce(unit(1, 4, 0), unit(1, 4, 1), 0.1, as_printed=True) == 0


@pytest.mark.parametrize(("m", "d"), [(5, 8), (12, 4)])
def test_redundancy_is_equations_4_and_5(m, d):
    z = unit(m, d, 0)
    pairs = sum(cosine(z[i], z[j]) ** 2 for i in range(m) for j in range(m) if i != j)
    assert float(losses.redundancy(z)) == pytest.approx(pairs)
    assert float(losses.redundancy(z)) == pytest.approx(float((z @ z.T - torch.eye(m)).square().sum()))


@pytest.mark.parametrize("weights", [None, torch.tensor([1.0, 3.0, 0.5]).double()])
def test_cross_entropy_is_equation_12(weights):
    logits, labels = unit(7, 3, 0) * 4, torch.tensor([0, 1, 2, 2, 1, 0, 0])
    counts = [1 if weights is None else float(weights[label]) for label in labels]
    total = -sum(counts[i] * math.log(logits[i, labels[i]].exp() / logits[i].exp().sum()) for i in range(7))
    ours = float(losses.cross_entropy(logits[None], F.one_hot(labels).double()[None], weights))
    assert ours == pytest.approx(total / sum(counts))
    assert ours == pytest.approx(float(F.cross_entropy(logits, labels, weights)))


def test_preservation_is_equation_13():
    z, tokens = unit(4, 3, 0), unit(4 * 5, 3, 1).view(1, 4, 5, 3)
    total = sum(float((z[j] - tokens[0, j, i]).norm() ** 2) for i in range(5) for j in range(4))
    assert float(losses.preservation(tokens, z[None])) == pytest.approx(total / (5 * 4 * 3))
