"""The pretrained models, without their weights: what a failed download says, and that the libraries accept
our calls. Nothing here measures their accuracy."""

import numpy as np
import pytest
import torch

from zayan_core.baselines.registry import MODELS
from zayan_core.errors import ZayanError

FEATURES = ["red", "nir", "slope", "soil"]
pytestmark = pytest.mark.skipif(
    not (MODELS["tabicl"].installed and MODELS["tabpfn"].installed),
    reason="the extra foundation is not installed",
)


@pytest.mark.parametrize("name", ["tabicl", "tabpfn"])
def test_weights_that_cannot_be_downloaded_get_one_sentence(name, survey, monkeypatch, tmp_path, capfd):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    with pytest.raises(ZayanError, match=r"could not be downloaded from huggingface\.co/"):
        MODELS[name].build().fit(survey[FEATURES], survey["cover"])
    assert tuple(capfd.readouterr()) == ("", "")


def test_tabpfn_refuses_eleven_classes_before_any_download():
    with pytest.raises(ZayanError, match="at most 10 classes"):
        MODELS["tabpfn"].build().fit(np.arange(22.0)[:, None], np.arange(22) % 11)


def tabicl_checkpoint():
    from tabicl._model.tabicl import TabICL

    config = {"embed_dim": 16, "col_num_blocks": 1, "row_num_blocks": 1, "icl_num_blocks": 1}
    config |= {"col_nhead": 2, "row_nhead": 2, "icl_nhead": 2}
    return {"config": config, "state_dict": TabICL(**config).state_dict()}


def tabpfn_checkpoint():
    from tabpfn.architectures.tabpfn_v2 import get_architecture, parse_config

    config = {"emsize": 24, "nlayers": 1, "nhead": 2, "max_num_classes": 10, "num_buckets": 10}
    return {"config": config, "state_dict": get_architecture(parse_config(config)[0]).state_dict()}


@pytest.mark.parametrize(
    ("name", "checkpoint"), [("tabicl", tabicl_checkpoint), ("tabpfn", tabpfn_checkpoint)]
)
def test_a_small_untrained_checkpoint_runs(name, checkpoint, survey, monkeypatch, tmp_path, capfd):
    model = MODELS[name].build({"n_estimators": 2, "softmax_temperature": 1.0})
    torch.save(checkpoint(), tmp_path / model.file)
    monkeypatch.setattr("huggingface_hub.hf_hub_download", lambda repository, file: tmp_path / file)
    proba = model.fit(survey[FEATURES][:60], survey["cover"][:60]).predict_proba(survey[60:70])
    assert proba.shape == (10, 3) and np.allclose(proba.sum(axis=1), 1)
    assert tuple(capfd.readouterr()) == ("", "")
