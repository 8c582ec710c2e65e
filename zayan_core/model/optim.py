"""Adam, AdamW and Muon, and their learning-rate schedules."""

import math
from collections.abc import Iterable, Sequence

import torch
from torch import Tensor
from torch.optim.adam import adam

from zayan_core.model.devices import has_bf16

_MUON_SIZE = 0.25  # a Muon update's root mean square, as a multiple of the learning rate


class Optimiser:
    """Fused Adam or AdamW, with Muon for the stacked matrices that are named.

    It calls torch's functional Adam: the `torch.optim` classes import the compiler, which takes longer than
    a small fit, and their Muon takes no stacks. The rate is a tensor, so a CUDA graph sees it change.
    """

    def __init__(
        self,
        parameters: Iterable[Tensor],
        lr: float,
        weight_decay: float,
        *,
        decoupled: bool = False,
        muon: Sequence[Tensor] = (),
    ) -> None:
        self.matrices = list(muon)
        self.others = [p for p in parameters if p.requires_grad and not any(p is matrix for matrix in muon)]
        self.peak, self.weight_decay, self.decoupled = lr, weight_decay, decoupled
        device = self.others[0].device
        self.lr = torch.tensor(lr, device=device)
        self.means, self.squares = ([torch.zeros_like(p) for p in self.others] for _ in range(2))
        self.steps = [torch.zeros((), device=device) for _ in self.others]
        self.momenta = [torch.zeros_like(matrix) for matrix in self.matrices]
        self.muon_dtype = torch.bfloat16 if has_bf16(device) else torch.float32

    def scale_rate(self, factor: float) -> None:
        self.lr.fill_(self.peak * factor)

    def minimise(self, loss: Tensor) -> None:
        gradients = torch.autograd.grad(loss, self.others + self.matrices)
        with torch.no_grad():
            self._adam([gradient.contiguous() for gradient in gradients[: len(self.others)]])
            if self.matrices:
                self._muon(gradients[len(self.others) :])

    def _adam(self, gradients: list[Tensor]) -> None:
        adam(
            *(self.others, gradients, self.means, self.squares, [], self.steps),
            fused=True,
            decoupled_weight_decay=self.decoupled,
            amsgrad=False,
            beta1=0.9,
            beta2=0.95 if self.decoupled else 0.999,
            lr=self.lr,
            weight_decay=self.weight_decay,
            eps=1e-8,
            maximize=False,
        )

    def _muon(self, gradients: Sequence[Tensor]) -> None:
        """Step along the Nesterov momentum with its singular values evened out (Jordan et al., 2024)."""
        decay = 1 - self.lr * self.weight_decay
        for matrix, momentum, gradient in zip(self.matrices, self.momenta, gradients, strict=True):
            direction = gradient.lerp(momentum.lerp_(gradient, 0.1), 0.9).flatten(0, -3)
            update = orthogonalise(direction, self.muon_dtype).view_as(matrix).float()
            matrix.mul_(decay).addcmul_(update, self.lr, value=-_MUON_SIZE * max(matrix.shape[-2:]) ** 0.5)


def orthogonalise(matrices: Tensor, dtype: torch.dtype) -> Tensor:
    """Bring the singular values of each matrix in (K, rows, columns) near 1, by three Newton-Schulz steps."""
    tall = matrices.shape[1] > matrices.shape[2]
    x = (matrices / (torch.linalg.vector_norm(matrices, dim=(1, 2), keepdim=True) + 1e-12)).to(dtype)
    for _ in range(3):
        gram = x.mT @ x if tall else x @ x.mT
        factor = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        x = torch.baddbmm(x, *((x, factor) if tall else (factor, x)), beta=3.4445)
    return x


class Plateau:
    """The authors' schedule: halve the rate when more than five epochs pass without a lower loss."""

    def __init__(self) -> None:
        self.factor, self.best, self.waited = 1.0, math.inf, 0

    def update(self, loss: float) -> float:
        if loss < self.best * (1 - 1e-4):
            self.best, self.waited = loss, 0
        elif self.waited == 5:
            self.factor, self.waited = self.factor / 2, 0
        else:
            self.waited += 1
        return self.factor


def linear_schedule(step: int, total: int) -> float:
    """Rise over the first tenth of the steps, then fall to nothing. `step` counts from 0."""
    return min(1.0, (step + 1) / (0.1 * total), (total - step) / (0.9 * total))
