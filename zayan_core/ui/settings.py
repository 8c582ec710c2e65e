"""The training form, built from the settings' own declarations."""

from itertools import groupby

import pandas as pd
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from zayan_core.config import SETTINGS, Setting, Value
from zayan_core.experiments.sweeps import value_text
from zayan_core.presets import PRESETS, resolve_settings
from zayan_core.ui import show
from zayan_core.workspace.runs import Plan

_MODELS = {"fast": "Fast", "paper": "As published"}
_ABOUT_MODELS = (
    "Fast takes seconds, and is usually the more accurate. As published is the paper's own model, which "
    "takes minutes to hours without a GPU."
)
_ACROSS = 4


def plan_form(shape: tuple[int, int], bar: DeltaGenerator) -> Plan:
    """Some defaults follow `shape`, the training rows and features. The main choices go in `bar`."""
    preset = bar.segmented_control(
        "Model",
        list(_MODELS),
        default="fast",
        required=True,
        format_func=_MODELS.__getitem__,
        help=_ABOUT_MODELS,
    )
    about = SETTINGS["effort"]
    effort = bar.segmented_control(
        about.label,
        about.allowed,
        default="standard",
        required=True,
        format_func=str.capitalize,
        help=about.help,
    )
    with st.expander("More settings"):
        first, second, third, _ = st.columns(_ACROSS)
        seed, device = seed_and_device(first, second)
        if preset == "paper":
            preset = third.selectbox(
                "Published settings",
                PRESETS[1:],
                help="The authors' defaults, or those that they tuned for one of their tables.",
            )
        choices: dict[str, Value] = {} if effort == "standard" else {"effort": str(effort)}
        choices |= _changes(vars(resolve_settings(preset, choices, *shape)))
    return Plan(preset, seed, device, choices)


def seed_and_device(first: DeltaGenerator, second: DeltaGenerator) -> tuple[int, str]:
    about = "On a CPU, the same seed gives the same model. The test rows stay the same whatever the seed."
    seed = first.number_input("Seed", 0, 2**31 - 1, 0, help=about)
    about = "Auto uses a GPU (cuda) if there is one."
    return seed, second.selectbox("Device", ["auto", "cpu", "cuda"], help=about)


def settings_table(columns: dict[str, dict[str, Value]], name: str) -> None:
    """The settings that the first column has, beside the other columns' values for them."""
    names = list(next(iter(columns.values())))
    texts = {label: [value_text(values[each]) for each in names] for label, values in columns.items()}
    show.table(
        pd.DataFrame({"Setting": [SETTINGS[each].title for each in names]} | texts), name, height="content"
    )


def _changes(defaults: dict[str, Value]) -> dict[str, Value]:
    names = [name for name in SETTINGS if name != "effort"]
    sections = {
        section: list(group) for section, group in groupby(names, lambda name: SETTINGS[name].section)
    }
    values = {}
    for tab, section in zip(st.tabs(list(sections)), sections.values(), strict=True):
        for start in range(0, len(section), _ACROSS):
            for column, name in zip(
                tab.columns(_ACROSS, vertical_alignment="bottom"), section[start:], strict=False
            ):
                with column:
                    # The default is in the key, so that a widget follows a change of preset.
                    values[name] = _widget(SETTINGS[name], defaults[name], f"setting-{name}-{defaults[name]}")
    return {name: value for name, value in values.items() if value != defaults[name]}


def _widget(setting: Setting, default: Value, key: str) -> Value:
    if isinstance(default, bool):
        return st.toggle(setting.label, default, key=key, help=setting.help)
    if isinstance(default, str):
        return st.selectbox(
            setting.label, setting.allowed, setting.allowed.index(default), key=key, help=setting.help
        )
    low, high = map(setting.kind, setting.allowed)
    step, style = (1, "%d") if setting.kind is int else (float(f"{default / 10:.0e}") or 0.05, "%g")
    return st.number_input(setting.label, low, high, default, step, style, key=key, help=setting.help)
