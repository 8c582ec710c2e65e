"""Transformer layers for K networks at once: every weight has a leading axis of members.

A layer is in training when it is given a `Noise`. Shapes: K members, T tokens, b rows, d embedding size.
"""

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zayan_core.config import Settings
from zayan_core.model.noise import Noise


def dropout(x: Tensor, rate: float, noise: Noise | None) -> Tensor:
    return noise.dropout(x, rate) if noise else x


class Linear(nn.Module):
    """(K, n, inputs) to (K, n, outputs), initialised as `nn.Linear` is."""

    def __init__(self, members: int, inputs: int, outputs: int, noise: Noise) -> None:
        super().__init__()
        self.weight = nn.Parameter((2 * noise.uniform(members, inputs, outputs) - 1) * inputs**-0.5)
        self.bias = nn.Parameter((2 * noise.uniform(members, 1, outputs) - 1) * inputs**-0.5)

    def forward(self, x: Tensor) -> Tensor:
        return torch.baddbmm(self.bias, x, self.weight)


class Norm(nn.Module):
    """Layer norm with a gain and a bias for each member."""

    def __init__(self, members: int, size: int) -> None:
        super().__init__()
        self.weight = nn.Parameter(torch.ones(members, 1, size))
        self.bias = nn.Parameter(torch.zeros(members, 1, size))

    def forward(self, x: Tensor) -> Tensor:
        return torch.addcmul(self.bias, standardise(x), self.weight)


def standardise(x: Tensor) -> Tensor:
    return F.layer_norm(x, x.shape[-1:])


class Attention(nn.Module):
    """Multi-head self-attention among each row's tokens, on (K, T·b, d)."""

    def __init__(self, settings: Settings, tokens: int, noise: Noise) -> None:
        super().__init__()
        self.tokens, self.heads, self.rate = tokens, settings.nhead, settings.t_dropout
        width = settings.attention_dim or settings.emb_dim
        self.qkv = Linear(settings.members, settings.emb_dim, 3 * width, noise)
        self.out = Linear(settings.members, width, settings.emb_dim, noise)

    def forward(self, x: Tensor, noise: Noise | None) -> Tensor:
        qkv = self.qkv(x).unflatten(1, (self.tokens, -1)).unflatten(3, (3, self.heads, -1))
        q, k, v = qkv.permute(3, 0, 2, 4, 1, 5).contiguous()  # each (K, b, heads, T, head size)
        scores = (q * q.shape[-1] ** -0.5) @ k.mT
        mixed = dropout(_softmax(scores), self.rate, noise) @ v
        return self.out(mixed.permute(0, 3, 1, 2, 4).reshape(*x.shape[:2], -1))


def _softmax(scores: Tensor) -> Tensor:
    """Softmax over the last axis. A CPU vectorises it only when that axis is long, or is not the last."""
    if scores.shape[-1] >= 16:
        return scores.softmax(dim=-1)
    return scores.movedim(-1, 0).softmax(dim=0).movedim(0, -1)


class FeedForward(nn.Module):
    """Two linear layers around a ReLU."""

    def __init__(self, settings: Settings, hidden: int, outputs: int, noise: Noise) -> None:
        super().__init__()
        self.rate = settings.t_dropout
        self.hidden = Linear(settings.members, settings.emb_dim, hidden, noise)
        self.out = Linear(settings.members, hidden, outputs, noise)

    def forward(self, x: Tensor, noise: Noise | None) -> Tensor:
        return self.out(dropout(self.hidden(x).relu_(), self.rate, noise))


class Block(nn.Module):
    """One encoder layer of Eq. 8, on (K, T·b, d). Post-norm, it computes `nn.TransformerEncoderLayer`."""

    def __init__(self, settings: Settings, tokens: int, noise: Noise) -> None:
        super().__init__()
        self.rate, self.pre_norm = settings.t_dropout, settings.pre_norm
        self.attention = Attention(settings, tokens, noise)
        self.feed_forward = FeedForward(settings, settings.ff_dim, settings.emb_dim, noise)
        # Ahead of a linear layer, a gain and a bias would add nothing.
        self.norms = nn.ModuleList(
            Norm(settings.members, settings.emb_dim) for _ in range(2) if not self.pre_norm
        )

    def forward(self, x: Tensor, noise: Noise | None) -> Tensor:
        for index, layer in enumerate((self.attention, self.feed_forward)):
            x = x + dropout(layer(standardise(x) if self.pre_norm else x, noise), self.rate, noise)
            x = x if self.pre_norm else self.norms[index](x)
        return x
