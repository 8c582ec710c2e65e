"""ZAYAN-CL (Algorithm 1): one embedding a feature, learned from whole columns without labels."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zayan_core.config import Settings
from zayan_core.model import losses
from zayan_core.model.augment import Views
from zayan_core.model.layers import Linear
from zayan_core.model.noise import Noise
from zayan_core.model.optim import Optimiser, Plateau
from zayan_core.progress import Callback, Progress

_ANCHORS = 1024  # rows; their contrast grows with the square of this


class FeatureEncoder(nn.Module):
    """f_θ: an MLP from a column of N values to a unit vector. It keeps the columns (m, N) that it encodes."""

    def __init__(self, values: Tensor, chosen: Tensor, settings: Settings, noise: Noise) -> None:
        super().__init__()
        rows = values[noise.shuffled(chosen)[: settings.cl_rows or None]]
        self.columns = rows.T.contiguous()
        self.dropout = settings.cl_dropout
        self.hidden = Linear(1, len(rows), settings.hidden_dim, noise)
        self.out = Linear(1, settings.hidden_dim, settings.emb_dim, noise)

    def forward(self, columns: Tensor, noise: Noise | None = None) -> Tensor:
        hidden = self.hidden(columns.unsqueeze(0)).relu()
        hidden = noise.dropout(hidden, self.dropout) if noise else hidden
        return F.normalize(self.out(hidden)[0].float(), dim=1)

    def embeddings(self) -> Tensor:
        """Z (m, d), from the clean columns and without dropout."""
        return self(self.columns)


def pretrain(encoder: FeatureEncoder, settings: Settings, noise: Noise, report: Callback) -> None:
    """Minimise Eq. 1, one step an epoch over all the columns."""
    views = Views(encoder.columns, settings, noise)
    optimiser = Optimiser(encoder.parameters(), settings.cl_lr, settings.cl_weight_decay)
    plateau = Plateau()
    for epoch in range(1, settings.cl_epochs + 1):
        pair = torch.cat([views.draw(), views.draw()])
        z1, z2 = encoder(pair, noise).chunk(2)
        contrastive = _contrast(pair, z1, z2, settings)
        redundancy = losses.redundancy(z1)
        loss = contrastive + settings.lambd * redundancy
        optimiser.minimise(loss)
        bound = losses.information_bound(z1.detach(), z2.detach(), settings.tau)
        total, *values = torch.stack([loss, contrastive, redundancy, bound]).tolist()
        optimiser.scale_rate(plateau.update(total))
        metrics = dict(zip(("contrastive", "redundancy", "information_bound"), values, strict=True))
        report(Progress("pretraining", epoch, settings.cl_epochs, metrics))


def _contrast(pair: Tensor, z1: Tensor, z2: Tensor, settings: Settings) -> Tensor:
    match settings.contrast:
        case "none":
            return z1.new_zeros(())
        case "mse":
            return losses.view_error(z1, z2)
        case "anchor":
            view1, view2 = pair[:, :_ANCHORS].chunk(2)
            return losses.anchor_contrast(view1, view2, z1, z2, settings.tau)
    return losses.info_nce(z1, z2, settings.tau, as_printed=settings.contrast == "printed")
