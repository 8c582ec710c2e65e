"""deeptab's architectures on the shared loop.

Its own estimators are not used: they write checkpoints into the working folder, print, and preprocess in
their own way. Settings that are not given here are the library's, and `params` may name any of its config.
"""

import io
import warnings
from collections.abc import Mapping
from contextlib import redirect_stdout
from typing import Any, ClassVar

import torch
from deeptab import architectures, configs
from deeptab.architectures.experimental.tangos import Tangos as TangosArchitecture
from torch import Tensor, nn

from zayan_core.baselines.neural.estimator import Neural
from zayan_core.baselines.neural.loop import Network, Training

_Inputs = tuple[list[Tensor], list[Tensor], list[Tensor]]  # numbers, categories and embeddings, by feature

# The benchmark paper's two Transformers. It gives no feed-forward width; this is the usual four times.
_TRANSFORMER = {"d_model": 32, "n_layers": 6, "n_heads": 8, "attn_dropout": 0.1}


class _Adapter(Network):
    """Hands an architecture each feature's columns together, so that a category is one token."""

    architecture: ClassVar[Any]
    config: ClassVar[Any]

    def __init__(self, data: Training, **settings: Any) -> None:
        super().__init__()
        self.order, self.sizes = nn.Buffer(data.owners.argsort(stable=True)), data.owners.bincount().tolist()
        numbers = {str(feature): {"dimension": size} for feature, size in enumerate(self.sizes)}
        self.inner = self.architecture(
            (numbers, self._categories(data), {}), num_classes=data.classes, config=self.config(**settings)
        ).to(data.rows.device)

    def _categories(self, data: Training) -> dict[str, Any]:
        return {}

    def _inputs(self, rows: Tensor) -> _Inputs:
        return list(rows[:, self.order].split(self.sizes, dim=1)), [], []

    def forward(self, rows: Tensor) -> Tensor:
        return self.inner(*self._inputs(rows))


class FtTransformerNetwork(_Adapter):
    architecture, config = architectures.FTTransformer, configs.FTTransformerConfig

    def __init__(self, data: Training, **settings: Any) -> None:
        # As published: a token has a bias, and the answer is read from a class token.
        published = {"embedding_bias": True, "use_cls": True, "pooling_method": "cls", "norm_first": True}
        super().__init__(data, **_transformer(published | settings))


class TabTransformerNetwork(_Adapter):
    """It attends only to categories, so each number is also given as its quantile bin. Otherwise a table
    of numbers would meet nothing but the final MLP."""

    architecture, config = architectures.TabTransformer, configs.TabTransformerConfig

    def __init__(self, data: Training, bins: int = 8, **settings: Any) -> None:
        columns = enumerate(data.rows.T[: data.features])
        self.edges = [_edges(values, bins if j in data.quantities else None) for j, values in columns]
        settings = _transformer(settings)
        width = data.columns + settings["d_model"]
        super().__init__(data, **{"head_layer_sizes": [4 * width, 2 * width], "head_dropout": 0.1} | settings)

    def _categories(self, data: Training) -> dict[str, Any]:
        return {str(j): {"dimension": 1, "categories": len(edges)} for j, edges in enumerate(self.edges)}

    def _inputs(self, rows: Tensor) -> _Inputs:
        bins = [torch.bucketize(rows[:, [j]], edges) for j, edges in enumerate(self.edges)]
        return super()._inputs(rows)[0], bins, []


def _transformer(settings: dict[str, Any]) -> dict[str, Any]:
    settings = _TRANSFORMER | settings
    return {"transformer_dim_feedforward": 4 * settings["d_model"]} | settings


def _edges(values: Tensor, bins: int | None) -> Tensor:
    """The upper ends of a column's quantile bins, or with None, of each of its distinct values."""
    if bins is not None:
        values = values.quantile(torch.arange(1, bins, device=values.device) / bins, interpolation="lower")
    return values.unique()


class SaintNetwork(_Adapter):
    """SAINT's rows attend to the others in their batch, so an answer would depend on which rows are asked
    about together. Here each row that is asked about attends to itself and to a fixed batch of training
    rows."""

    architecture, config = architectures.SAINT, configs.SAINTConfig

    def __init__(self, data: Training, **settings: Any) -> None:
        # Attention between rows has 12 (features × width)² weights: billions at the library's width of 128.
        width = min(max(1024 // (data.features + 1) // 2 * 2, 4), 32)
        super().__init__(data, **{"d_model": width, "embedding_bias": True} | settings)
        self.company = nn.Buffer(data.rows[torch.randperm(len(data.rows))[:31]])
        for _, _, (_, between_rows, _), _ in self.inner.encoder.layers:
            between_rows.register_forward_pre_hook(self._keep_apart, with_kwargs=True)

    def _keep_apart(self, attention: nn.Module, args: Any, kwargs: Any) -> tuple[Any, Any]:
        if self.training:
            return args, kwargs
        hidden = ~torch.eye(args[0].shape[1], dtype=torch.bool, device=args[0].device)
        hidden[:, : len(self.company)] = False
        return args, kwargs | {"attn_mask": hidden}

    def forward(self, rows: Tensor) -> Tensor:
        if self.training:
            return super().forward(rows)
        return super().forward(torch.cat([self.company, rows]))[len(self.company) :]


class AutoIntNetwork(_Adapter):
    architecture, config = architectures.AutoInt, configs.AutoIntConfig


class TabulaRnnNetwork(_Adapter):
    architecture, config = architectures.TabulaRNN, configs.TabulaRNNConfig


class TabMNetwork(_Adapter):
    architecture, config = architectures.TabM, configs.TabMConfig

    def __init__(self, data: Training, width: int = 256, **settings: Any) -> None:
        # Random scalings are what makes the members differ. The library starts them all alike, and its
        # "random-signs" leaves them as uninitialised memory.
        published = {"layer_sizes": [width, width, width // 2], "scaling_init": "normal"}
        super().__init__(data, **published | settings)


class NodeNetwork(_Adapter):
    architecture, config = architectures.NODE, configs.NODEConfig

    def __init__(self, data: Training, **settings: Any) -> None:
        super().__init__(data, **settings)
        with torch.no_grad(), warnings.catch_warnings():  # the first rows it sees place its thresholds
            warnings.filterwarnings("ignore", "Data-aware initialization")
            self(data.rows[torch.randperm(len(data.rows))[:1000]])


class TangosNetwork(_Adapter):
    architecture, config = TangosArchitecture, configs.TangosConfig

    def learn(self, rows: Tensor, positions: Tensor) -> tuple[Tensor, Tensor]:
        return self.inner.penalty_forward(*self._inputs(rows))


class TabRNetwork(_Adapter):
    """It looks up neighbours among the training rows. A row never finds itself, nor a validation row."""

    architecture, config = architectures.TabR, configs.TabRConfig

    def __init__(self, data: Training, **settings: Any) -> None:
        frugal = {"memory_efficient": True, "candidate_encoding_batch_size": 4096}  # the same gradients
        with redirect_stdout(io.StringIO()):  # it announces its imports
            super().__init__(data, **frugal | settings)
        self.rows, self.labels = data.rows[:, self.order], data.labels

    def learn(self, rows: Tensor, positions: Tensor) -> tuple[Tensor, float]:
        others = torch.ones(len(self.rows), dtype=torch.bool).index_fill(0, positions, False)
        logits = self.inner.train_with_candidates(
            *self._inputs(rows), targets=self.labels[positions], **self._candidates(others)
        )
        return logits, 0.0

    def forward(self, rows: Tensor) -> Tensor:
        return self.inner.predict_with_candidates(*self._inputs(rows), **self._candidates(slice(None)))

    def _candidates(self, which: Tensor | slice) -> dict[str, Any]:
        numbers = list(self.rows[which].split(self.sizes, dim=1))
        return {"candidate_x": (numbers, [], []), "candidate_y": self.labels[which]}


class FtTransformer(Neural):
    name, network = "ft_transformer", FtTransformerNetwork


class TabTransformer(Neural):
    name, network = "tab_transformer", TabTransformerNetwork


class Saint(Neural):
    name, network = "saint", SaintNetwork


class AutoInt(Neural):
    name, network = "autoint", AutoIntNetwork


class TabulaRnn(Neural):
    name, network = "tabula_rnn", TabulaRnnNetwork


class TabM(Neural):
    name, network = "tabm", TabMNetwork


class Node(Neural):
    name, network = "node", NodeNetwork


class Tangos(Neural):
    name, network = "tangos", TangosNetwork


class TabR(Neural):
    name, network = "tabr", TabRNetwork
    defaults: ClassVar[Mapping[str, Any]] = {"batch_size": 64}  # every step encodes all the training rows

    def _device(self) -> torch.device:
        return torch.device("cpu")  # its search needs a GPU build of Faiss, which the extra does not install
