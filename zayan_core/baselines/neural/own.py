"""The four networks that no well-kept library offers. docs/models.md lists what had to be assumed."""

import warnings
from itertools import pairwise

import numpy as np
import torch
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from torch import Tensor, nn

from zayan_core.baselines.neural.estimator import Neural
from zayan_core.baselines.neural.loop import Network, Training


def _dense(*widths: int, dropout: float) -> nn.Sequential:
    """Linear, ReLU and dropout from each width to the next."""
    layers = (nn.Sequential(nn.Linear(a, b), nn.ReLU(), nn.Dropout(dropout)) for a, b in pairwise(widths))
    return nn.Sequential(*layers)


class CnnNetwork(Network):
    """A convolution along the columns in their given order, max-pooling by two, and two dense layers."""

    def __init__(
        self, data: Training, channels: int = 64, kernel: int = 3, width: int = 128, dropout: float = 0.3
    ) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            nn.Conv1d(1, channels, kernel, padding="same"),
            nn.ReLU(),
            nn.MaxPool1d(2, ceil_mode=True),
            nn.Flatten(),
            _dense(channels * ((data.columns + 1) // 2), width, width, dropout=dropout),
            nn.Linear(width, data.classes),
        )

    def forward(self, rows: Tensor) -> Tensor:
        return self.layers(rows.unsqueeze(1))


class TabSeqNetwork(Network):
    """Ordered columns, a denoising autoencoder, and a classifier on its code (Habib et al., 2024)."""

    def __init__(
        self,
        data: Training,
        clusters: int = 5,
        width: int = 128,
        noise: float = 0.1,
        encoder_dropout: float = 0.2,
        dropout: float = 0.5,
    ) -> None:
        super().__init__()
        order = order_columns(data.rows.cpu().numpy(), clusters)
        self.order, self.noise, code = nn.Buffer(torch.from_numpy(order)), noise, width // 2
        self.encoder = _dense(data.columns, width, code, dropout=encoder_dropout)
        self.decoder = _dense(code, width, dropout=encoder_dropout).append(nn.Linear(width, data.columns))
        self.head = _dense(code, width, code, dropout=dropout).append(nn.Linear(code, data.classes))

    def forward(self, rows: Tensor) -> Tensor:
        return self.head(self.encoder(rows[:, self.order]))

    def learn(self, rows: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        clean = rows[:, self.order]
        code = self.encoder(clean + self.noise * torch.randn_like(clean))
        return self.head(code), nn.functional.mse_loss(self.decoder(code), clean)


def order_columns(matrix: np.ndarray, clusters: int) -> np.ndarray:
    """k-means clusters of columns, the least dispersed first; within one, the most central column first."""
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):  # columns may repeat
        means = KMeans(min(clusters, matrix.shape[1]), n_init=3).fit(matrix.T)
    cluster = means.labels_
    spread = np.square(matrix.T - means.cluster_centers_[cluster]).sum(axis=1)
    dispersion = np.bincount(cluster, spread)[cluster] / np.bincount(cluster)[cluster]
    return np.lexsort((spread, cluster, dispersion))


class DeepFmNetwork(Network):
    """A factorisation machine and an MLP on the same embeddings, e_j = x_j v_j (Guo et al., 2017).

    The machine has one output. For several classes, each weighs the dimensions of e_i ⊙ e_j in its own way.
    """

    def __init__(self, data: Training, embedding: int = 8, width: int = 128, dropout: float = 0.1) -> None:
        super().__init__()
        self.vectors = nn.Parameter(torch.randn(data.columns, embedding) / data.columns**0.5)
        self.first = nn.Linear(data.columns, data.classes)
        self.second = nn.Linear(embedding, data.classes, bias=False)
        self.deep = _dense(data.columns * embedding, width, width, dropout=dropout)
        self.deep.append(nn.Linear(width, data.classes, bias=False))

    def forward(self, rows: Tensor) -> Tensor:
        embeddings = rows.unsqueeze(-1) * self.vectors
        return self.first(rows) + self.second(pair_products(embeddings)) + self.deep(embeddings.flatten(1))


def pair_products(embeddings: Tensor) -> Tensor:
    """Σ_{i<j} e_i ⊙ e_j, from (b, m, d) to (b, d), in time linear in m."""
    return (embeddings.sum(dim=1).square() - embeddings.square().sum(dim=1)) / 2


class DcnNetwork(Network):
    """Cross layers, x_{l+1} = x_0 (x_l · w_l) + b_l + x_l, beside an MLP (Wang et al., 2017)."""

    def __init__(self, data: Training, crosses: int = 2, width: int = 128, dropout: float = 0.1) -> None:
        super().__init__()
        self.weights = nn.Parameter(torch.zeros(crosses, data.columns, 1))
        self.biases = nn.Parameter(torch.zeros(crosses, data.columns))
        self.deep = _dense(data.columns, width, width, dropout=dropout)
        self.head = nn.Linear(data.columns + width, data.classes)

    def cross(self, rows: Tensor) -> Tensor:
        crossed = rows
        for weight, bias in zip(self.weights, self.biases, strict=True):
            crossed = rows * (crossed @ weight) + bias + crossed
        return crossed

    def forward(self, rows: Tensor) -> Tensor:
        return self.head(torch.cat([self.cross(rows), self.deep(rows)], dim=1))


class Cnn(Neural):
    name, network = "cnn", CnnNetwork


class TabSeq(Neural):
    name, network = "tabseq", TabSeqNetwork


class DeepFm(Neural):
    name, network = "deepfm", DeepFmNetwork


class Dcn(Neural):
    name, network = "dcn", DcnNetwork
