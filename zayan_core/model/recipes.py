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


# Members take these in turn, so the most useful come first.
RECIPES = (
    # Like a tree: thresholds on the features that matter most.
    Recipe(values=1, bins=1.5, relevance=1.5, bin_dropout=1, feature_dropout=0, mixup=0.3),
    # Nearly linear, for classes that lie in small differences between correlated bands.
    Recipe(values=5, bins=0.5, relevance=0.5, bin_dropout=0.3, feature_dropout=0, mixup=1),
    # Heavily disturbed, for noisy labels.
    Recipe(values=3, bins=0.7, relevance=1.5, bin_dropout=1.5, feature_dropout=1, mixup=0.5),
    # Smooth: no bins at all.
    Recipe(values=1.5, bins=0, relevance=0.5, bin_dropout=0, feature_dropout=0, mixup=0.7),
    # Nearly ranks alone, for heavy tails.
    Recipe(values=0.5, bins=1.5, relevance=1, bin_dropout=1.5, feature_dropout=1, mixup=0.5),
    # Every feature alike, for those that matter only together.
    Recipe(values=0.5, bins=0.7, relevance=0, bin_dropout=1, feature_dropout=0, mixup=1),
)


def by_member(settings: Settings, name: str, device: torch.device) -> Tensor:
    """One field of each member's recipe, as (K, 1, 1)."""
    recipes = islice(cycle(RECIPES if settings.varied_members else [Recipe()]), settings.members)
    return torch.tensor([float(getattr(recipe, name)) for recipe in recipes], device=device).view(-1, 1, 1)
