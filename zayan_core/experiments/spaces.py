"""What a search varies. Each rival's space is in the registry; ZAYAN's depends on its preset."""

from dataclasses import replace
from typing import Any

from zayan_core.baselines.registry import MODELS
from zayan_core.baselines.spaces import Choice, Range, Space
from zayan_core.experiments.candidates import Candidate

# The paper's 16 settings. It prints no ranges; these cover every value in its Table A.1.
_PAPER: Space = {
    "cl_lr": Range(1e-4, 1e-2, log=True),
    "cl_weight_decay": Range(1e-5, 1e-3, log=True),
    "t_lr": Range(1e-5, 1e-3, log=True),
    "t_weight_decay": Range(1e-5, 1e-3, log=True),
    "emb_dim": Choice((64, 128, 256)),
    "hidden_dim": Choice((256, 512, 1024)),
    "tau": Range(0.05, 0.2),
    "lambd": Range(0.1, 2.0),
    "sigma": Range(0.01, 0.2),
    "mask_prob": Range(0.0, 0.3),
    "cl_dropout": Range(0.0, 0.5),
    "t_dropout": Range(0.0, 0.5),
    "gamma": Range(0.1, 1.0),
    "batch_size": Choice((16, 32, 64)),
    "nhead": Choice((4, 8)),
    "num_layers": Range(2, 6),
}
# The settings that decide how much `fast` can learn, and how hard it is held back.
_FAST: Space = {
    "t_lr": Range(0.004, 0.04, log=True),
    "t_weight_decay": Range(0.03, 3.0, log=True),
    "emb_dim": Choice((32, 48, 64)),
    "tokens": Choice((2, 3, 4)),
    "bins": Choice((2, 4, 8, 16)),
    "relevance": Range(0.0, 1.5),
    "bin_dropout": Range(0.0, 0.6),
    "feature_dropout": Range(0.0, 0.6),
    "mixup": Range(0.0, 1.0),
    "gamma": Range(0.02, 1.0, log=True),
}
_STEPS = 0.5, 3  # times the usual number


def space_of(candidate: Candidate) -> Space:
    """ZAYAN's space is stretched to hold the candidate's own values. Give it a `planned` candidate."""
    model = MODELS[candidate.model]
    if model.family != "ZAYAN":
        return model.space
    own = {**model.params, **candidate.params}
    space = dict(_FAST if own.get("preset", "fast") == "fast" else _PAPER)
    if own.get("steps") and not own.get("epochs"):
        least, most = (max(1, round(own["steps"] * times)) for times in _STEPS)
        space["steps"] = Range(least, most, log=True)
    return {name: _holding(values, own[name]) if name in own else values for name, values in space.items()}


def _holding(values: Range | Choice, value: Any) -> Range | Choice:
    if isinstance(values, Choice):
        return Choice(tuple(sorted({*values.values, value})))
    return replace(
        values, low=min(values.low, value), high=max(values.high, value), log=values.log and value > 0
    )
