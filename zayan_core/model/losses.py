"""The paper's losses, by equation number. Its sums over features and rows are means here, as in its code.

Shapes: K members, b rows, m features, T tokens, d embedding size, C classes. Z has one row a feature.
"""

import math

import torch
from torch import Tensor
from torch.nn import functional as F


def info_nce(z1: Tensor, z2: Tensor, tau: float, *, as_printed: bool = False) -> Tensor:
    """Feature-level InfoNCE (Eq. 2) between two views' unit embeddings, each (m, d).

    The standard form keeps the positive pair in the denominator. As printed, Eq. 2 leaves it out, so it
    can be negative; with one feature it has no denominator, and the standard form's zero stands in.
    """
    similarity = z1 @ z2.T / tau
    positives = similarity.diagonal()
    if as_printed and len(z1) > 1:
        same_feature = torch.eye(len(z1), dtype=torch.bool, device=z1.device)
        similarity = similarity.masked_fill(same_feature, -math.inf)
    return (similarity.logsumexp(dim=1) - positives).mean()


def view_error(z1: Tensor, z2: Tensor) -> Tensor:
    """The ablation "MSE only": a feature's two views are drawn together, and nothing pushes others away."""
    return (z1 - z2).square().sum(dim=1).mean()


def anchor_contrast(view1: Tensor, view2: Tensor, z1: Tensor, z2: Tensor, tau: float) -> Tensor:
    """The ablation "anchor-based": InfoNCE between rows, as in SimCLR. The views are (m, N), and a row's
    embedding is the sum of its tokens x_j · z_j."""
    return info_nce(F.normalize(view1.T @ z1, dim=1), F.normalize(view2.T @ z2, dim=1), tau)


def information_bound(z1: Tensor, z2: Tensor, tau: float) -> Tensor:
    """Eq. 3's lower bound on the views' mutual information, in nats. It holds for the standard form only."""
    return math.log(len(z1)) - info_nce(z1, z2, tau)


def redundancy(z: Tensor) -> Tensor:
    """‖ZᵀZ − I‖² (Eq. 5) of unit embeddings (m, d), which is the sum of squared cosines in Eq. 4.

    Both Gram matrices have the same norm, so the smaller serves, and wide tables cost m·d², not m²·d.
    """
    m, d = z.shape
    gram = z @ z.T if m <= d else z.T @ z
    return (gram.square().sum() - m).clamp(min=0)


def cross_entropy(logits: Tensor, targets: Tensor, class_weights: Tensor | None = None) -> Tensor:
    """Eq. 12 for logits and target distributions (K, b, C). Weighted, it divides by the sum of weights."""
    if class_weights is not None:
        targets = targets * class_weights
    # Softmax over a short last axis is slow on a CPU, so the classes go in the middle.
    return -(logits.mT.log_softmax(dim=1) * targets.mT).sum() / targets.sum()


def preservation(tokens: Tensor, z: Tensor) -> Tensor:
    """Eq. 13: the mean squared distance of output tokens (K, T, b, d) from their embeddings (K, T, d)."""
    return F.mse_loss(tokens, z.detach().unsqueeze(2).expand_as(tokens))
