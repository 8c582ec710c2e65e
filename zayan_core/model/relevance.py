"""How much each feature says about the class on its own."""

from torch import Tensor
from torch.nn import functional as F

from zayan_core.model.augment import mid_ranks

_FLOOR = 1e-3  # a feature may matter only together with others, so none is shut out


def relevance(columns: Tensor, labels: Tensor, owners: Tensor) -> Tensor:
    """For each feature, the share of its ranks' variance that lies between classes, less that of chance.

    Distance from the middle rank counts too, for a class that sits in mid-range. `columns` is (c, N), and
    a feature with several columns (`owners`) takes its best.
    """
    rows = len(labels)
    members = F.one_hot(labels.unique(return_inverse=True)[1]).float()
    ranks = mid_ranks(columns) / rows
    by_chance = (members.shape[1] - 1) / rows
    trend, middle = (
        (_between_classes(values, members) - by_chance / 2).clamp(min=0)
        for values in (ranks, (ranks - 0.5).abs())
    )
    shares = trend + 0.75 * middle
    return columns.new_zeros(int(owners.max()) + 1).scatter_reduce(0, owners, shares, "amax") + _FLOOR


def _between_classes(values: Tensor, members: Tensor) -> Tensor:
    centred = values - values.mean(dim=1, keepdim=True)
    between = ((centred @ members).square() / members.sum(dim=0)).sum(dim=1)
    return between / (centred.square().sum(dim=1) + 1e-6)
