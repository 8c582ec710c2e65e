"""A scene as it is classified, and its map."""

from collections.abc import Callable
from functools import partial
from pathlib import Path, PurePath

import streamlit as st

from zayan_core.charts import maps as charts
from zayan_core.jobs.scene import load_map
from zayan_core.maps.summary import SceneMap, map_files
from zayan_core.ui import diagnostics, show
from zayan_core.ui.predict import trust
from zayan_core.ui.predict.model import file_stem
from zayan_core.ui.predict.scene_form import scene_form
from zayan_core.workspace.datasets import Source
from zayan_core.workspace.findings import Task
from zayan_core.workspace.maps import map_job, map_path, zipped
from zayan_core.workspace.runs import Run


def show_scene(run: Run, source: Source) -> None:
    job = map_job(run, source)
    earlier = Task(job.task).options if job else {}
    if job and job.active:
        diagnostics.waiting(job.id)
    elif job and job.state == "done":
        _show_map(run, source, _map_of(run, Task(job.task)))
        again = st.expander("Change the bands, values or colours", key=f"again-{job.id}", on_change="rerun")
        if again.open:
            with again:
                scene_form(run, source, earlier)
    else:
        if job and job.state == "failed":
            show.error(job.message)
        elif job:
            st.info("This was stopped before it finished, so there is no map.")
        scene_form(run, source, earlier)


_map_of = diagnostics.remembered(2)(load_map)


def _show_map(run: Run, source: Source, found: SceneMap) -> None:
    show.warnings(found.warnings)
    views: dict[str, Callable[[Run], None]] = {
        "Classes": lambda _: _classes(found),
        "Confidence": lambda _: _confidence(found),
        "Where not to trust it": lambda _: _untrusted(found),
        "Shifted features": lambda _: trust.show_shifts(found.shifts, "This scene"),
    }
    left, right = st.columns([5, 3], gap="large")
    with left:
        diagnostics.tabs(run, "map-tab", views)
    with right:
        show.numbers(
            show.Number("Pixels classified", f"{found.pixels:,}", f"{found.blank:,} without data"),
            trust.outside_number(found.outside, found.pixels, "pixel"),
        )
        _download(run, source, found)
        _areas(found)


def _download(run: Run, source: Source, found: SceneMap) -> None:
    stem = f"{file_stem(PurePath(source.name).stem)}-map"
    names = [path.name for path in map_files(Path(f"{stem}.tif"))]
    files = dict(zip(names, map_files(map_path(run)), strict=True))
    show.download_button("Download the map", partial(zipped, files), f"{stem}.zip", type="primary")
    st.caption(
        show.safe(
            f"Unzip it and open {names[0]} in your GIS; {found.nodata} means no data. The .aux.xml file "
            "has the class names, and the quality file the "
            f"confidence{' and applicability' * (found.outside is not None)}."
        )
    )


def _areas(found: SceneMap) -> None:
    shown = found.classes.assign(share=found.classes["pixels"] / found.pixels * 100)
    columns = {
        "name": "Class",
        "code": "Value",
        "share": st.column_config.NumberColumn("Share", format="%.1f%%"),
        "hectares": st.column_config.NumberColumn("Hectares", format="%,.1f"),
    }
    show.table(shown.filter(list(columns)), "Class areas", full=found.classes, column_config=columns)
    st.caption("These count pixels, errors included, so they are not estimates of the true areas.")


def _classes(found: SceneMap) -> None:
    names, colours = (found.classes[column].tolist() for column in ("name", "colour"))
    show.chart(charts.class_picture(found.preview[0], names, colours), "Map of classes")
    if found.preview[0].size < found.pixels + found.blank:
        st.caption("This preview leaves pixels out; the download has them all.")


def _confidence(found: SceneMap) -> None:
    show.chart(charts.confidence_picture(found.preview[1], len(found.classes)), "Map of confidence")
    st.caption(
        "Dark pixels are close calls between classes, as along edges and in mixed cover. The mean is "
        f"{found.confidence:.1%}; that is the model's own opinion, and not an accuracy."
    )


def _untrusted(found: SceneMap) -> None:
    if found.outside is None:
        st.info(trust.NO_ROWS)
        return
    show.chart(charts.trust_picture(found.preview[3]), "Map of applicability")
    st.caption(
        f"{trust.MEANING} Patches of flagged pixels are cloud, nodata, or cover that needs samples of its "
        "own."
    )
