"""pytorch-tabnet's network, with the benchmark paper's settings."""

from collections.abc import Mapping
from typing import Any, ClassVar

from pytorch_tabnet.tab_network import TabNetNoEmbeddings
from torch import Tensor, nn

from zayan_core.baselines.neural.estimator import Neural
from zayan_core.baselines.neural.loop import Network, Training

# Of batch normalisation. At the library's 0.02, a small table's statistics lag many epochs behind its
# weights, so the validation loss misleads and training can stop before it has learned.
_MOMENTUM = 0.3


class TabNetNetwork(Network):
    def __init__(
        self, data: Training, width: int = 64, steps: int = 3, gamma: float = 1.3, sparsity: float = 1e-3
    ) -> None:
        super().__init__()
        owned = nn.functional.one_hot(data.owners).T.float()  # a feature's columns are attended to together
        groups, self.sparsity = owned / owned.sum(dim=1, keepdim=True), sparsity
        self.inner = TabNetNoEmbeddings(
            data.columns, data.classes, width, width, steps, gamma, group_attention_matrix=groups
        )
        for layer in self.modules():
            if isinstance(layer, nn.BatchNorm1d):
                layer.momentum = _MOMENTUM

    def forward(self, rows: Tensor) -> Tensor:
        return self.inner(rows)[0]

    def learn(self, rows: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        logits, negative_entropy = self.inner(rows)
        return logits, -self.sparsity * negative_entropy


class TabNet(Neural):
    name, network = "tabnet", TabNetNetwork
    defaults: ClassVar[Mapping[str, Any]] = {"lr": 0.02}
