"""A model to try, as plain values that can be stored, hashed and sent to another machine."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

from zayan_core.config import Value
from zayan_core.experiments.preparation import Preparation
from zayan_core.presets import resolve_settings
from zayan_core.workspace.runs import Plan

ZAYAN, FOREST = "zayan", "random_forest"


@dataclass(frozen=True)
class Candidate:
    """`model` is a name in the registry, and `params` go to its estimator."""

    model: str = ZAYAN
    params: dict[str, Any] = field(default_factory=dict)
    preparation: Preparation = field(default_factory=Preparation)

    @property
    def text(self) -> str:
        return json.dumps(asdict(self), sort_keys=True)


def planned(plan: Plan, shape: tuple[int, int], **changes: Value) -> Candidate:
    """The model that a plan trains on a table of this shape, with every setting spelled out.

    Some defaults follow the number of rows. Left to choose for itself, a fold might score another model.
    """
    settings = resolve_settings(plan.preset, plan.settings | changes, *shape)
    return Candidate(ZAYAN, {"preset": plan.preset, **asdict(settings)})
