"""From a row to its tokens (Eq. 6 and 7). As published, token j is x_j · z_j + p_j."""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zayan_core.config import Settings
from zayan_core.model.layout import Layout
from zayan_core.model.noise import Noise
from zayan_core.model.recipes import by_member


class Tokenizer(nn.Module):
    """A token is a weighted sum of its slots. A feature's value is weighted by its embedding z_j, plus an
    offset if that is learned; bins, category levels and missing flags have learned vectors of their own."""

    is_value: Tensor
    trainable: Tensor
    sources: Tensor
    rates: Tensor

    def __init__(self, layout: Layout, settings: Settings, noise: Noise) -> None:
        super().__init__()
        self.layout, self.settings = layout, settings
        (members, tokens, width), features = layout.slots.shape, layout.gains.shape[2]
        is_value = (layout.slots < features).unsqueeze(-1).float()
        start = noise.normal(members, tokens, width, settings.emb_dim) * (1 - is_value) * 0.3 * width**-0.5
        self.weight = nn.Parameter(start)
        positions = torch.zeros(members, tokens, 1, settings.emb_dim, device=noise.device)
        self.positions = nn.Parameter(positions, requires_grad=settings.positional)

        is_ramp = layout.slots >= len(layout.means) - len(layout.bin_columns) - 1
        member = torch.arange(members, device=noise.device).view(-1, 1, 1)
        derived = {
            "is_value": is_value,
            "trainable": 1 - is_value,
            "sources": ((2 * member + is_ramp) * features + layout.features).flatten(),  # each slot's gain
            "rates": torch.stack([self._rate(name) for name in ("feature_dropout", "bin_dropout")]),
        }
        for name, value in derived.items():
            self.register_buffer(name, value, persistent=False)

    def _rate(self, name: str) -> Tensor:
        rate = getattr(self.settings, name) * by_member(self.settings, name, self.weight.device)
        return rate.clamp(max=0.95)

    def anchor(self, z: Tensor) -> tuple[Tensor, Tensor]:
        """Z (m, d) as the slots' share of the weights (K, T, W, d), and as each token's target (K, T, d)."""
        placed = z[self.layout.features] * self.is_value
        return placed * self.settings.embedding_scale, F.normalize(placed.sum(dim=2), dim=-1)

    def forward(self, rows: Tensor, embedded: Tensor, noise: Noise | None) -> Tensor:
        """(b, c) to (K, T, b, d)."""
        members, tokens, width = self.layout.slots.shape
        inputs = self.layout.code(rows).index_select(0, self.layout.slots.flatten())
        inputs *= self._gains(len(rows), noise).flatten(0, 2).index_select(0, self.sources)
        weight = embedded + (self.weight if self.settings.learned_offset else self.weight * self.trainable)
        inputs = inputs.view(members * tokens, width, -1).mT
        return torch.baddbmm(self.positions.flatten(0, 1), inputs, weight.flatten(0, 1)).unflatten(
            0, (members, tokens)
        )

    def _gains(self, rows: int, noise: Noise | None) -> Tensor:
        """The gains (K, 2, m, b or 1), which in training drop whole features, or only their bins."""
        gains = self.layout.gains.unsqueeze(-1)
        if not noise or not (self.settings.feature_dropout or self.settings.bin_dropout):
            return gains
        kept = noise.keep((2, *gains[:, 0].shape[:2], rows), self.rates)
        kept[1] *= kept[0] / (1 - self.rates[1])
        return gains * kept.transpose(0, 1)
