"""Confirming which band of a scene is which feature, before it is classified."""

from typing import Any, NamedTuple

import pandas as pd
import streamlit as st

from zayan_core.errors import ZayanError
from zayan_core.jobs import runner
from zayan_core.jobs.start import add_mapping
from zayan_core.maps.bands import by_name, check_mappable, in_order, match_bands
from zayan_core.maps.legend import LARGEST_CODE, Legend
from zayan_core.palette import NAMED
from zayan_core.tables.phrases import count, quote, quoted
from zayan_core.tables.spelling import is_number
from zayan_core.ui import diagnostics, show
from zayan_core.ui.models import model_of
from zayan_core.ui.predict.upload import can_map
from zayan_core.workspace.datasets import Source
from zayan_core.workspace.maps import scene_path
from zayan_core.workspace.runs import Run


class _Facts(NamedTuple):
    """`labels` tell the bands apart in a list, with a typical value for each."""

    summary: str
    bands: list[str]
    labels: list[str]
    scaled: bool


def scene_form(run: Run, source: Source, earlier: dict[str, Any]) -> None:
    """`earlier` holds the choices that this scene was last classified with."""
    if not can_map():
        return
    model, key = model_of(run), f"{run.id}-{source.digest}"
    check_mappable(model.preprocessor_)
    features, facts = model.preprocessor_.names, _facts(source, raw=False)
    st.markdown(f"{show.safe(facts.summary)} Double-click a band, value or colour to change it.")
    about = "The scene stores a scale and offset. Untick this if your samples hold the numbers as stored."
    raw = facts.scaled and not st.checkbox(
        "Apply the scene's scale and offset", not earlier.get("raw"), help=about
    )
    usual = _usual_bands(features, facts.bands, earlier.get("bands", {}), key)
    with st.form(f"scene-{key}", border=False):
        left, right = st.columns(2, gap="medium")
        with left:
            bands = _band_editor(run, usual, _facts(source, raw).labels, key)
        with right:
            legend = _legend_editor(Legend.of(model, earlier.get("codes"), earlier.get("colours")), key)
            nodata = st.multiselect(
                "Extra nodata values",
                earlier.get("nodata", []),
                earlier.get("nodata", []),
                accept_new_options=True,
                placeholder="Type a value, such as 0",
                help="For a border or cloud mask that the scene does not declare.",
            )
        if st.form_submit_button("Classify the scene", type="primary", icon=":material/play_arrow:"):
            with show.errors_here():
                _start(run, source, {"bands": bands, "nodata": nodata, "raw": raw} | legend)


@diagnostics.remembered(4, slow=True)
def _facts(source: Source, raw: bool) -> _Facts:
    from zayan_core.maps.scene import open_scene

    with open_scene(scene_path(source.digest), source.name) as scene:
        numbers = range(1, len(scene.bands) + 1)
        labels = [
            f"Band {number}{f' ({name})' * bool(name)}"
            + ("" if pd.isna(value) else f", typically {value:.4g}")
            for number, name, value in zip(numbers, scene.bands, scene.typical_values(raw), strict=True)
        ]
        size = f"{scene.width:,} × {scene.height:,} pixels in {count(len(labels), 'band')}"
        return _Facts(f"{source.name} has {size}.", scene.bands, labels, scene.is_scaled(numbers))


def _usual_bands(features: list[str], bands: list[str], earlier: dict[str, int], key: str) -> dict[str, int]:
    if len(named := by_name(features, bands)) == len(features):
        st.caption("Every feature has a band of its name.")
        return earlier or named
    if earlier:
        return earlier
    st.info(
        "The bands' names do not say which feature each is, so choose them below. The typical values "
        "should be alike."
    )
    if len(bands) == len(features) and st.toggle("The bands are in the features' order", key=f"order-{key}"):
        with show.errors_here():
            return in_order(features, bands)
    return named


def _band_editor(run: Run, usual: dict[str, int], labels: list[str], key: str) -> dict[str, int]:
    learned = model_of(run).preprocessor_
    typical = [
        next(iter(learned.levels[name]), "") if name in learned.levels else f"{centre:.4g}"
        for name, centre in zip(learned.names, learned.centres, strict=True)
    ]
    chosen = pd.Series(
        [labels[usual[name] - 1] if name in usual else None for name in learned.names], dtype="string"
    )
    edited = st.data_editor(
        pd.DataFrame({"Feature": learned.names, "Typical in training": typical, "Band": chosen}),
        column_config={"Band": st.column_config.SelectboxColumn(options=labels, width="medium")},
        disabled=["Feature", "Typical in training"],
        hide_index=True,
        placeholder="Choose",
        key=f"bands-{key}-{hash((*usual.items(), *labels))}",
    )
    pairs = zip(learned.names, edited["Band"].fillna(""), strict=True)
    return {name: labels.index(label) + 1 for name, label in pairs if label in labels}


def _legend_editor(legend: Legend, key: str) -> dict[str, Any]:
    code = st.column_config.NumberColumn(
        min_value=-LARGEST_CODE, max_value=LARGEST_CODE, step=1, required=True
    )
    names = {rgb: name for name, rgb in NAMED.items()}
    shades = [names.get(rgb, rgb) for rgb in legend.colours]
    colour = st.column_config.SelectboxColumn(options=list(dict.fromkeys([*NAMED, *shades])), required=True)
    edited = st.data_editor(
        pd.DataFrame({"Class": legend.names, "Value in the map": legend.codes, "Colour": shades}),
        column_config={"Value in the map": code, "Colour": colour},
        disabled=["Class"],
        hide_index=True,
        key=f"codes-{key}",
    )
    columns = {"codes": "Value in the map", "colours": "Colour"}
    return {
        name: dict(zip(legend.classes, edited[title].tolist(), strict=True))
        for name, title in columns.items()
    }


def _start(run: Run, source: Source, choices: dict[str, Any]) -> None:
    model = model_of(run)
    if missing := [name for name in model.preprocessor_.names if name not in choices["bands"]]:
        raise ZayanError(f"Choose a band for {quoted(missing)}.")
    match_bands(model.preprocessor_.names, _facts(source, raw=False).bands, choices["bands"])
    Legend.of(model, choices["codes"], choices["colours"])
    if words := [text for text in choices["nodata"] if not is_number(text)]:
        raise ZayanError(f"A scene's nodata value must be a number, not {quote(words[0])}.")
    if job_id := add_mapping(run, source, choices):
        runner.launch(job_id)
    st.rerun()
