"""ZAYAN-T (Algorithm 2) as K stacked members. The presets differ only in its settings."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from zayan_core.config import Settings
from zayan_core.model.layers import Block, FeedForward, dropout, standardise
from zayan_core.model.layout import Layout
from zayan_core.model.noise import Noise
from zayan_core.model.sizes import check_sizes
from zayan_core.model.tokens import Tokenizer

_CHUNK = 2**20  # the most activations in one layer at prediction, so that they stay in the CPU's cache
_CHUNK_ROWS = 512  # a narrow network gains nothing from more
_LANES = 32  # chunks are padded to whole vectors, whose last digits round differently from a remainder's


class Output(NamedTuple):
    logits: Tensor  # (K, b, C)
    pooled: Tensor  # (K, b, d), Eq. 9
    tokens: Tensor  # (K, T, b, d), Eq. 8


class Network(nn.Module):
    z: Tensor  # (m, d) the feature embeddings
    member_weights: Tensor  # (K,) summing to 1
    temperature: Tensor

    def __init__(self, layout: Layout, classes: int, settings: Settings, noise: Noise) -> None:
        super().__init__()
        self.settings = settings
        self.tokenizer = Tokenizer(layout, settings, noise)
        tokens = layout.slots.shape[1]
        self.blocks = nn.ModuleList(Block(settings, tokens, noise) for _ in range(settings.num_layers))
        self.head = FeedForward(settings, settings.head_dim or settings.emb_dim, classes, noise)
        self.register_buffer("z", torch.zeros(layout.gains.shape[2], settings.emb_dim))
        self.register_buffer("member_weights", torch.full((settings.members,), 1 / settings.members))
        self.register_buffer("temperature", torch.tensor(1.0))
        self.to(noise.device)

    def forward(self, tokens: Tensor, noise: Noise | None = None) -> Output:
        """Eq. 8 to 10, from tokens (K, T, b, d)."""
        hidden = dropout(tokens, self.settings.t_dropout, noise).flatten(1, 2)
        for block in self.blocks:
            hidden = block(hidden, noise)
        hidden = hidden.view(tokens.shape)
        pooled = standardise(hidden.mean(dim=1)) if self.settings.pre_norm else hidden.mean(dim=1)
        return Output(self.head(pooled, noise).float(), pooled, hidden)

    def member_logits(self, rows: Tensor) -> Tensor:
        """(n, c) to (K, n, C)."""
        return self._in_chunks(rows, lambda output: output.logits.transpose(0, 1)).transpose(0, 1)

    def probabilities(self, rows: Tensor) -> Tensor:
        """(n, c) to (n, C)."""
        return self._in_chunks(
            rows, lambda output: blend(output.logits, self.member_weights, self.temperature).exp()
        )

    def row_embeddings(self, rows: Tensor) -> Tensor:
        """(n, c) to (n, K·d): the members' pooled tokens, side by side."""
        return self._in_chunks(rows, lambda output: output.pooled.transpose(0, 1).flatten(1))

    @torch.inference_mode()
    def _in_chunks(self, rows: Tensor, take: Callable[[Output], Tensor]) -> Tensor:
        embedded, _ = self.tokenizer.anchor(self.z)
        members, tokens, width = self.tokenizer.layout.slots.shape
        per_row = members * tokens * max(width, self.settings.ff_dim, self.settings.nhead * tokens)
        size = max(1, 64 * _CHUNK // per_row if self.z.is_cuda else min(_CHUNK // per_row, _CHUNK_ROWS))
        lanes = _LANES if size >= _LANES else 1
        parts = []
        for chunk in rows.split(size - size % lanes):
            padded = F.pad(chunk.to(self.z.device), (0, 0, 0, -len(chunk) % lanes if len(chunk) else lanes))
            parts.append(take(self(self.tokenizer(padded, embedded, None)))[: len(chunk)])
        return torch.cat(parts)

    def hidden_matrices(self) -> list[Tensor]:
        """The weights for Muon. It is costly, and gains nothing on attention or on the last layer."""
        layers = [part for part in self.blocks.modules() if isinstance(part, FeedForward)]
        inner = [matrix for layer in layers for matrix in (layer.hidden.weight, layer.out.weight)]
        return [self.tokenizer.weight, *inner, self.head.hidden.weight]

    def work(self, rows: int) -> int:
        """Roughly the multiply-adds in one member's blocks, for this many rows."""
        s, tokens = self.settings, self.tokenizer.layout.slots.shape[1]
        return rows * tokens * s.num_layers * 2 * s.emb_dim * (s.ff_dim + 2 * s.emb_dim + tokens)


def blend(logits: Tensor, weights: Tensor, temperature: Tensor | float) -> Tensor:
    """The ensemble's log-probabilities (n, C): the members' weighted mean, sharpened or softened."""
    members = logits.mT.log_softmax(dim=1) + weights.log().view(-1, 1, 1)
    return (members.logsumexp(dim=0) / temperature).log_softmax(dim=0).T


def restore_network(arrays: dict[str, np.ndarray], classes: int, settings: Settings) -> Network:
    """The network whose `state_dict` the arrays are."""
    check_sizes(arrays, classes, settings)
    state = {name: torch.tensor(array) for name, array in arrays.items()}
    layout = Layout(**{name: state[f"tokenizer.layout.{name}"] for name in Layout.__annotations__})
    network = Network(layout, classes, settings, Noise(0, torch.device("cpu")))
    network.load_state_dict(state)
    return network.requires_grad_(False)
