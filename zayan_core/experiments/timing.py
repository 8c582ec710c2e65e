"""How long fits will take, before any has been made. It is a rough guide, which the first fits correct."""

from zayan_core.config import Settings
from zayan_core.errors import ZayanError
from zayan_core.experiments.candidates import ZAYAN, Candidate
from zayan_core.experiments.rival_times import rival_seconds
from zayan_core.experiments.workers import allowed_workers
from zayan_core.presets import resolve_settings

_START_SECONDS = 4  # for the workers to load their libraries


def fit_seconds(candidate: Candidate, rows: int, features: int) -> float:
    """One fit, on one core of an ordinary computer."""
    if not candidate.model.startswith(ZAYAN):
        return rival_seconds(candidate, rows, features)
    choices = dict(candidate.params)
    preset = choices.pop("preset", "fast" if candidate.model == ZAYAN else "paper")
    try:
        settings = resolve_settings(preset, choices, rows, features)
    except ZayanError:  # so its fit will fail at once
        return 0.1
    return _pretraining(settings, rows, features) + _training(settings, rows, features)


def wall_seconds(fits: list[float]) -> float:
    """These fits, side by side on this computer's cores."""
    return _START_SECONDS + max([sum(fits) / max(allowed_workers(), 1), *fits])


def _pretraining(s: Settings, rows: int, features: int) -> float:
    seen = min(rows, s.cl_rows or rows)
    products = features * (s.hidden_dim * (seen + s.emb_dim) + features * s.emb_dim)
    return s.cl_epochs * (1e-3 + 3e-8 * features * seen + 2e-10 * products)


def _training(s: Settings, rows: int, features: int) -> float:
    batch, tokens = min(s.batch_size, rows), min(s.tokens or features, features)
    steps = s.epochs * -(-rows // batch) or s.steps
    width = s.attention_dim or s.emb_dim
    blocks = s.num_layers * tokens * (2 * s.emb_dim * (s.ff_dim + 2 * width) + 2 * tokens * width)
    inputs = features * (1 + s.bins) * s.emb_dim
    weights = inputs + s.num_layers * 2 * s.emb_dim * (s.ff_dim + 2 * width)
    a_row = 8e-11 * (blocks + inputs) + 1.2e-8 * tokens * s.emb_dim + 3e-9 * features * (1 + s.bins)
    return steps * (1.5e-3 + s.members * (batch * a_row + 5e-9 * weights))
