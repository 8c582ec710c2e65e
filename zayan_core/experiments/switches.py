"""The rows of the ablation table: each takes one part of the model out, or puts the published one back."""

from typing import NamedTuple

from zayan_core.config import Settings, Value

METHOD, DEPARTURE = "The paper's parts", "Fast's departures from the paper"


class Switch(NamedTuple):
    name: str
    section: str
    changes: dict[str, Value]


# Each is the published value of these settings. Together they are all that sets `fast` apart.
_DEPARTURES = {
    "class_weights": ("Weighted classes", "class_weighted"),
    "calibration": ("No calibration", "calibrate"),
    "scaling": ("Z-scores for scaling", "scaling"),
    "short_pretraining": ("Published pretraining", "cl_epochs", "cl_rows", "cl_lr", "hidden_dim", "lambd"),
    "consistency": ("No consistency on unlabelled rows", "consistency"),
    "narrow_embedding": ("Published embedding size", "emb_dim"),
    "tokens": ("One token a feature", "tokens"),
    "bins": ("No value bins", "bins"),
    "embedding_scale": ("Embeddings at full scale", "embedding_scale"),
    "offset": ("No learned offset", "learned_offset"),
    "relevance": ("No relevance weighting", "relevance"),
    "small_transformer": (
        "Published Transformer size",
        "num_layers",
        "nhead",
        "attention_dim",
        "ff_dim",
        "head_dim",
    ),
    "pre_norm": ("Normalise last", "pre_norm"),
    "members": ("One member", "members"),
    "varied_members": ("Members all alike", "varied_members"),
    "optimiser": ("Published optimiser", "optimiser", "t_lr", "t_weight_decay"),
    "schedule": ("Published epochs and batches", "epochs", "steps", "batch_size", "rejoin"),
    "light_preservation": ("Published preservation weight", "gamma"),
    "dropout": ("Published dropout", "t_dropout"),
    "label_smoothing": ("No label smoothing", "label_smoothing"),
    "bin_dropout": ("No bin dropout", "bin_dropout"),
    "feature_dropout": ("No feature dropout", "feature_dropout"),
    "mixup": ("No mixup", "mixup"),
}


def switches(preset: str, full: Settings) -> dict[str, Switch]:
    """By key, leaving out those that the full model has already."""
    every = _method(full) | (_departures() if preset == "fast" else {})
    kept = {
        key: switch._replace(changes={n: v for n, v in switch.changes.items() if v != getattr(full, n)})
        for key, switch in every.items()
    }
    seen = [switch.changes for switch in kept.values()]
    return {key: s for n, (key, s) in enumerate(kept.items()) if s.changes and s.changes not in seen[:n]}


def _method(full: Settings) -> dict[str, Switch]:
    """Table 2a, and the rows that the paper's text and figures add to it. Its sizes are d/2 and 4d."""
    smaller, larger = max(2, full.emb_dim // 2), min(2048, full.emb_dim * 4)
    rows: dict[str, tuple[str, dict[str, Value]]] = {
        "redundancy": ("No redundancy penalty", {"lambd": 0.0}),
        "mse": ("MSE in place of InfoNCE", {"contrast": "mse"}),
        "redundancy_only": ("Redundancy penalty only", {"contrast": "none"}),
        "anchor": ("Anchor-based contrast only", {"contrast": "anchor", "lambd": 0.0}),
        "noise": ("No noise", {"sigma": 0.0}),
        "warp": ("No quantile warp", {"warp": 0.0}),
        "masking": ("No masking", {"mask_prob": 0.0}),
        "preservation": ("No preservation loss", {"gamma": 0.0}),
        "positional": ("No positional encoding", {"positional": False}),
        "smaller": (f"Embedding size {smaller}", {"emb_dim": smaller}),
        "larger": (f"Embedding size {larger}", {"emb_dim": larger}),
        "pretraining": ("No pretraining", {"cl_epochs": 0}),
    }
    return {key: Switch(name, METHOD, changes) for key, (name, changes) in rows.items()}


def _departures() -> dict[str, Switch]:
    published = Settings()
    return {
        key: Switch(label, DEPARTURE, {name: getattr(published, name) for name in names})
        for key, (label, *names) in _DEPARTURES.items()
    }
