"""How the members differ. No one recipe suits every table, so the ensemble holds several."""

from dataclasses import dataclass
from itertools import cycle, islice

import torch
from torch import Tensor

from zayan_core.config import Settings


@dataclass(frozen=True)
class Recipe:
    """`values` and `bins` scale a member's inputs; the others multiply the settings of the same name."""

    values: float = 1
    bins: float = 1
    relevance: float = 1
    bin_dropout: float = 1
    feature_dropout: float = 1
    mixup: float = 1


RECIPES = (
    Recipe(values=1, bins=1.5, relevance=1.5, bin_dropout=1, feature_dropout=0, mixup=0),
    Recipe(values=6, bins=0.5, relevance=0.5, bin_dropout=0.3, feature_dropout=0, mixup=1),
    Recipe(values=3, bins=0.7, relevance=1.5, bin_dropout=1.5, feature_dropout=1, mixup=0.5),
    Recipe(values=0.5, bins=0.7, relevance=0, bin_dropout=1, feature_dropout=0, mixup=1),
)


def by_member(settings: Settings, name: str, device: torch.device) -> Tensor:
    """One field of each member's recipe, as (K, 1, 1)."""
    recipes = islice(cycle(RECIPES if settings.varied_members else [Recipe()]), settings.members)
    return torch.tensor([float(getattr(recipe, name)) for recipe in recipes], device=device).view(-1, 1, 1)
