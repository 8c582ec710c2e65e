"""Augmentations, random masks, optimisers, calibration and relevance, each against an independent answer."""

import numpy as np
import pytest
import torch
from scipy import stats

from zayan_core.config import Settings
from zayan_core.model.augment import Views, mid_ranks
from zayan_core.model.calibration import calibrate
from zayan_core.model.devices import threads_for
from zayan_core.model.noise import Noise
from zayan_core.model.optim import Optimiser, Plateau, orthogonalise
from zayan_core.model.relevance import relevance


@pytest.fixture
def noise():
    return Noise(0, torch.device("cpu"))


def view(columns, noise, **settings):
    return Views(columns, Settings(**{"sigma": 0, "warp": 0, "mask_prob": 0} | settings), noise).draw()


def test_noise_has_the_size_asked_for(noise):
    assert float(view(torch.zeros(4, 5000), noise, sigma=0.3).std()) == pytest.approx(0.3, rel=0.03)


def test_masking_zeroes_single_cells(noise):
    masked = view(torch.ones(4, 5000), noise, mask_prob=0.2)
    assert set(masked.unique().tolist()) == {0, 1}
    assert masked.mean(dim=1).tolist() == pytest.approx([0.8] * 4, abs=0.02)


def test_the_warp_moves_values_along_their_own_quantiles(noise):
    ranks = noise.permutation(101).float()
    moved = view(ranks[None] ** 2, noise, warp=0.05)[0].sqrt()
    assert (moved % 1 == 0).all()
    assert (moved - ranks).abs().max() == 5


def test_mid_ranks_match_scipy(noise):
    columns = (noise.normal(3, 50) * 2).round()
    np.testing.assert_allclose(mid_ranks(columns), stats.rankdata(columns, axis=1) - 1)


def test_dropout_keeps_the_mean(noise):
    dropped = noise.dropout(torch.ones(333, 601), 0.3)
    assert float((dropped == 0).float().mean()) == pytest.approx(0.3, abs=0.005)
    assert float(dropped.mean()) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(
    ("reference", "betas"), [(torch.optim.Adam, (0.9, 0.999)), (torch.optim.AdamW, (0.9, 0.95))]
)
def test_adam_matches_torch(reference, betas, noise):
    ours = noise.normal(5).requires_grad_()
    theirs = ours.detach().clone().requires_grad_()
    optimiser = Optimiser([ours], 0.05, 0.1, decoupled=reference is torch.optim.AdamW)
    oracle = reference([theirs], 0.05, betas, weight_decay=0.1)
    for _ in range(20):
        optimiser.minimise((ours**4).sum())
        oracle.zero_grad()
        (theirs**4).sum().backward()
        oracle.step()
    torch.testing.assert_close(ours, theirs)


def test_the_plateau_schedule_matches_torch():
    oracle = torch.optim.SGD([torch.zeros(1)], lr=1)
    schedule, ours = torch.optim.lr_scheduler.ReduceLROnPlateau(oracle, patience=5, factor=0.5), Plateau()
    for loss in np.random.default_rng(0).uniform(1, 2, 60):
        schedule.step(loss)
        assert ours.update(loss) == oracle.param_groups[0]["lr"]
    assert ours.factor < 0.1


@pytest.mark.parametrize("shape", [(3, 40, 8), (3, 8, 40)])
def test_muon_steps_along_the_polar_factor(shape, noise):
    matrices = noise.normal(*shape)
    u, _, vt = torch.linalg.svd(matrices, full_matrices=False)
    in_singular_basis = u.mT @ orthogonalise(matrices, torch.float32) @ vt.mT
    torch.testing.assert_close(in_singular_basis, torch.eye(8).expand(3, 8, 8), atol=0.35, rtol=0)


def test_calibration_finds_the_useful_member_and_undoes_overconfidence(noise):
    truth = 1.5 * noise.normal(4000, 3)
    labels = torch.multinomial(truth.softmax(dim=1), 1, generator=noise.generator)[:, 0]
    weights, _ = calibrate(torch.stack([truth, 1.5 * noise.normal(4000, 3)]), labels)
    assert weights[0] > 0.9
    assert float(calibrate(2 * truth[None], labels)[1]) == pytest.approx(2, rel=0.1)


def test_relevance_finds_trends_and_mid_range_classes(noise):
    labels, (jitter, nothing) = torch.arange(600) % 2, noise.normal(2, 600)
    columns = torch.stack([labels + 0.3 * jitter, jitter * (0.2 + 3 * labels), nothing])
    trend, middle, none = relevance(columns, labels, torch.arange(3))
    assert trend == pytest.approx(stats.kruskal(*columns[0].view(-1, 2).T).statistic / 599, abs=0.01)
    assert middle > 0.3 > 0.02 > none


def test_light_work_gets_one_thread_and_the_setting_comes_back():
    before = torch.get_num_threads()
    with threads_for(work=1):
        assert torch.get_num_threads() == 1
    assert torch.get_num_threads() == before
