import io
import sys

import numpy as np
import pandas as pd
import pytest

from zayan_core.jobs import runner
from zayan_core.workspace.maps import map_job, map_path
from zayan_core.workspace.runs import get_run


@pytest.fixture(autouse=True)
def run(monkeypatch, dataset_of, survey, train_run):
    monkeypatch.setattr(runner, "launch", runner.run_job)
    return train_run(dataset_of(survey.drop(columns="soil")))


def find(widgets, label):
    return next(each for each in widgets if label in each.label)


def said(elements):
    return " ".join(each.value for each in elements).replace("\\", "")


def visit(app, key, *titles):
    for title in titles:
        app.session_state[key] = title
        assert not app.run().exception and not app.error and app.get("plotly_chart")


def test_shifted_rows_are_flagged_and_points_need_a_crs(open_page, survey):
    app, new = (
        open_page("predict"),
        survey.assign(nir=survey["nir"] * 100, lon=survey["red"] + 9, lat=survey["red"] + 50),
    )
    find(app.file_uploader, "rows").upload("new.csv", new.to_csv(index=False).encode()).run()
    assert find(app.metric, "Unlike").value == "100.0%" and "Shifted most: 'nir'" in said(app.warning)
    visit(app, "rows-tab", "Where not to trust it", "Shifted features")
    assert app.dataframe[0].value.query("shifted")["feature"].tolist() == ["nir"]
    find(app.selectbox, "Format").select(".geojson").run()
    assert find(app.get("download_button"), "predictions").proto.disabled
    find(app.text_input, "Coordinate system").set_value("EPSG:4326").run()
    assert (
        "longitude 9.0" in said(app.caption)
        and not find(app.get("download_button"), "predictions").proto.disabled
    )


def test_a_final_model_is_marked_on_every_page(open_page):
    app = open_page("predict")
    find(app.button, "Refit on all labelled rows").click().run()
    assert get_run(2).has_model and "no test score of its own" in said(app.info)
    for name in ("train", "results", "predict", "embeddings", "redundancy", "robustness"):
        app = open_page(name, run="2")
        assert "see run 1" in said(app.info) and not app.metric and not app.error, name
    assert open_page("runs").dataframe[0].value["Accuracy (95% interval)"][0] == "No test score; see run 1"
    assert find(open_page("predict", run="1").button, "Use run 2")


def test_a_scene_is_mapped_only_once_its_bands_are_confirmed(open_page, survey, run):
    rasterio = pytest.importorskip("rasterio")
    grid = {
        "width": 20,
        "height": 12,
        "crs": "EPSG:4326",
        "transform": rasterio.Affine(0.1, 0, 9, 0, -0.1, 50),
    }
    with rasterio.open(data := io.BytesIO(), "w", "GTiff", count=3, dtype="float64", **grid) as raster:
        raster.write(survey[["red", "nir", "slope"]].to_numpy().T.reshape(3, 12, 20))
    app = open_page("predict")
    find(app.file_uploader, "GeoTIFF").upload("scene.tif", data.getvalue()).run()
    find(app.button, "Classify the scene").click().run()
    assert "Choose a band for 'red', 'nir' and 'slope'" in said(app.error) and not map_job(run)
    find(app.toggle, "in the features' order").set_value(True).run()
    find(app.button, "Classify the scene").click().run()
    app = open_page("predict")
    assert find(app.metric, "Pixels classified").value == "240"
    with rasterio.open(map_path(run)) as made:
        names = pd.Series(np.take(["", "crop", "forêt", "water"], made.read().ravel()))
    assert ((names == "forêt") == (survey["cover"] == "forêt")).mean() > 0.9
    visit(app, "map-tab", "Confidence", "Where not to trust it", "Shifted features")
    find(app.file_uploader, "GeoTIFF").upload("cut.tif", data.getvalue()[:60]).run()
    assert "damaged" in said(app.error) and not app.metric


def test_the_command_for_maps_is_given_before_a_scene_is_uploaded(
    open_page, survey, dataset_of, train_run, monkeypatch
):
    train_run(dataset_of(survey))
    assert not open_page("predict").code
    monkeypatch.setitem(sys.modules, "rasterio", None)
    assert "[raster]" in open_page("predict").code[0].value
