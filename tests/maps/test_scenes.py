import os
import signal
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from zayan_core import ZayanClassifier, ZayanError
from zayan_core.errors import TrainingStopped
from zayan_core.maps.classify import classify_scene
from zayan_core.maps.legend import Legend
from zayan_core.palette import colours

rasterio = pytest.importorskip("rasterio")


@pytest.fixture
def classify(model, tmp_path):
    """Gives the summary, the codes and the quality bands, each flat."""

    def run(scene, model=model, **options):
        found = classify_scene(model, scene, tmp_path / "map.tif", **options)
        with (
            rasterio.open(tmp_path / "map.tif") as codes,
            rasterio.open(tmp_path / "map-quality.tif") as quality,
        ):
            return found, codes.read().ravel(), quality.read().reshape(quality.count, -1)

    return run


@pytest.fixture
def small_windows(monkeypatch):
    monkeypatch.setattr("zayan_core.maps.scene._WINDOW_PIXELS", 256)
    monkeypatch.setattr("zayan_core.maps.summary._PREVIEW_SIDE", 15)


def brief(X, y, **settings):
    return ZayanClassifier(random_state=0, steps=20, cl_epochs=0, **settings).fit(X, y)


@pytest.mark.parametrize("layout", [{"blockysize": 4}, {"tiled": True, "blockxsize": 16, "blockysize": 16}])
def test_a_tables_pixels_get_the_tables_predictions(model, X, scene_of, classify, small_windows, layout):
    shuffled = X[["nir", "blue", "red", "green"]].assign(cloud=1).rename(columns={"nir": " NIR"})
    found, codes, quality = classify(scene_of(shuffled, dtype="uint16", **layout))
    np.testing.assert_array_equal(codes, model.predict(X))
    np.testing.assert_allclose(quality[0], model.predict_proba(X).max(axis=1), atol=1e-4)
    np.testing.assert_allclose(quality[1:].T, model.applicability(X).astype(float), atol=1e-3)
    assert found.bands == {"blue": 2, "green": 4, "red": 3, "nir": 1} and not found.warnings
    assert found.classes["pixels"].tolist() == [(codes == code).sum() for code in (10, 20, 50)]
    assert found.classes["hectares"].sum() == pytest.approx(1200 * 0.09)
    assert found.outside == (quality[2] == 0).sum()
    np.testing.assert_array_equal(
        np.take([10, 20, 50], found.preview[0].astype(int)), codes.reshape(30, 40)[::3, ::3]
    )


def test_a_model_without_training_rows_gives_only_confidence(X, pixels, scene_of, classify):
    model = brief(X, pixels["cover"])
    found, codes, quality = classify(scene_of(X), model)
    np.testing.assert_array_equal(codes, model.predict(X))
    assert len(quality) == 1 and found.outside is None


def test_the_map_has_the_scenes_grid_and_a_legend(X, scene_of, classify, tmp_path):
    classify(path := scene_of(X))
    with rasterio.open(path) as scene, rasterio.open(tmp_path / "map.tif") as made:
        assert (made.crs, made.transform, made.shape) == (scene.crs, scene.transform, scene.shape)
        assert (made.count, made.dtypes[0], made.nodata, made.tags(1)["CLASS_20"]) == (1, "uint8", 0, "20")
        assert (made.colormap(1)[10], made.colormap(1)[0][3]) == ((0, 0x72, 0xB2, 255), 0)


def test_gdal_reads_the_class_names(X, pixels, scene_of, classify, tmp_path):
    from xml.etree import ElementTree

    from rasterio.shutil import copy

    names = pixels["cover"].map({10: "<bare> & dry", 20: "forêt", 50: "water"})
    classify(scene_of(X), brief(X, names), codes={"water": 0}, colours={"water": "Blue", "forêt": "#00ff01"})
    copy(tmp_path / "map.tif", tmp_path / "seen.vrt", driver="VRT")  # GDAL's own account of the file
    band = ElementTree.parse(tmp_path / "seen.vrt").find("VRTRasterBand")
    assert [each.text for each in band.iter("Category")] == ["water", "<bare> & dry", "forêt"]
    assert [row[2].text for row in band.iter("Row")] == ["water", "<bare> & dry", "forêt"]
    shades = [[int(entry.get(f"c{part}")) for part in "123"] for entry in band.iter("Entry")]
    assert (shades[0], shades[2]) == ([0, 0x72, 0xB2], [0, 255, 1])
    assert band.findtext("NoDataValue") == "255"


@pytest.mark.parametrize(
    ("labels", "dtype", "nodata"),
    [([0, 7, 255], "uint8", 254), ([111, 211, 523], "uint16", 0), ([-1, 0, 1], "int32", 2**31 - 1)],
)
def test_integer_labels_are_the_codes_and_nodata_is_free(
    X, pixels, scene_of, classify, labels, dtype, nodata
):
    model = brief(X, pixels["cover"].map(dict(zip([10, 20, 50], labels, strict=True))))
    found, codes, _ = classify(scene_of(X.mask(X.index.to_series() < 5, axis=0)), model)
    assert (codes.dtype, found.nodata, found.blank) == (dtype, nodata, 5)
    np.testing.assert_array_equal(codes, [nodata] * 5 + model.predict(X[5:]).tolist())


def test_codes_must_be_distinct_whole_numbers_of_real_classes(model):
    for codes, message in [({"10": 20}, "share the code"), ({"11": 1}, "no class"), ({"10": 1.5}, "whole")]:
        with pytest.raises(ZayanError, match=message):
            Legend.of(model, codes)
    with pytest.raises(ZayanError, match="A colour is"):
        Legend.of(model, colours={"10": "bluish"})


def test_no_two_classes_share_a_colour():
    assert len(set(colours(map(str, range(200))).values())) == 200


def test_bands_are_never_paired_by_position_unasked(model, X, scene_of, classify):
    scene = scene_of(X.iloc[:, ::-1], named=False)
    chosen = {"blue": 4, "green": 3, "red": 2, "nir": 1}
    for bands, message in [
        ({}, "bands have no names"),
        (chosen | {"red": 1}, "cannot be both 'red' and 'nir'"),
        (chosen | {"red": 0}, "no band '0'"),
        (chosen | {"swir": 1}, "no feature 'swir'"),
    ]:
        with pytest.raises(ZayanError, match=message):
            classify(scene, bands=bands)
    np.testing.assert_array_equal(classify(scene, bands=chosen)[1], model.predict(X))
    with pytest.raises(ZayanError, match="no single band called 'red'"):
        classify(scene_of(pd.concat([X, X["red"]], axis=1)))


def test_scale_and_offset_are_applied_unless_the_numbers_are_wanted_raw(model, X, scene_of, classify):
    def scale(raster):
        raster.scales, raster.offsets = [0.25] * 4, [-1000] * 4

    scene = scene_of((X + 1000) * 4, dtype="uint16", change=scale)
    np.testing.assert_array_equal(classify(scene)[1], model.predict(X))
    found, codes, _ = classify(scene, raw=True)
    np.testing.assert_array_equal(codes, model.predict((X + 1000) * 4))
    assert found.outside == 1200 and found.shifts["shifted"].all()
    assert "Check the bands, their units" in found.warnings[0] and "100%" in found.warnings[1]


@pytest.mark.parametrize("way", ["declared", "given", "usual", "nan", "infinite", "mask", "alpha"])
def test_pixels_without_data_get_no_class(model, X, scene_of, classify, small_windows, way):
    gone, frame, options = (X.index % 7 == 0) | (X.index < 400), X.copy(), {}
    frame[gone] = {"declared": 0.1, "given": 0.1, "usual": -9999, "nan": np.nan, "infinite": np.inf}.get(
        way, 900
    )
    if way == "mask":
        options = {"change": lambda raster: raster.write_mask(~gone.reshape(30, 40))}
    if way == "alpha":
        kinds = [rasterio.enums.ColorInterp[name] for name in ("gray", *["undefined"] * 3, "alpha")]
        frame["alpha"], options = (
            ~gone * 255,
            {"change": lambda raster: setattr(raster, "colorinterp", kinds)},
        )
    scene = scene_of(frame, nodata=0.1 if way == "declared" else None, blockysize=2, **options)
    found, codes, quality = classify(scene, nodata=[0.1] * (way == "given"))
    np.testing.assert_array_equal(codes, np.where(gone, 0, model.predict(X)))
    assert (np.isnan(quality) == gone).all() and found.blank == gone.sum()


def test_a_fourth_band_of_bytes_is_not_taken_for_transparency(X, pixels, scene_of, classify):
    small = (X // 12).assign(nir=lambda frame: frame["nir"].mask(frame.index < 9, 0))
    with rasterio.open(scene := scene_of(small, dtype="uint8")) as written:
        assert written.colorinterp[3].name == "alpha"
    assert classify(scene, brief(small, pixels["cover"]))[0].blank == 0


def test_a_pixel_may_lack_only_bands_that_training_rows_lacked(X, pixels, scene_of, classify):
    gappy = X.assign(blue=X["blue"].mask(X.index % 4 == 0))
    model = brief(gappy, pixels["cover"])
    found, codes, _ = classify(scene_of(gappy.assign(nir=X["nir"].mask(X.index < 10))), model)
    np.testing.assert_array_equal(codes, [0] * 10 + model.predict(gappy[10:]).tolist())
    assert "No class was given to 10 pixels" in found.warnings[0]


def test_a_band_of_category_codes(X, pixels, scene_of, classify):
    coded = X.assign(soil=pixels["cover"] // 10)
    model = brief(coded.astype({"soil": str}), pixels["cover"])
    found, codes, _ = classify(scene_of(coded.assign(soil=coded["soil"].mask(X.index < 3, 9))), model)
    np.testing.assert_array_equal(codes[3:], model.predict(coded.astype({"soil": str})[3:]))
    assert "never saw is in 3 pixels" in found.warnings[0]
    with pytest.raises(ZayanError, match="holds words"):
        classify(scene_of(coded), brief(X.assign(soil=np.resize(["clay", "sand"], 1200)), pixels["cover"]))


def test_control_points_carry_over_and_no_place_at_all_is_said(X, scene_of, classify, tmp_path):
    points = [
        rasterio.control.GroundControlPoint(row, column, column, -row)
        for row, column in [(0, 0), (0, 9), (9, 0)]
    ]
    assert not classify(scene_of(X, transform=None, gcps=points))[0].warnings
    with rasterio.open(tmp_path / "map.tif") as made:
        assert len(made.gcps[0]) == 3 and made.gcps[1] == "EPSG:32633"
    assert "no coordinate system" in classify(scene_of(X, crs=None))[0].warnings[0]


def test_only_the_geotiff_itself_is_opened(X, scene_of, classify, tmp_path):
    from rasterio.shutil import copy

    copy(scene := scene_of(X), tmp_path / "virtual.tif", driver="VRT")
    with pytest.raises(ZayanError, match="not a GeoTIFF"):
        classify(tmp_path / "virtual.tif")
    pointing = scene_of(
        X, "pointing.tif", change=lambda each: each.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=str(scene))
    )
    with pytest.raises(ZayanError, match="points to another file"):
        classify(pointing)
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=False):
        scene_of(X, change=lambda raster: raster.write_mask(np.zeros((30, 40), bool)))
    found = classify(scene)[0]
    assert found.blank == 0 and "scene.tif.msk" in found.warnings[0]


def test_a_failure_leaves_the_earlier_map_and_nothing_else(
    model, X, scene_of, classify, tmp_path, small_windows
):
    def stop(*_):
        raise TrainingStopped

    classify(scene := scene_of(X, blockysize=2))
    empty, cut = scene_of(X * np.nan, "empty.tif"), scene_of(X, "cut.tif", named=False, blockysize=2)
    os.truncate(cut, cut.stat().st_size // 2)
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(TrainingStopped):
        classify(scene, watcher=stop)
    with pytest.raises(ZayanError, match="No pixel"):
        classify(empty)
    with pytest.raises(ZayanError, match="cut short"):
        classify(cut, bands=dict(zip(X, range(1, 5), strict=True)))
    with pytest.raises(ZayanError, match="is the scene"):
        classify_scene(model, tmp_path / "map-quality.tif", tmp_path / "map.tif")
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


def test_a_full_disk_is_noticed(X, scene_of, classify, tmp_path):
    resource = pytest.importorskip("resource")
    classify(scene := scene_of(X))
    size = (tmp_path / "map-quality.tif").stat().st_size
    for path in tmp_path.glob("map*"):
        path.unlink()
    limits, handler = resource.getrlimit(resource.RLIMIT_FSIZE), signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size - 200, limits[1]))
    try:
        with pytest.raises(ZayanError, match="Could not write"):
            classify(scene)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
        signal.signal(signal.SIGXFSZ, handler)
    assert list(tmp_path.iterdir()) == [scene]


def test_an_earlier_maps_overviews_go_with_it(X, scene_of, classify, tmp_path):
    (tmp_path / "map.tif.ovr").write_bytes(b"stale")
    classify(scene_of(X))
    assert not (tmp_path / "map.tif.ovr").exists()


def test_memory_does_not_grow_with_the_scene(model, X, scene_of, tmp_path, monkeypatch):
    monkeypatch.setattr("zayan_core.maps.scene._WINDOW_PIXELS", 2**12)
    monkeypatch.setattr("zayan_core.maps.summary._PREVIEW_SIDE", 15)
    monkeypatch.setattr("joblib.cpu_count", lambda: 1)
    peaks = []
    for times in (1, 25, 150):  # the first only warms up
        scene = scene_of(pd.concat([X] * times), width=400)
        tracemalloc.start()
        classify_scene(model, scene, tmp_path / "map.tif", applicability=False)
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
    assert peaks[2] < 1.3 * peaks[1]


@pytest.mark.parametrize("crs", ["EPSG:3857", "EPSG:3395", "EPSG:4087", "EPSG:4326"])
def test_no_hectares_where_the_grid_distorts_areas(X, scene_of, classify, crs):
    assert "hectares" not in classify(scene_of(X, crs=crs))[0].classes
