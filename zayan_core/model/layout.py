"""Which inputs make up each token. It is worked out once from the training rows, and stored with the model.

A row's *code* is its c preprocessed columns, then one ramp from 0 to 1 for each quantile bin, then a zero
that pads short tokens. Each of a member's T tokens reads W *slots* of that code.
"""

import torch
from torch import Tensor, nn

from zayan_core.config import Settings
from zayan_core.model.noise import Noise
from zayan_core.model.recipes import by_member
from zayan_core.model.relevance import relevance

_SAMPLE = 4096  # rows enough for quantiles and relevance


class Layout(nn.Module):
    bin_columns: Tensor  # (bins,) the column that each ramp reads
    bin_starts: Tensor  # (bins, 1)
    bin_slopes: Tensor  # (bins, 1)
    means: Tensor  # (code, 1) taken off the code, so that a dropped input reads as the average
    slots: Tensor  # (K, T, W) positions in the code
    features: Tensor  # (K, T, W) the feature behind each slot
    gains: Tensor  # (K, 2, m) the size of each feature's columns, and of its ramps

    def __init__(self, **buffers: Tensor) -> None:
        super().__init__()
        for name, value in buffers.items():
            self.register_buffer(name, value)

    def code(self, rows: Tensor) -> Tensor:
        """(b, c) to (code, b). With the rows last, picking slots copies whole lines of memory."""
        columns = rows.T.contiguous()
        ramps = columns.index_select(0, self.bin_columns).sub_(self.bin_starts).mul_(self.bin_slopes)
        return torch.cat([columns, ramps.clamp_(0, 1), torch.zeros_like(columns[:1])]).sub_(self.means)


def plan_layout(
    rows: Tensor,
    labels: Tensor,
    chosen: Tensor,
    owners: Tensor,
    binned: Tensor,
    settings: Settings,
    noise: Noise,
) -> Layout:
    """From the `chosen` rows. `owners` (c,) is each column's feature, and `binned` lists the
    features that are quantities."""
    sample = noise.shuffled(chosen)[:_SAMPLE]
    rows, labels = rows[sample], labels[sample]
    columns = rows.T.contiguous()
    bin_columns, starts, ends = _bins(columns, binned, settings.bins)
    code_owners = torch.cat([owners, bin_columns])
    slots = torch.stack([_deal(code_owners, settings.tokens, noise) for _ in range(settings.members)])
    layout = Layout(
        bin_columns=bin_columns,
        bin_starts=starts[:, None],
        bin_slopes=1 / (ends - starts)[:, None],
        means=rows.new_zeros(len(code_owners) + 1, 1),
        slots=slots,
        features=torch.cat([code_owners, owners[:1]])[slots],
        gains=_gains(columns, labels, owners, settings),
    )
    if settings.bins:
        layout.means = layout.code(rows[:512]).mean(dim=1, keepdim=True)
    return layout


def _bins(columns: Tensor, binned: Tensor, count: int) -> tuple[Tensor, Tensor, Tensor]:
    """The column, start and end of each bin. A column of mostly one value is cut among its other values."""
    ordered = columns[binned].sort(dim=1).values
    shares = torch.linspace(0, 1, count + 1, device=columns.device)
    edges = ordered[:, (shares * (ordered.shape[1] - 1)).round().long()]
    distinct = torch.cat([torch.zeros_like(ordered[:, :1]), (ordered.diff() > 0).cumsum(dim=1)], dim=1)
    spread = ordered.gather(1, torch.searchsorted(distinct, (shares * distinct[:, -1:]).round()))
    lumpy = (edges.diff() > 0).sum(dim=1, keepdim=True) < count / 2
    edges = torch.where(lumpy, spread, edges)
    useful = (edges.diff() > 1e-6) & (distinct[:, -1:] > 1)  # two values need no bins
    return binned[:, None].expand_as(useful)[useful], edges[:, :-1][useful], edges[:, 1:][useful]


def _deal(code_owners: Tensor, tokens: int, noise: Noise) -> Tensor:
    """One member's slots (T, W): the features are dealt to the tokens at random, the widest first."""
    widths = code_owners.bincount()
    turn = torch.arange(len(widths), device=widths.device)
    if 0 < tokens < len(widths):
        order = noise.permutation(len(widths))
        order = order[widths[order].argsort(descending=True, stable=True)]
        turn = order.argsort() % tokens
    token_of, by_token = turn[code_owners].sort(stable=True)
    sizes = token_of.bincount()
    place = torch.arange(len(token_of), device=widths.device) - (sizes.cumsum(0) - sizes)[token_of]
    slots = code_owners.new_full((len(sizes), int(sizes.max())), len(code_owners))
    return slots.index_put_((token_of, place), by_token)


def _gains(columns: Tensor, labels: Tensor, owners: Tensor, settings: Settings) -> Tensor:
    values, bins, power = (
        by_member(settings, name, columns.device) for name in ("values", "bins", "relevance")
    )
    weights = relevance(columns, labels, owners) ** (power * settings.relevance)
    return torch.cat([values, bins], dim=1) * weights / weights.square().mean(dim=2, keepdim=True).sqrt()
