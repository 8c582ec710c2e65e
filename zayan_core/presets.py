"""The values of the settings for a preset, a table's size and the user's own choices."""

import difflib
import math
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from zayan_core.config import SETTINGS, Settings
from zayan_core.errors import ZayanError

# fmt: off
_TUNED = ("cl_lr", "cl_weight_decay", "t_lr", "t_weight_decay", "emb_dim", "hidden_dim", "tau", "lambd",
          "sigma", "mask_prob", "cl_dropout", "t_dropout", "gamma", "batch_size", "nhead", "num_layers")
_TABLE_A1: dict[str, tuple[Any, ...]] = {
    "paper-urban": (2.06e-3, 1.08e-4, 4.23e-4, 7.11e-4, 128, 512, 0.160, 0.304,
        0.0866, 0.215, 0.095, 0.397, 0.226, 32, 8, 4),
    "paper-forest": (1.03e-4, 1.58e-5, 4.92e-4, 1.94e-5, 256, 1024, 0.0673, 1.615,
        0.187, 0.232, 0.427, 0.260, 0.811, 32, 8, 6),
    "paper-wilt": (5.78e-3, 4.62e-4, 1.62e-5, 6.47e-4, 256, 512, 0.0806, 1.115,
        0.109, 0.263, 0.350, 0.105, 0.553, 64, 8, 5),
    "paper-indian": (5.42e-3, 9.19e-4, 2.20e-5, 7.97e-5, 64, 256, 0.0682, 0.568,
        0.0643, 0.154, 0.100, 0.239, 0.422, 64, 8, 4),
    "paper-pluvial": (3.85e-4, 2.84e-5, 4.18e-5, 5.51e-4, 128, 256, 0.0874, 0.728,
        0.0158, 0.1735, 0.344, 0.248, 0.323, 64, 4, 3),
    "paper-crop": (4.17e-4, 1.50e-5, 2.21e-4, 3.10e-5, 64, 256, 0.0782, 0.641,
        0.0838, 0.1346, 0.112, 0.119, 0.215, 16, 4, 2),
    "paper-rsi": (6.05e-4, 1.12e-4, 2.66e-4, 2.03e-5, 128, 256, 0.0752, 0.474,
        0.0490, 0.0155, 0.271, 0.198, 0.507, 16, 4, 2),
}
# fmt: on
PRESETS = ("fast", "paper", *_TABLE_A1)

_FAST = Settings(
    class_weighted=False,
    calibrate=True,
    rejoin=0.2,
    scaling="robust",
    cl_epochs=30,
    cl_rows=1024,
    cl_lr=3e-3,
    hidden_dim=64,
    lambd=0.01,
    consistency=1.0,
    emb_dim=64,
    tokens=2,
    bins=8,
    embedding_scale=0.3,
    learned_offset=True,
    num_layers=1,
    nhead=1,
    attention_dim=16,
    ff_dim=64,
    head_dim=128,
    pre_norm=True,
    members=4,
    epochs=0,
    steps=1000,
    batch_size=256,
    optimiser="muon",
    t_lr=0.018,
    t_weight_decay=0.3,
    gamma=0.2,
    t_dropout=0.0,
    label_smoothing=0.02,
    bin_dropout=0.3,
    mixup=0.3,
    varied_members=True,
)
_SMALL_TABLE = 1500  # rows
_WIDE_TABLE, _VERY_WIDE_TABLE = 50, 256  # features
_EFFORT = {"quick": (0.5, 0.5), "standard": (1, 1), "thorough": (2, 2)}  # times the length, the members


def resolve_settings(preset: str, choices: Mapping[str, Any], rows: int, features: int) -> Settings:
    """The preset's settings for this many labelled rows and features. A choice wins, unless it is None."""
    if not isinstance(preset, str) or preset not in PRESETS:
        raise ZayanError(f"The preset must be one of {', '.join(PRESETS)}, not {preset!r}.")
    check_names(choices)
    chosen: dict[str, Any] = {
        name: SETTINGS[name].check(name, value) for name, value in choices.items() if value is not None
    }
    if chosen.get("steps"):
        chosen.setdefault("epochs", 0)
    base = (
        _fast(rows, features)
        if preset == "fast"
        else Settings(**dict(zip(_TUNED, _TABLE_A1.get(preset, ()), strict=False)))
    )
    settings = replace(_with_effort(base, chosen.get("effort", base.effort)), **chosen)
    return settings if settings.epochs or "steps" in chosen else _with_full_pass(settings, rows)


def check_names(choices: Mapping[str, Any]) -> None:
    for name in choices.keys() - SETTINGS.keys():
        close = difflib.get_close_matches(name, SETTINGS, n=1)
        raise ZayanError(
            f"There is no setting called {name}" + (f"; did you mean {close[0]}?" if close else ".")
        )


def _fast(rows: int, features: int) -> Settings:
    """A small table is limited by its rows, so it gets a narrow, heavily regularised network. A larger one
    is limited by the time spent on it."""
    # The more features there are to a row, the more of them are noise.
    common = replace(_FAST, relevance=round(0.5 + 0.5 * min(1, 1.5 * features / rows), 2))
    if rows >= _SMALL_TABLE:
        large = replace(common, steps=min(max(rows // 16, 150), 1000))
        return _very_wide(large, rows / features) if features >= _VERY_WIDE_TABLE else large
    return replace(
        common,
        emb_dim=32,
        tokens=4,
        ff_dim=64,
        members=6 if features >= _WIDE_TABLE else 4,
        steps=min(110 + rows // 8, 240),
        batch_size=64,
        t_lr=0.012,
        t_weight_decay=1.0,
        bin_dropout=0.4,
        feature_dropout=0.3,
        mixup=0.8,
    )


def _very_wide(large: Settings, rows_a_feature: float) -> Settings:
    """Hundreds of features, such as spectra or image embeddings, gain little from many bins each, and let a
    lightly regularised network learn its rows by heart."""
    if rows_a_feature >= 20:
        return replace(large, bins=2)
    return replace(
        large, bins=2, batch_size=128, t_weight_decay=3.0, feature_dropout=0.5, bin_dropout=0.5, mixup=0.8
    )


def _with_effort(base: Settings, effort: str) -> Settings:
    length, members = _EFFORT[effort]
    return replace(
        base,
        epochs=round(base.epochs * length),
        steps=round(base.steps * length),
        members=base.members if base.members == 1 else round(base.members * members),
    )


def _with_full_pass(settings: Settings, rows: int) -> Settings:
    """However large the table, every row is seen before the validation rows rejoin."""
    needed = math.ceil(rows / settings.batch_size / (1 - settings.rejoin))
    return replace(settings, steps=max(settings.steps, needed))
