"""What a comparison asks: which models, and the terms that they all train and are scored on."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from typing import Any, Self

import pandas as pd

from zayan_core.baselines.registry import MODELS, NOT_IMPLEMENTED, default_models, get_model
from zayan_core.errors import ZayanError
from zayan_core.experiments.candidates import ZAYAN, Candidate
from zayan_core.experiments.preparation import Preparation
from zayan_core.tables.phrases import count
from zayan_core.workspace.runs import Plan

KIND = "compare"
LOSSES = {"plain": (False,), "weighted": (True,), "both": (False, True)}
WEIGHTED = "_weighted"  # ends the name of a model that has the class-weighted loss
MOST_TRIALS = 1000


@dataclass(frozen=True)
class Entrant:
    """One line of the leaderboard: its `name` in JSON, and its `label` for people."""

    name: str
    label: str
    candidate: Candidate


@dataclass(frozen=True)
class Contest:
    """The options of a comparison.

    Attributes:
        models: Names in the registry.
        loss: One of `LOSSES`, for the models that have a class-weighted loss.
        trials: The Optuna budget of each model. With none, models keep their defaults.
        folds: With none, models are scored on the test set; otherwise on folds of the training rows.
        limit: The seconds that one fit may take. Zero is no limit.
    """

    models: list[str]
    loss: str = "plain"
    trials: int = 0
    folds: int = 0
    limit: float = 600.0
    preparation: Preparation = field(default_factory=Preparation)

    def __post_init__(self) -> None:
        if not [get_model(name) for name in self.models]:
            raise ZayanError("Choose at least one model.")
        if self.loss not in LOSSES:
            raise ZayanError(f"The loss must be one of {', '.join(LOSSES)}, not {self.loss!r}.")
        if self.loss != "plain" and not any(MODELS[name].class_weighted for name in self.models):
            raise ZayanError("None of these models has a class-weighted loss; ZAYAN and the deep models do.")
        if not 0 <= self.trials <= MOST_TRIALS:
            raise ZayanError(f"The number of trials must be from 0 to {MOST_TRIALS:,}, not {self.trials}.")
        if not 0 <= self.limit < math.inf:
            raise ZayanError(f"The time limit must be a number of seconds, or 0 for none, not {self.limit}.")

    @classmethod
    def from_options(cls, options: dict[str, Any]) -> Self:
        rest = dict(options)
        return cls(preparation=Preparation(**rest.pop("preparation", {})), **rest)

    @property
    def options(self) -> dict[str, Any]:
        """The same contest always gives the same JSON, however it was asked for."""
        return asdict(self) | {"models": sorted(set(self.models)), "limit": float(self.limit)}

    @property
    def title(self) -> str:
        parts = [
            count(len(set(self.models)), "model"),
            {"weighted": "weighted loss", "both": "both losses"}.get(self.loss),
            self.trials and count(self.trials, "trial"),
            self.folds and f"{self.folds} folds",
        ]
        return ", ".join([*filter(None, parts), *self.preparation.words])  # type: ignore[list-item]

    def entrants(self, plan: Plan) -> list[Entrant]:
        """By name. `plan` gives ZAYAN its preset."""
        if plan.preset == "paper" and {ZAYAN, "zayan_paper"} <= set(self.models):
            raise ZayanError("With the preset paper, zayan and zayan_paper are one model; choose one.")
        return [
            self._entrant(name, weighted, plan)
            for name in sorted(set(self.models))
            for weighted in (LOSSES[self.loss] if MODELS[name].class_weighted else [False])
        ]

    def _entrant(self, name: str, weighted: bool, plan: Plan) -> Entrant:
        label, params = MODELS[name].label, dict(MODELS[name].params)
        if name == ZAYAN:
            label += "" if plan.preset == "fast" else f" ({plan.preset})"
            params = {"preset": plan.preset, **plan.settings}
        if MODELS[name].class_weighted:
            params["class_weighted"] = weighted
        if weighted:
            label = f"{label[:-1]}, weighted)" if label.endswith(")") else f"{label} (weighted)"
        return Entrant(name + WEIGHTED * weighted, label, Candidate(name, params, self.preparation))


def chosen_models(names: str | Iterable[str] | None, rows: int) -> list[str]:
    """Names, perhaps as one text with commas. `all` and `default` stand for several."""
    given = (names.split(",") if isinstance(names, str) else list(names or ())) or ["default"]
    several = {"default": default_models(rows), "all": list(MODELS)}
    return [name for text in given if text.strip() for name in several.get(text.strip(), [text.strip()])]


def catalogue() -> pd.DataFrame:
    """Every model of the papers by name, with what it takes to use it here."""
    lines = [
        (
            name,
            model.label,
            model.family,
            "Ready" if model.installed else model.install_line,
            model.description,
        )
        for name, model in MODELS.items()
    ]
    lines += [(label, label, "", "Not implemented", why) for label, why in NOT_IMPLEMENTED.items()]
    return pd.DataFrame(lines, columns=["Name", "Model", "Family", "State", "About"]).sort_values(
        "Name", key=lambda names: names.str.lower(), ignore_index=True
    )
