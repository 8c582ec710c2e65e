"""The values that a sweep gives a setting: the usual ones, from its declaration, or those that were typed."""

import re
from contextlib import suppress
from typing import Any

from zayan_core.config import SETTINGS, Settings, Value
from zayan_core.errors import ZayanError
from zayan_core.experiments.candidates import planned
from zayan_core.presets import check_names, resolve_settings
from zayan_core.workspace.runs import Plan

MOST_VALUES = 20
_SWITCH = {"on": True, "true": True, "yes": True, "off": False, "false": False, "no": False}


def usual_values(name: str, plan: Plan, shape: tuple[int, int]) -> list[Value]:
    """A spread about the plan's own value, without those that the plan's other settings rule out."""
    check_names({name: None})
    own, valid = planned(plan, shape).params[name], []
    for value in _spread(name, own, shape):
        with suppress(ZayanError):
            planned(plan, shape, **{name: value})
            valid.append(value)
    return valid


def _spread(name: str, own: Any, shape: tuple[int, int]) -> list[Value]:
    setting = SETTINGS[name]
    if setting.kind in (bool, str):
        return list(setting.allowed or (False, True))
    least, most = setting.allowed
    if least == 0 and most <= 1 and "weight_decay" not in name:  # a share
        return sorted({own, *(share for share in (0.0, 0.1, 0.25, 0.5) if share <= most)})
    usual = own or getattr(Settings(), name) or getattr(resolve_settings("fast", {}, *shape), name) or 1
    if setting.kind is int:
        near = [round(usual * times) for times in (0.25, 0.5, 1, 2, 4)]
    else:
        near = [float(f"{usual * times:.3g}") for times in (0.1, 0.3, 3, 10)] + [usual]
    return sorted({own, *near, *([setting.kind(0)] if least == 0 else [])})


def parse_values(name: str, text: str) -> list[Value]:
    """Values with spaces, commas or semicolons between them."""
    check_names({name: None})
    words = [word for word in re.split(r"[\s,;]+", text.lower()) if word]
    if not 1 <= len(words) <= MOST_VALUES:
        raise ZayanError(f"Give from 1 to {MOST_VALUES} values for {name}, such as 0.1, 0.2, 0.5.")
    values = dict.fromkeys(SETTINGS[name].check(name, _parsed(SETTINGS[name].kind, word)) for word in words)
    return list(values) if SETTINGS[name].kind is str else sorted(values)


def _parsed(kind: type, word: str) -> Value:
    """A word that is not of the kind stays a word, for the setting's own check to refuse."""
    with suppress(ValueError):
        return _SWITCH.get(word, word) if kind is bool else kind(word)
    return word


def value_text(value: Value) -> str:
    if isinstance(value, bool):
        return "on" if value else "off"
    return value if isinstance(value, str) else f"{value:.10g}"
