import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from zayan_core import ZayanError, load_model
from zayan_core.files import install_line
from zayan_core.jobs.run_model import model_file
from zayan_core.jobs.start import add_final, add_model
from zayan_core.workspace.run_rows import all_labelled, load_rows
from zayan_core.workspace.runs import delete_run, final_note, final_of, get_run

TRAIN = "train samples.csv --target name --out model --steps 40 --cl-epochs 2"


@pytest.fixture(autouse=True)
def samples(zayan, pixels):
    rng = np.random.default_rng(0)
    named = pixels.assign(name=pixels["cover"].map({10: "soil", 20: "grass", 50: "forest"}))
    named.assign(lon=rng.uniform(10, 11, 1200), lat=rng.uniform(50, 51, 1200)).to_csv(
        "samples.csv", index=False
    )


def test_the_flag_needs_the_workspace_or_rows_that_were_asked_for(zayan, X, monkeypatch, tmp_path):
    zayan(TRAIN)
    zayan(TRAIN.replace("model", "shared") + " --with-training-rows")
    assert load_model("model").area_ is None
    pd.concat([X[:50], X[:50] * 9]).to_csv("new.csv", index=False)
    for name in ("model", "1"):
        found = zayan(f"predict {name} new.csv --out here.csv --json")
        assert 50 <= found["outside"] < 55 and len(found["shifted"]) == 4 and "Unlike" in found["warnings"][0]
    assert list(pd.read_csv("here.csv"))[-3:] == ["p_soil", "dissimilarity", "applicable"]
    assert zayan("predict shared new.csv --out off.csv --no-applicability --json")["outside"] is None
    monkeypatch.setenv("ZAYAN_HOME", str(tmp_path / "elsewhere"))
    assert "holds no training rows" in zayan("predict model new.csv --out plain.csv")
    assert list(pd.read_csv("plain.csv"))[-1] == "p_soil"
    zayan("predict shared new.csv --out there.csv")
    assert Path("there.csv").read_text() == Path("here.csv").read_text()
    uploaded = add_model(Path("shared").read_bytes(), "theirs")
    assert b"applicability" not in model_file(uploaded) and b"applicability" in model_file(
        uploaded, training_rows=True
    )


def test_the_final_model_learns_from_every_row_and_says_it_has_no_score(zayan):
    found = zayan(f"{TRAIN} --final --with-training-rows --json")
    scored, final = get_run(found["run"]), get_run(found["final_run"])
    assert final.has_model and not final.scored and final_of(scored) == final
    assert len(load_model("model").area_.rows) == 1200 == found["train_rows"] + found["test_rows"]
    said = zayan("predict model samples.csv --out out.csv")
    assert "no test score of its own" in said and f"{found['accuracy']:.1%}" in said
    for refused in (load_rows, add_final):
        with pytest.raises(ZayanError, match="no test"):
            refused(final)
    assert add_model(Path("model").read_bytes(), "theirs").plan.final
    assert "see run 1" in final_note(final)
    delete_run(scored.id)
    assert "deleted" in final_note(final)
    assert zayan("predict 2 samples.csv --out out.csv --json")["rows"] == 1200


def test_all_labelled_rows_span_both_files_but_not_classes_left_out(dataset_of, survey):
    frame = survey.assign(field=survey.index // 7, cover=survey["cover"].mask(survey.index < 6))
    rows = all_labelled(
        dataset_of(frame[:150], frame[150:], roles=(("field", "group"),), left_out=("water",))
    )
    kept = frame[frame["cover"].isin(["crop", "forêt"])]
    assert rows.labels.tolist() == kept["cover"].tolist() and len(rows.unlabelled) == 6
    assert rows.features["nir"].tolist() == kept["nir"].tolist()
    np.testing.assert_array_equal(pd.factorize(rows.groups)[0], pd.factorize(kept["field"])[0])


@pytest.mark.parametrize("target", ["name", "cover"])
def test_a_map_takes_codes_and_names_from_the_training_table(zayan, X, scene_of, target):
    zayan(TRAIN.replace("name", target))
    scene_of(X, named=False)
    assert "--bands-in-order" in zayan("predict model scene.tif --out map.tif", 2)
    found = zayan("predict model scene.tif --out map.tif --bands-in-order --json")
    assert {line["name"]: line["code"] for line in found["classes"]} == {
        "soil": 10,
        "grass": 20,
        "forest": 50,
    }
    assert found["pixels"] == 1200 and found["outside"] < 60 and Path(found["quality"]).exists()


def test_points_and_flags_that_do_not_apply(zayan, model, X, scene_of):
    model.save("model")
    zayan("predict model samples.csv --out out.geojson --crs EPSG:4326")
    points, table = json.loads(Path("out.geojson").read_text())["features"], pd.read_csv("samples.csv")
    np.testing.assert_allclose(
        [each["geometry"]["coordinates"] for each in points], table[["lon", "lat"]], atol=1e-7
    )
    assert [int(each["properties"]["prediction"]) for each in points] == model.predict(X).tolist()
    scene_of(X.iloc[:, ::-1])
    X.to_csv("nowhere.csv", index=False)
    for line, message in {
        "model samples.csv --out x.geojson": "needs --crs",
        "model nowhere.csv --out x.geojson --crs 4326": "--x and --y",
        "model samples.csv --out x.csv --crs 4326": "applies only",
        "model samples.csv --out x.csv --raw": "applies only",
        "model samples.csv --out x.tif": "not a GeoTIFF",
        "model scene.tif --out x.csv": "is a scene",
        "model scene.tif --out x.tif --bands-in-order": "not in the features' order",
        "model scene.tif --out x.tif --band red": "FEATURE=BAND",
        "model scene.tif --out x.tif --code 10=a": "whole number",
        "7 scene.tif --out x.tif": "no run 7",
        "absent scene.tif --out x.tif": "no model file",
    }.items():
        assert message in zayan(f"predict {line}", 2), line
    assert not list(Path().glob("x*"))


def test_without_the_extra_the_command_says_what_to_install(zayan, model, monkeypatch):
    model.save("model")
    Path("scene.tif").write_bytes(b"II*\0")
    monkeypatch.setattr("zayan_core.maps.extra.find_spec", lambda name: None)
    assert install_line("raster") in zayan("predict model scene.tif --out map.tif", 2)
