"""The models that each kind of ablation sets side by side. The first is the full model."""

from dataclasses import dataclass, field, replace
from itertools import product
from typing import Any, NamedTuple

from zayan_core.config import SETTINGS, Value
from zayan_core.errors import ZayanError
from zayan_core.experiments.candidates import FOREST, ZAYAN, Candidate, planned
from zayan_core.experiments.preparation import Preparation
from zayan_core.experiments.sweeps import usual_values, value_text
from zayan_core.experiments.switches import switches
from zayan_core.presets import resolve_settings
from zayan_core.tables.phrases import quoted
from zayan_core.workspace.runs import Plan

FULL = "Full model"


class Curve(NamedTuple):
    """`step` is a field of `Preparation`, and `levels` its values. Level 0 is the table as it is."""

    title: str
    step: str
    axis: str
    levels: tuple[float, ...]


CURVES = {
    "labels": Curve("Fewer labels", "labels_a_class", "Labels for each class", (2, 5, 10, 20, 50, 100, 0)),
    "feature-noise": Curve(
        "Noisy features",
        "feature_noise",
        "Noise on the training rows, in standard deviations",
        (0, 0.25, 0.5, 1, 2),
    ),
    "label-noise": Curve(
        "Wrong labels", "label_noise", "Training labels that are wrong", (0, 0.1, 0.2, 0.3, 0.5)
    ),
}


@dataclass(frozen=True)
class Variant:
    """`against` is the position of the variant that it is compared with. `changes` are its settings that
    differ from the full model's, or None if it cannot be trained as a run. `x` and `y` place it on charts."""

    name: str
    candidate: Candidate
    changes: dict[str, Value] | None = field(default_factory=dict)
    against: int = 0
    x: str = ""
    y: str = ""


def table_variants(
    plan: Plan, shape: tuple[int, int], only: list[str] | None, unlabelled: bool
) -> list[Variant]:
    """`only` has the keys of the wanted switches; None is all of them."""
    every = switches(plan.preset, resolve_settings(plan.preset, plan.settings, *shape))
    if unknown := [key for key in only or () if key not in every]:
        raise ZayanError(f"This model has no variant {quoted(unknown)}; choose from {', '.join(every)}.")
    if only is None:
        only = [key for key in every if unlabelled or key != "consistency"]
    chosen = [switch for key, switch in every.items() if key in only]
    return [
        Variant(FULL, planned(plan, shape)),
        *(
            Variant(each.name, planned(plan, shape, **each.changes), each.changes, y=each.section)
            for each in chosen
        ),
    ]


def sweep_variants(plan: Plan, shape: tuple[int, int], sweep: list[tuple[str, list[Value]]]) -> list[Variant]:
    """Every combination of one or two settings' values. A setting without values takes the usual ones."""
    names = [name for name, _ in sweep]
    if not 1 <= len(set(names)) == len(names) <= 2:
        raise ZayanError("Sweep one setting, or two different ones.")
    variants = [Variant(FULL, planned(plan, shape))]
    for values in product(*(given or usual_values(name, plan, shape) for name, given in sweep)):
        changes, texts = dict(zip(names, values, strict=True)), [value_text(value) for value in values]
        label = ", ".join(f"{SETTINGS[name].title} {text}" for name, text in zip(names, texts, strict=True))
        variants.append(Variant(label, planned(plan, shape, **changes), changes, 0, *texts))
    return variants


def curve_variants(plan: Plan, shape: tuple[int, int], curve: str, largest_class: int) -> list[Variant]:
    """At each level, the model with and without pretraining, and a random forest. `y` names the model."""
    if curve not in CURVES:
        raise ZayanError(f"The curve must be one of {', '.join(CURVES)}, not {curve!r}.")
    variants: list[Variant] = []
    for level in CURVES[curve].levels:
        scarce = curve == "labels" and level > 0
        if scarce and level >= largest_class:
            continue
        amount: dict[str, Any] = {CURVES[curve].step: level} if level else {}
        against, (x, words) = len(variants), _level(curve, level)
        for name, model in _curve_models(plan, shape, curve, scarce).items():
            candidate = replace(model, preparation=Preparation(**amount))
            variants.append(Variant(f"{name}, {words}", candidate, None, against, x, name))
    return variants


def _curve_models(plan: Plan, shape: tuple[int, int], curve: str, scarce: bool) -> dict[str, Candidate]:
    def zayan(**changes: Value) -> Candidate:
        # With few labels, the preset chooses for that few, as it would for a user who had no more.
        free = Candidate(ZAYAN, {"preset": plan.preset, **plan.settings, **changes})
        return free if scarce else planned(plan, shape, **changes)

    models = {FULL: zayan(), "No pretraining": zayan(cl_epochs=0)}
    if curve == "labels" and planned(plan, shape).params["consistency"]:
        models["No consistency"] = zayan(consistency=0.0)
    return models | {"Random forest": Candidate(FOREST)}


def _level(curve: str, level: float) -> tuple[str, str]:
    """A level on an axis, and in a name."""
    if curve == "labels":
        return (f"{level}", f"{level} labels a class") if level else ("All", "all labels")
    return (
        (f"{level:.0%}", f"{level:.0%} wrong") if curve == "label-noise" else (f"{level}", f"noise {level}")
    )
