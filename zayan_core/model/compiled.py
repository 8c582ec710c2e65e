"""A trained network as one compiled loop, for the millions of pixels of a scene.

It computes `Network.probabilities` in float32, a block of rows at a time, so that a block never leaves the
CPU's cache between layers. It holds no lock, so threads can share it. Shapes: K members, T tokens, N layers.
"""

from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from zayan_core.model.lanes import LANES, UNITS, accumulate, attend, compiled, dense, normalise, pack, shrink
from zayan_core.model.layers import Linear
from zayan_core.model.network import Network, blend


class _Inputs(NamedTuple):
    """What each token reads: slot w is column `columns[w]`, less a start, times a slope, within limits."""

    used: np.ndarray  # (K, T) the slots that count, which come first
    columns: np.ndarray  # (K, T, W)
    ramps: np.ndarray  # (K, T, W, 4) start, slope, lowest and highest


class _Weights(NamedTuple):
    """Packed layers. Those that write to the tokens are centred, which leaves a layer norm only to scale."""

    tokens: np.ndarray  # (K, T, ...)
    qkv: np.ndarray  # (N, K, ...), as are the next three
    mix: np.ndarray
    widen: np.ndarray
    narrow: np.ndarray
    head: np.ndarray  # (K, ...), as is the next
    logits: np.ndarray


def can_compile(network: Network) -> bool:
    """The fast preset's kind of network. The paper's is so wide that torch's own products suit it."""
    return network.settings.pre_norm and len(network.blocks) > 0


class CompiledNetwork:
    def __init__(self, network: Network) -> None:
        self.network = network
        self.inputs, tokens = _tokenizer(network)
        blocks, head = list(network.blocks), network.head

        def stacked(name: str, centred: bool = False) -> np.ndarray:
            return np.stack([_packed(block.get_submodule(name), centred) for block in blocks])

        self.weights = _Weights(
            tokens,
            stacked("attention.qkv"),
            stacked("attention.out", centred=True),
            stacked("feed_forward.hidden"),
            stacked("feed_forward.out", centred=True),
            _packed(head.hidden),
            _packed(head.out),
        )
        self.classes = head.out.weight.shape[-1]

    def probabilities(self, rows: np.ndarray) -> np.ndarray:
        """(n, c) to (n, C)."""
        network, columns = self.network, np.zeros((rows.shape[1], len(rows) + -len(rows) % LANES), np.float32)
        assert self.inputs.columns.max() < len(columns), "the compiled loop checks no bounds"
        columns[:, : len(rows)] = rows.T
        logits = np.empty((network.settings.members, self.classes, columns.shape[1]), np.float32)
        _forward(columns, self.inputs, self.weights, network.settings.nhead, logits)
        blended = blend(torch.from_numpy(logits).mT, network.member_weights, network.temperature)
        return blended.exp().numpy()[: len(rows)]


def _centred(weight: Tensor) -> np.ndarray:
    return (weight - weight.mean(dim=-1, keepdim=True)).numpy()


def _packed(layer: Linear | torch.nn.Module, centred: bool = False) -> np.ndarray:
    parts = (layer.get_parameter(name) for name in ("weight", "bias"))
    return pack(*(_centred(part) if centred else part.numpy() for part in parts))


def _tokenizer(network: Network) -> tuple[_Inputs, np.ndarray]:
    """Eq. 6 and 7 as one linear layer a token, with the gains and the code's means taken into it."""
    tokenizer, layout = network.tokenizer, network.tokenizer.layout
    learned = tokenizer.weight if network.settings.learned_offset else tokenizer.weight * tokenizer.trainable
    gains = layout.gains.flatten()[tokenizer.sources].view_as(layout.slots)
    gains = gains * (layout.slots < len(layout.means) - 1)  # the last of the code only pads
    weight = (tokenizer.anchor(network.z)[0] + learned) * gains.unsqueeze(-1)
    bias = tokenizer.positions - layout.means[layout.slots].mT @ weight
    order = (gains == 0).int().argsort(dim=2, stable=True)
    slots, (columns, ramps) = layout.slots.gather(2, order).numpy(), _code(network)
    inputs = _Inputs((gains != 0).sum(dim=2).numpy(), columns[slots], ramps[slots])
    return inputs, pack(_centred(weight.take_along_dim(order.unsqueeze(-1), dim=2)), _centred(bias))


def _code(network: Network) -> tuple[np.ndarray, np.ndarray]:
    """`Layout.code` as a column and a ramp for each position. A plain column is a ramp without limits."""
    layout = network.tokenizer.layout
    bins = slice(len(layout.means) - len(layout.bin_columns) - 1, -1)
    columns = np.concatenate([np.arange(bins.start), layout.bin_columns.numpy(), [0]])
    ramps = np.tile(np.array([0, 1, -np.inf, np.inf], np.float32), (len(columns), 1))
    ramps[bins] = np.column_stack(np.broadcast_arrays(layout.bin_starts[:, 0], layout.bin_slopes[:, 0], 0, 1))
    return columns, ramps


@compiled
def _forward(columns: np.ndarray, inputs: _Inputs, weights: _Weights, heads: int, logits: np.ndarray) -> None:
    """(c, n) to (K, C, n)."""
    (members, tokens), size = inputs.used.shape, weights.head.shape[2] - 1
    widest = max(inputs.columns.shape[2], weights.widen.shape[2] * UNITS, weights.head.shape[1] * UNITS)
    widest = max(widest, size, weights.mix.shape[3], weights.logits.shape[1] * UNITS, tokens + 1)
    hidden = _lines(tokens, weights.tokens.shape[2] * UNITS)
    qkv, scratch = _lines(tokens, weights.qkv.shape[2] * UNITS), _lines(3, widest)
    for start in range(0, columns.shape[1], LANES):
        for member in range(members):
            for token in range(tokens):
                used = inputs.used[member, token]
                _read(
                    columns,
                    start,
                    inputs.columns[member, token, :used],
                    inputs.ramps[member, token],
                    scratch[0],
                )
                dense(weights.tokens[member, token], scratch[0], used, hidden[token], False, False)
            for layer in range(len(weights.qkv)):
                _block(weights, layer, member, heads, hidden, qkv, scratch)
            _head(weights, member, hidden[0], scratch)
            for line in range(logits.shape[1]):
                for lane in range(LANES):
                    logits[member, line, start + lane] = scratch[0, line, lane]


@compiled
def _lines(count: int, units: int) -> np.ndarray:
    """Zeros that start on a cache line, since a vector that straddles two takes twice as long to load."""
    spare = np.zeros(count * units * LANES + 16, np.float32)
    first = np.intp(-spare.ctypes.data % np.uintp(64)) // 4
    return spare[first : first + count * units * LANES].reshape(count, units, LANES)


@compiled
def _read(columns: np.ndarray, start: int, chosen: np.ndarray, ramps: np.ndarray, out: np.ndarray) -> None:
    for slot in range(len(chosen)):
        values = columns[chosen[slot], start:]
        origin, slope, lowest, highest = ramps[slot, 0], ramps[slot, 1], ramps[slot, 2], ramps[slot, 3]
        for lane in range(LANES):
            out[slot, lane] = min(max((values[lane] - origin) * slope, lowest), highest)


@compiled
def _block(
    weights: _Weights,
    layer: int,
    member: int,
    heads: int,
    hidden: np.ndarray,
    qkv: np.ndarray,
    scratch: np.ndarray,
) -> None:
    """Eq. 8 for one layer, in place on `hidden` (T, d, LANES). The last layer leaves only the tokens' mean,
    in `hidden[0]`: its closing product is linear, so it is taken once, on the mean."""
    size, width, inner = weights.qkv.shape[3] - 1, weights.mix.shape[3] - 1, weights.narrow.shape[3] - 1
    a, b, tokens, last = scratch[0], scratch[1], len(hidden), layer == len(weights.qkv) - 1
    for token in range(tokens):
        normalise(hidden[token], size, a, scratch[2, 0])
        dense(weights.qkv[layer, member], a, size, qkv[token], False, False)
    for token in range(tokens):
        attend(qkv, token, heads, width, a, scratch[2, : tokens + 1])
        dense(weights.mix[layer, member], a, width, hidden[token], True, False)
        normalise(hidden[token], size, a, scratch[2, 0])
        dense(weights.widen[layer, member], a, size, b, last and token > 0, True)
        if not last:
            dense(weights.narrow[layer, member], b, inner, hidden[token], True, False)
        elif token:
            accumulate(hidden[token], hidden[0])
    if last:
        shrink(hidden[0], tokens)
        shrink(b[:inner], tokens)
        dense(weights.narrow[layer, member], b, inner, hidden[0], True, False)


@compiled
def _head(weights: _Weights, member: int, pooled: np.ndarray, scratch: np.ndarray) -> None:
    """Eq. 9 and 10. The logits are left in `scratch[0]`."""
    size = weights.head.shape[2] - 1
    normalise(pooled, size, scratch[0], scratch[2, 0])
    dense(weights.head[member], scratch[0], size, scratch[1], False, True)
    dense(weights.logits[member], scratch[1], weights.logits.shape[2] - 1, scratch[0], False, False)
