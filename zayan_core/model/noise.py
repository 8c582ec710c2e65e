"""Random numbers for one fit. They come from its own generator, so fits in other threads cannot
disturb it."""

import math

import torch
from torch import Tensor


class Noise:
    def __init__(self, seed: int, device: torch.device) -> None:
        self.device = device
        self.generator = torch.Generator(device).manual_seed(seed)

    def uniform(self, *shape: int) -> Tensor:
        return torch.rand(shape, generator=self.generator, device=self.device)

    def normal(self, *shape: int) -> Tensor:
        return torch.randn(shape, generator=self.generator, device=self.device)

    def integers(self, below: int, size: int) -> Tensor:
        return torch.randint(below, (size,), generator=self.generator, device=self.device)

    def permutation(self, size: int) -> Tensor:
        return torch.randperm(size, generator=self.generator, device=self.device)

    def shuffled(self, values: Tensor) -> Tensor:
        return values[self.permutation(len(values))]

    def keep(
        self, shape: tuple[int, ...], rate: float | Tensor, dtype: torch.dtype = torch.float32
    ) -> Tensor:
        """A mask that is 0 with probability `rate`, to the nearest 1/256, and otherwise 1.

        One 64-bit draw decides eight cells; torch's own Bernoulli draws would take most of a CPU step.
        """
        size = math.prod(shape)
        words = torch.empty(-(-size // 8), dtype=torch.int64, device=self.device)
        draws = words.random_(-(2**63), None, generator=self.generator).view(torch.uint8)[:size]
        return draws.view(shape).to(dtype).sub_(_dropped_levels(rate) - 1).clamp_(0, 1)

    def dropout(self, x: Tensor, rate: float) -> Tensor:
        if not rate:
            return x
        return x * self.keep(x.shape, rate, x.dtype).mul_(256 / (256 - _dropped_levels(rate)))


def _dropped_levels(rate: float | Tensor) -> float | Tensor:
    return (rate * 256).round() if isinstance(rate, Tensor) else round(rate * 256)
