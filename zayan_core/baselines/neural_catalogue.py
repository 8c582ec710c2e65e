"""The entries of the neural networks, and of the pretrained models."""

from typing import Any

from zayan_core.baselines.entry import Limits, Model
from zayan_core.baselines.spaces import Choice, Range, Space

_LOOP: Space = {
    "lr": Range(1e-4, 1e-2, log=True),
    "weight_decay": Range(1e-6, 1e-2, log=True),
    "batch_size": Choice((32, 64, 128)),
}
_DROPOUT = Range(0.0, 0.5)
_WIDTH = Choice((64, 128, 256, 512))
_DENSE: Space = {"width": _WIDTH, "dropout": _DROPOUT}
_ATTENTION: Space = {"d_model": Choice((16, 32, 64, 128)), "n_layers": Range(1, 6), "attn_dropout": _DROPOUT}
_TOKENS = Limits(features=500)  # the time and memory of attention grow with the square of the features


def _own(name: str, label: str, description: str, maker: str, space: Space, **more: Any) -> Model:
    family = more.pop("family", "Neural")
    space = _LOOP | space
    return Model(name, label, description, family, f"neural.{maker}", space, class_weighted=True, **more)


def _deep(*about: Any, library: str = "deeptab", **more: Any) -> Model:
    return _own(*about, family="Deep", extra="deep", library=library, **more)


def _pretrained(name: str, label: str, description: str, maker: str, limits: Limits) -> Model:
    space: Space = {"n_estimators": Range(1, 16, log=True), "softmax_temperature": Range(0.5, 1.5)}
    return Model(name, label, description, "Pretrained", maker, space, "foundation", name, limits)


# fmt: off
OWN = [
    Model("mlp", "MLP",
        "A plain neural network with one hidden layer of 100 units.",
        "Neural", "classical:Mlp",
        {"hidden_layer_sizes": Range(32, 512, log=True), "alpha": Range(1e-6, 1.0, log=True),
         "learning_rate_init": Range(1e-4, 1e-2, log=True)}),
    _own("cnn", "1D CNN",
        "Slides small filters along the columns; suits spectra and time series, whose order has meaning.",
        "own:Cnn", _DENSE | {"channels": Choice((16, 32, 64, 128)), "kernel": Choice((3, 5, 7))}),
    _own("tabseq", "TabSeq",
        "Orders the features, compresses them with a denoising autoencoder, and classifies the result.",
        "own:TabSeq", _DENSE | {"noise": Range(0.0, 0.5), "encoder_dropout": _DROPOUT}),
    _own("deepfm", "DeepFM",
        "A plain network beside a term for every pair of features; made for recommender systems.",
        "own:DeepFm", _DENSE | {"embedding": Choice((4, 8, 16))}),
    _own("dcn", "DCN",
        "A plain network beside layers that multiply features together; made for click prediction.",
        "own:Dcn", _DENSE | {"crosses": Range(1, 4)}),
]

DEEP = [
    _deep("tabnet", "TabNet",
        "Picks a few features at each of several steps; needs many rows.",
        "tabnet:TabNet",
        {"lr": Range(1e-3, 5e-2, log=True), "width": Choice((8, 16, 32, 64)), "steps": Range(2, 6),
         "gamma": Range(1.0, 2.0), "sparsity": Range(1e-6, 1e-2, log=True)},
        library="pytorch_tabnet"),
    _deep("ft_transformer", "FT-Transformer",
        "A Transformer with one token a feature; a strong deep model, slow on wide tables.",
        "deeptab:FtTransformer", _ATTENTION, limits=_TOKENS),
    _deep("tab_transformer", "TabTransformer",
        "A Transformer over categories and binned numbers, then a plain network; slow on wide tables.",
        "deeptab:TabTransformer", _ATTENTION | {"bins": Range(2, 32, log=True)}, limits=_TOKENS),
    _deep("tabm", "TabM",
        "32 plain networks that share most of their weights, averaged; quick and steady for a deep model.",
        "deeptab:TabM", _DENSE),
    _deep("tabr", "TabR",
        "A network that consults the most similar training rows and their labels; slow on long tables.",
        "deeptab:TabR",
        {"d_main": Choice((64, 128, 256)), "context_size": Range(8, 96, log=True), "dropout0": _DROPOUT,
         "context_dropout": _DROPOUT},
        limits=Limits(rows=50_000)),
    _deep("saint", "SAINT",
        "A Transformer that attends across rows as well as features; large on wide tables.",
        "deeptab:Saint", {"n_layers": Range(1, 2), "attn_dropout": _DROPOUT, "ff_dropout": _DROPOUT},
        limits=_TOKENS),
    _deep("node", "NODE",
        "Layers of soft decision trees, trained as a network is; learns slowly.",
        "deeptab:Node",
        {"num_layers": Range(1, 4), "layer_dim": Choice((32, 64, 128)), "depth": Range(3, 6)}),
    _deep("tangos", "TANGOS",
        "A plain network whose units are pushed to rely on few features, and on different ones.",
        "deeptab:Tangos",
        {"lamda1": Range(0.01, 10.0, log=True), "lamda2": Range(0.001, 1.0, log=True), "dropout": _DROPOUT}),
    _deep("tabula_rnn", "TabulaRNN",
        "A recurrent network that reads the features one after another; depends on their order.",
        "deeptab:TabulaRnn",
        {"d_model": Choice((32, 64, 128)), "n_layers": Range(1, 4), "rnn_dropout": _DROPOUT,
         "model_type": Choice(("RNN", "GRU", "LSTM"))},
        limits=_TOKENS),
    _deep("autoint", "AutoInt",
        "Finds which features act together by attention; slow on wide tables.",
        "deeptab:AutoInt", _ATTENTION, limits=_TOKENS),
]

PRETRAINED = [
    _pretrained("tabicl", "TabICL",
        "Pretrained on synthetic tables; reads the training rows as examples instead of training on them.",
        "foundation:TabIcl", Limits(rows=100_000, features=2000)),
    _pretrained("tabpfn", "TabPFN v2",
        "Pretrained on synthetic tables, and made for small ones; slow without a GPU.",
        "foundation:TabPfn", Limits(rows=10_000, features=500, classes=10)),
]
# fmt: on
