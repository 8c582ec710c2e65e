"""The members' weights and the temperature, from rows that no gradient step has seen."""

import torch
from torch import Tensor

from zayan_core.model.network import blend

_PRIOR_ROWS = 80  # equal weights count for this many rows, so that a few rows cannot silence a member
_PRIOR_SPREAD = 0.3  # of the log temperature; the prior is Student's t, so that clear evidence overrules it


def calibrate(logits: Tensor, labels: Tensor) -> tuple[Tensor, Tensor]:
    """Weights (K,) and a temperature, for validation logits (K, n, C) and labels (n,)."""
    weights = _weights(logits, labels)
    candidates = torch.linspace(-1.5, 3, 91, device=logits.device)
    blended = blend(logits, weights, 1.0).T.contiguous()
    fit = torch.stack(
        [(blended / t).log_softmax(dim=0).gather(0, labels[None]).sum() for t in candidates.exp()]
    )
    return weights, candidates[(fit - 2 * (candidates / _PRIOR_SPREAD).square().log1p()).argmax()].exp()


def _weights(logits: Tensor, labels: Tensor) -> Tensor:
    """The likeliest mixture of the members, by expectation-maximisation."""
    members, rows, _ = logits.shape
    likelihood = logits.log_softmax(dim=2).gather(2, labels.expand(members, rows).unsqueeze(2)).squeeze(2)
    weights = logits.new_full((members,), 1 / members)
    for _ in range(50):
        credit = (likelihood + weights.log().unsqueeze(1)).softmax(dim=0).sum(dim=1)
        weights = (credit + _PRIOR_ROWS / members) / (rows + _PRIOR_ROWS)
    return weights
