"""These need a GPU, and nothing but the engine's own requirements."""

import numpy as np
import pytest
import torch
from sklearn.datasets import make_classification

from zayan_core import ZayanClassifier, ZayanError, load_model

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a CUDA GPU")
X, Y = make_classification(6000, 20, n_informative=8, n_classes=3, class_sep=1.5, random_state=0)


def fit(device, preset="fast", **settings):
    settings |= {"epochs": 4, "t_lr": 5e-4} if preset == "paper" else {}
    return ZayanClassifier(preset, device=device, random_state=0, **settings).fit(X[:3000], Y[:3000])


@pytest.mark.parametrize("cuda_graph", [False, True])
@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_scores_agree_with_the_cpu(preset, cuda_graph):
    gpu, cpu = fit("cuda", preset, cuda_graph=cuda_graph), fit("cpu", preset)
    assert gpu.score(X[3000:], Y[3000:]) == pytest.approx(cpu.score(X[3000:], Y[3000:]), abs=0.03)


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_mixed_precision_stays_finite_on_wild_values(preset):
    wild = X[:1000] * np.logspace(-12, 12, 20)
    wild[::50, 0] = 1e25
    model = ZayanClassifier(preset, device="cuda", epochs=2, random_state=0).fit(wild, Y[:1000])
    assert np.isfinite(model.predict_proba(wild)).all()


def test_a_model_from_the_gpu_loads_on_a_cpu(tmp_path):
    model = fit("cuda")
    model.save(tmp_path / "model")
    loaded = load_model(tmp_path / "model", device="cpu")
    np.testing.assert_allclose(loaded.predict_proba(X), model.predict_proba(X), atol=1e-3)


def test_steps_do_not_wait_for_the_device():
    def callback(progress):
        # Steps 3 to 8 lie between two points of the curve.
        watching = progress.stage == "training" and 2 <= progress.step < 8
        torch.cuda.set_sync_debug_mode("error" if watching else "default")

    try:
        model = ZayanClassifier(device="cuda", steps=400).fit(X, Y, callback=callback)
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert model.score(X, Y) > 0.8


def test_running_out_of_memory_is_a_clear_error():
    torch.cuda.empty_cache()
    torch.cuda.set_per_process_memory_fraction(2**28 / torch.cuda.get_device_properties(0).total_memory)
    try:
        with pytest.raises(ZayanError, match="not enough memory"):
            fit("cuda", "paper", batch_size=3000, ff_dim=16_384)
    finally:
        torch.cuda.set_per_process_memory_fraction(1.0)
