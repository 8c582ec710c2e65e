"""ZAYAN, made as the registry makes every model."""

from typing import Any

from zayan_core.classifier import ZayanClassifier


def zayan(random_state: int, params: dict[str, Any], device: str) -> ZayanClassifier:
    """`params` holds `preset` and any settings."""
    return ZayanClassifier(**params, device=device, random_state=random_state)
