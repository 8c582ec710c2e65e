"""Where not to trust the predictions, for rows and pixels alike."""

import pandas as pd
import streamlit as st

from zayan_core.charts.maps import shift_ranges
from zayan_core.tables.phrases import quoted
from zayan_core.ui import show

NO_ROWS = (
    "This model was uploaded without its training rows, so there is nothing to compare with. Where it was "
    "trained, download it again with “Include training rows”."
)
MEANING = (
    "A model can be confident about values that it has never met, so its confidence gives no warning there. "
    "This check (Meyer and Pebesma's area of applicability) measures the distance to the nearest "
    "training row, on the features that the model uses most."
)
_DRAWN = 12
_LABELS = {
    "feature": "Feature",
    "shifted": "Shifted",
    "gap": "Gap",
    "importance": "Importance",
    "training_median": "Training median",
    "new_median": "Median here",
    "beyond": "Outside training's middle 99%",
    "training_missing": "Missing in training",
    "new_missing": "Missing or unseen here",
}


def outside_number(outside: int | None, total: int, unit: str) -> show.Number:
    label = "Unlike the training rows"
    if outside is None:
        return show.Number(label, None, "not known", NO_ROWS)
    about = (
        f"The test score does not hold for these {unit}s. Up to 5% is usual for rows like the training rows."
    )
    return show.Number(
        label, f"{outside / max(total, 1):.1%}", f"{outside:,} {unit}{'s' * (outside != 1)}", about
    )


def show_shifts(shifts: pd.DataFrame | None, new: str) -> None:
    if shifts is None:
        st.info(NO_ROWS)
        return
    shifted = shifts.loc[shifts["shifted"], "feature"]
    st.markdown(
        show.safe(
            f"Distributed unlike the training rows: {quoted(shifted)} ({len(shifted)} of {len(shifts)} "
            "features)."
        )
        if len(shifted)
        else "No feature is distributed clearly unlike the training rows."
    )
    if len(numbers := shifts.dropna(subset="new_median").head(_DRAWN)):
        show.chart(shift_ranges(numbers, new), "Shifted features")
        st.caption(
            "Each line spans the middle 90% of the values, with a dot at the median; the features that "
            "matter most come first. A shift can mean other units, another season or sensor, or just "
            "another mix of classes."
        )
    shares = dict.fromkeys(("beyond", "training_missing", "new_missing"), "percent")
    formats = shares | {"gap": "%.2f", "importance": "%.2f", "training_median": "%.4g", "new_median": "%.4g"}
    about = {"gap": "0 for values distributed alike, 1 for no overlap."}
    columns = {
        name: st.column_config.NumberColumn(label, format=formats[name], help=about.get(name))
        if name in formats
        else label
        for name, label in _LABELS.items()
    }
    show.table(
        shifts[list(_LABELS)].round(dict.fromkeys(shares, 3)),
        "Feature shifts",
        full=shifts,
        column_config=columns,
    )
