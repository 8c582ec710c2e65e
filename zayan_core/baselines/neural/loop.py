"""The one training loop: Adam on minibatches, stopped early by the loss on held-out rows."""

import copy
import math
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
import torch
import torch._dynamo  # the first optimiser would import it, and the seconds would count as a fit's
from torch import Tensor, nn

from zayan_core.errors import ZayanError

_ROWS_AT_ONCE = 128  # attention over hundreds of features needs memory by the row


@dataclass(frozen=True)
class Schedule:
    """The rate and the batch size are the benchmark paper's. `patience` counts epochs without a gain."""

    lr: float = 1e-3
    weight_decay: float = 0.0
    batch_size: int = 32
    epochs: int = 200
    patience: int = 20
    class_weighted: bool = False


@dataclass(frozen=True, eq=False)
class Training:
    """The rows that a network learns from.

    Attributes:
        rows: (n, columns). The first columns are the features; flags for levels and gaps follow.
        owners: The feature that each column comes from.
        quantities: The features that are not categories.
    """

    rows: Tensor
    labels: Tensor
    classes: int
    owners: Tensor
    quantities: frozenset[int]

    @property
    def columns(self) -> int:
        return self.rows.shape[1]

    @property
    def features(self) -> int:
        return int(self.owners.max()) + 1


class Network(nn.Module):
    """`forward` takes rows (b, columns) to logits (b, C), or to (b, K, C) for an ensemble of K."""

    def learn(self, rows: Tensor, positions: Tensor) -> tuple[Tensor, Tensor | float]:
        """The logits of the training rows at these positions, and what the model adds to the loss."""
        return self(rows), 0.0


def class_weights(labels: Tensor, classes: int) -> Tensor:
    """w_k = N / (K N_k)."""
    return len(labels) / (classes * labels.bincount(minlength=classes))


def cross_entropy(logits: Tensor, labels: Tensor, weights: Tensor) -> Tensor:
    """The paper's -(1/N) Σ w_y log p(y), where torch's own would divide by Σ w. Members each pay theirs."""
    members = _by_member(logits).log_softmax(dim=-1).mean(dim=1)
    return nn.functional.nll_loss(members, labels, weights, reduction="sum") / len(labels)


@torch.no_grad()
def log_probabilities(network: Network, rows: Tensor) -> Tensor:
    """(b, C). An ensemble answers with the mean of its members' probabilities."""
    network.eval()
    logs = torch.cat([_by_member(network(part)).log_softmax(dim=-1) for part in rows.split(_ROWS_AT_ONCE)])
    return logs.logsumexp(dim=1) - math.log(logs.shape[1])


def _by_member(logits: Tensor) -> Tensor:
    return logits if logits.ndim == 3 else logits.unsqueeze(1)


def train(network: Network, data: Training, held: tuple[Tensor, Tensor], schedule: Schedule) -> list[float]:
    """Leave the network at its best epoch, and return every epoch's loss on the `held` rows and labels."""
    weights = class_weights(data.labels, data.classes)
    weights = weights if schedule.class_weighted else torch.ones_like(weights)
    learned = [parameter for parameter in network.parameters() if parameter.requires_grad]
    optimiser = torch.optim.Adam(learned, schedule.lr, weight_decay=schedule.weight_decay, fused=True)
    losses, least, best, best_epoch = [], math.inf, None, 0
    for epoch in range(schedule.epochs):
        _epoch(network, data, weights, optimiser, schedule.batch_size)
        losses.append(float(cross_entropy(log_probabilities(network, held[0]), held[1], weights)))
        if losses[-1] < least:
            least, best, best_epoch = losses[-1], copy.deepcopy(network.state_dict()), epoch
        if epoch - best_epoch >= schedule.patience or math.isnan(losses[-1]):
            break
    if best is None:
        raise ZayanError("Training diverged in its first epoch; try a lower learning rate.")
    network.load_state_dict(best)
    network.zero_grad()
    return losses


def _epoch(
    network: Network, data: Training, weights: Tensor, optimiser: torch.optim.Optimizer, batch_size: int
) -> None:
    """The batches are of near-equal size, because batch normalisation cannot take a last one of one row."""
    network.train()
    order = torch.randperm(len(data.rows), device=data.rows.device)
    for positions in order.tensor_split(max(1, round(len(order) / batch_size))):
        logits, penalty = network.learn(data.rows[positions], positions)
        optimiser.zero_grad()
        (cross_entropy(logits, data.labels[positions], weights) + penalty).backward()
        optimiser.step()


@contextmanager
def seeded(seed: int, device: torch.device) -> Iterator[None]:
    """Libraries' networks draw from torch's and NumPy's global generators. Seed both, then put them back."""
    state = np.random.get_state()  # noqa: NPY002
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.manual_seed(seed)
        np.random.seed(seed)  # noqa: NPY002
        try:
            yield
        finally:
            np.random.set_state(state)  # noqa: NPY002
