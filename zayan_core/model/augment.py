"""The three augmentations of ZAYAN-CL (section 3A). Columns are laid out as rows: (m, N)."""

import torch
from torch import Tensor

from zayan_core.config import Settings
from zayan_core.model.noise import Noise


class Views:
    """Draws views of fixed columns: warp, then noise, then mask, all three in every view."""

    def __init__(self, columns: Tensor, settings: Settings, noise: Noise) -> None:
        self.columns, self.settings, self.noise = columns, settings, noise
        self.quantiles = columns.sort(dim=1).values
        self.ranks = mid_ranks(columns)

    def draw(self) -> Tensor:
        view = self._warp() if self.settings.warp else self.columns
        view = view + self.settings.sigma * self.noise.normal(*view.shape)
        return view * self.noise.keep(view.shape, self.settings.mask_prob)

    def _warp(self) -> Tensor:
        """Jitter each value's quantile rank, and map it back through the column's own quantiles."""
        last = self.columns.shape[1] - 1
        jitter = (2 * self.noise.uniform(*self.ranks.shape) - 1) * (self.settings.warp * last)
        return self.quantiles.gather(1, (self.ranks + jitter).round_().clamp_(0, last).long())


def mid_ranks(columns: Tensor) -> Tensor:
    """Ranks from 0. Tied values share their middle rank, so the order of the rows does not matter."""
    ordered, order = columns.sort(dim=1)
    first, after = (torch.searchsorted(ordered, ordered, side=side) for side in ("left", "right"))
    return torch.empty_like(columns).scatter_(1, order, (first + after - 1) / 2)
