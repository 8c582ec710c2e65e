"""Whether a model file's settings describe the weights that it holds, asked before anything is allocated.

A few digits in the settings can stand for hundreds of gigabytes.
"""

import numpy as np

from zayan_core.config import Settings

_MOST_ACTIVATIONS = 2**27  # in one layer for one row; the published model needs 10**8 for 5,000 features


def check_sizes(arrays: dict[str, np.ndarray], classes: int, s: Settings) -> None:
    """Raises `ValueError` or `KeyError`. The weights not named here are no larger than those that are."""
    _, tokens, width = arrays["tokenizer.layout.slots"].shape
    head, attention = s.head_dim or s.emb_dim, s.attention_dim or s.emb_dim
    shapes = {
        "z": (arrays["tokenizer.layout.gains"].shape[2], s.emb_dim),
        "tokenizer.layout.slots": (s.members, tokens, width),
        "tokenizer.layout.features": (s.members, tokens, width),
        "tokenizer.weight": (s.members, tokens, width, s.emb_dim),
        "head.hidden.weight": (s.members, s.emb_dim, head),
        "head.out.weight": (s.members, head, classes),
    }
    for layer in range(s.num_layers):
        shapes[f"blocks.{layer}.attention.qkv.weight"] = (s.members, s.emb_dim, 3 * attention)
        shapes[f"blocks.{layer}.feed_forward.hidden.weight"] = (s.members, s.emb_dim, s.ff_dim)
    for name, shape in shapes.items():
        if arrays[name].shape != shape or 0 in shape:
            raise ValueError(f"{name} has the shape {arrays[name].shape}, and the settings say {shape}")
    if s.num_layers and s.members * tokens * max(s.ff_dim, s.nhead * tokens) > _MOST_ACTIVATIONS:
        raise ValueError(f"{tokens} tokens are more than any training could have used")
