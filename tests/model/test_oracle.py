"""The `paper` network against the authors' package, with their weights loaded into ours."""

import pytest
import torch

from zayan_core.config import Settings
from zayan_core.model import losses
from zayan_core.model.layout import plan_layout
from zayan_core.model.network import Network
from zayan_core.model.noise import Noise
from zayan_core.model.pretraining import FeatureEncoder
from zayan_core.presets import resolve_settings

zayan = pytest.importorskip("zayan")
ROWS, FEATURES, CLASSES = 20, 18, 4
LAYERS = {
    "attention.qkv.": "self_attn.in_proj_",
    "attention.out.": "self_attn.out_proj.",
    "feed_forward.hidden.": "linear1.",
    "feed_forward.out.": "linear2.",
    "norms.0.": "norm1.",
    "norms.1.": "norm2.",
}


def copy_weights(ours, theirs, names):
    source = theirs.state_dict()
    for our_name, their_name in names.items():
        for part in ("weight", "bias"):
            value, target = source.pop(their_name + part), ours.get_parameter(our_name + part)
            target.data = (value.T if value.ndim == 2 else value).reshape(target.shape)
    return set(source)


@pytest.mark.parametrize("preset", ["paper", "paper-urban"])
def test_same_logits_and_preservation_loss(preset):
    torch.manual_seed(0)
    settings, noise = resolve_settings(preset, {}, ROWS, FEATURES), Noise(0, torch.device("cpu"))
    theirs = zayan.ZAYAN_T(
        settings.emb_dim, FEATURES, CLASSES, settings.nhead, settings.num_layers, device="cpu"
    ).eval()
    for parameter in theirs.parameters():  # so that no zero bias or copied layer hides a mistake
        parameter.data += 0.05 * torch.randn_like(parameter)
    x, z = torch.randn(ROWS, FEATURES), torch.nn.functional.normalize(torch.randn(FEATURES, settings.emb_dim))
    rows, features = torch.arange(ROWS), torch.arange(FEATURES)
    ours = Network(
        plan_layout(x, rows % CLASSES, rows, features, features, settings, noise), CLASSES, settings, noise
    )
    names = {"head.hidden.": "mlp.0.", "head.out.": "mlp.3."} | {
        f"blocks.{n}.{our}": f"transformer.layers.{n}.{their}"
        for n in range(settings.num_layers)
        for our, their in LAYERS.items()
    }
    assert copy_weights(ours, theirs, names) == {"pos_embed"}
    ours.tokenizer.positions.data, ours.z = theirs.pos_embed.data[None, :, None], z

    with torch.no_grad():
        logits, preservation = theirs(x, z)
        embedded, targets = ours.tokenizer.anchor(z)
        tokens = ours(ours.tokenizer(x, embedded, None)).tokens
    torch.testing.assert_close(ours.member_logits(x)[0], logits, atol=1e-4, rtol=0)
    torch.testing.assert_close(losses.preservation(tokens, targets), preservation)


def test_same_embeddings_and_pretraining_loss():
    torch.manual_seed(0)
    theirs, x = (
        zayan.ZAYAN_CL(128, sigma=0, mask_prob=0, lambd=0.7, device="cpu"),
        torch.randn(ROWS, FEATURES),
    )
    theirs.build_encoder(ROWS)
    ours = FeatureEncoder(x, torch.arange(ROWS), Settings(), Noise(0, torch.device("cpu")))
    assert not copy_weights(ours, theirs, {"hidden.": "encoder.0.", "out.": "encoder.3."})
    loss, z = theirs.eval()(x)
    torch.testing.assert_close(ours(x.T), z)
    torch.testing.assert_close(losses.info_nce(z, z, 0.1) + 0.7 * losses.redundancy(z), loss)
