"""Every setting, declared once.

Forms, command-line flags, the estimator's parameters, model files and docs/settings.md all derive from
`Settings`. Its defaults are the `paper` preset; `presets.py` has the others.
"""

import re
from collections.abc import Hashable
from dataclasses import dataclass, field, fields
from numbers import Integral, Real
from typing import Any

from zayan_core.errors import ZayanError

Value = bool | int | float | str


@dataclass(frozen=True)
class Setting:
    """What a form or a flag needs to know. `allowed` is a closed range of numbers, or the choices."""

    section: str
    label: str
    help: str
    kind: type
    allowed: tuple[Any, ...]

    @property
    def title(self) -> str:
        """The label, made clear away from its section: both stages have epochs, rates and dropout."""
        shared = self.label in ("Epochs", "Rows", "Learning rate", "Weight decay", "Dropout")
        return f"Pretraining {self.label.lower()}" if shared and self.section == "Pretraining" else self.label

    def check(self, name: str, value: Any) -> Value:
        if self.kind is bool:
            rule, valid = "true or false", isinstance(value, Hashable) and value in {True, False}
        elif self.kind is str:
            rule, valid = (
                f"one of {', '.join(self.allowed)}",
                isinstance(value, str) and value in self.allowed,
            )
        else:
            low, high = self.allowed
            rule = f"a {'whole ' * (self.kind is int)}number from {low:,} to {high:,}"
            valid = isinstance(value, Integral if self.kind is int else Real) and low <= value <= high
        if not valid:
            raise ZayanError(f"The setting {name} must be {rule}, not {value!r}.")
        return self.kind(value)


def _section(section: str) -> Any:
    def declare(default: Value, label: str, help: str, *allowed: Any) -> Any:
        return field(
            default=default, metadata={"about": Setting(section, label, help, type(default), allowed)}
        )

    return declare


_general, _pretraining, _network, _training, _regularisation = map(
    _section, ("General", "Pretraining", "Network", "Training", "Regularisation")
)


# fmt: off
@dataclass(frozen=True)
class Settings:
    effort: str = _general("standard", "Effort",
        "Trades time for accuracy, through the length of training and the number of members.",
        "quick", "standard", "thorough")
    class_weighted: bool = _general(True, "Weight classes equally",
        "Counts errors on rare classes more. They are found more often, and overall accuracy may fall.")
    calibrate: bool = _general(False, "Calibrate probabilities",
        "Fits the members' weights and a temperature on the validation rows, so that 90% means 90%.")
    validation_share: float = _general(0.1, "Validation share",
        "Training rows kept out of the gradient steps, for the validation curves and calibration.", 0, 0.5)
    rejoin: float = _general(0.25, "Validation rows rejoin",
        "The last share of training in which the validation rows are learned from too.", 0, 0.9)
    scaling: str = _general("standard", "Scaling",
        "Standard is z-scores. Robust uses the median and quartiles, and reins in outliers.",
        "standard", "robust")
    mixed_precision: bool = _general(True, "Mixed precision",
        "Trains in bf16 on a GPU, and on a CPU that has it when the network is large.")
    cuda_graph: bool = _general(False, "CUDA graph",
        "Replays each training step on a GPU as one captured graph. Not yet run on a GPU.")

    cl_epochs: int = _pretraining(50, "Epochs",
        "Contrastive steps, each over all the features. With 0 the embeddings stay random.", 0, 10_000)
    cl_rows: int = _pretraining(0, "Rows",
        "The most rows that the encoder sees of each column; 0 for all of them.", 0, 10_000_000)
    cl_lr: float = _pretraining(1e-3, "Learning rate", "The step size of pretraining.", 1e-7, 1)
    cl_weight_decay: float = _pretraining(1e-4, "Weight decay", "Keeps the encoder's weights small.", 0, 1)
    hidden_dim: int = _pretraining(256, "Encoder width", "Hidden units in the feature encoder.", 1, 8192)
    cl_dropout: float = _pretraining(0.1, "Dropout",
        "Share of the encoder's units left out of a step.", 0, 0.95)
    contrast: str = _pretraining("standard", "Contrastive loss",
        "Standard InfoNCE, or the paper's Eq. 2 as printed, without the matching pair in its denominator. "
        "For ablations: the views' squared error, contrast between rows as anchors, or none.",
        "standard", "printed", "mse", "anchor", "none")
    tau: float = _pretraining(0.1, "Temperature τ",
        "Lower values push similar features apart harder.", 0.001, 10)
    lambd: float = _pretraining(1.0, "Redundancy weight λ",
        "How much embeddings are penalised for resembling each other.", 0, 1000)
    sigma: float = _pretraining(0.1, "Noise σ", "Gaussian noise added to each view, in scaled units.", 0, 10)
    warp: float = _pretraining(0.05, "Quantile warp",
        "How far a value may move up or down its column's ranking, as a share of the rows.", 0, 1)
    mask_prob: float = _pretraining(0.1, "Masking", "Share of each view's values set to zero.", 0, 0.95)
    consistency: float = _pretraining(0.0, "Consistency",
        "Where rows have no label, how strongly their disturbed views must agree with the clean ones.", 0, 10)
    tune_encoder: bool = _pretraining(False, "Tune the encoder jointly",
        "Goes on training the feature encoder with the classifier, instead of freezing it.")

    emb_dim: int = _network(128, "Embedding size", "The length of each embedding and token.", 2, 2048)
    tokens: int = _network(0, "Tokens",
        "Features are summed into this many tokens, which is far quicker; 0 for one a feature.", 0, 5000)
    bins: int = _network(0, "Value bins",
        "Quantile bins that let a feature act in a non-linear way; 0 for none.", 0, 128)
    embedding_scale: float = _network(1.0, "Embedding scale",
        "How strongly the pretrained embedding enters a token.", 0, 10)
    learned_offset: bool = _network(False, "Learned offset",
        "Lets the classifier add a vector of its own to each pretrained embedding.")
    relevance: float = _network(0.0, "Relevance weighting",
        "Turns up the features that separate the classes on their own; 0 treats all alike.", 0, 4)
    positional: bool = _network(True, "Positional encoding", "Adds a learned vector to each token.")
    num_layers: int = _network(2, "Layers", "Transformer blocks.", 0, 24)
    nhead: int = _network(4, "Attention heads", "Heads in each block; they must divide its width.", 1, 64)
    attention_dim: int = _network(0, "Attention width",
        "All heads together; 0 for the embedding size.", 0, 2048)
    ff_dim: int = _network(2048, "Feed-forward width", "Hidden units in each block.", 1, 16_384)
    head_dim: int = _network(0, "Classifier width",
        "Hidden units after pooling; 0 for the embedding size.", 0, 8192)
    pre_norm: bool = _network(False, "Normalise first",
        "Normalises before each layer instead of after it, which allows a higher learning rate.")
    members: int = _network(1, "Members", "Networks trained side by side, whose answers are averaged.", 1, 64)

    epochs: int = _training(30, "Epochs",
        "Passes over the training rows; 0 to count steps instead.", 0, 10_000)
    steps: int = _training(0, "Steps", "Batches to train on; used when epochs is 0.", 0, 10_000_000)
    batch_size: int = _training(32, "Batch size", "Rows in each step.", 1, 65_536)
    optimiser: str = _training("adam", "Optimiser",
        "Adam halves its rate on a plateau. AdamW warms up, then slows steadily. Muon does too, and "
        "learns more from each step at a higher cost.", "adam", "adamw", "muon")
    t_lr: float = _training(1e-4, "Learning rate", "The step size of training.", 1e-7, 1)
    t_weight_decay: float = _training(1e-4, "Weight decay", "Keeps the classifier's weights small.", 0, 10)
    gamma: float = _training(1.0, "Preservation weight γ",
        "How closely the Transformer's output must stay to the pretrained embeddings.", 0, 1000)

    t_dropout: float = _regularisation(0.1, "Dropout",
        "Share of the Transformer's units left out of a step.", 0, 0.95)
    label_smoothing: float = _regularisation(0.0, "Label smoothing",
        "Share of each label that is spread over all classes.", 0, 0.5)
    bin_dropout: float = _regularisation(0.0, "Bin dropout",
        "Share of a row's features whose bins are left out of a step.", 0, 0.95)
    feature_dropout: float = _regularisation(0.0, "Feature dropout",
        "Share of a row's features left out of a step.", 0, 0.95)
    mixup: float = _regularisation(0.0, "Mixup", "The most that a row is blended with another.", 0, 1)
    varied_members: bool = _regularisation(False, "Vary the members",
        "Gives each member its own mix of bins and regularisation.")
    # fmt: on

    def __post_init__(self) -> None:
        for name, setting in SETTINGS.items():
            object.__setattr__(self, name, setting.check(name, getattr(self, name)))
        width = self.attention_dim or self.emb_dim
        if width % self.nhead:
            raise ZayanError(f"{self.nhead} attention heads do not divide a width of {width}; change either.")
        if not self.epochs and not self.steps:
            raise ZayanError("Either epochs or steps must be above 0.")


SETTINGS: dict[str, Setting] = {each.name: each.metadata["about"] for each in fields(Settings)}


def check_device(name: str) -> str:
    if not re.fullmatch(r"auto|cpu|cuda(:[0-9]{1,2})?", name):
        raise ZayanError(f"The device must be auto, cpu, cuda or cuda:N, not {name!r}.")
    return name
