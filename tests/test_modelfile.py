import json

import numpy as np
import pandas as pd
import pytest
from safetensors import safe_open
from safetensors.numpy import save_file

from zayan_core import ZayanClassifier, ZayanError, load_model, modelfile


@pytest.fixture(scope="module", params=["fast", "paper"])
def saved(request, survey, tmp_path_factory):
    X, path = (
        survey[["red", "nir", "slope", "soil"]].assign(flat=1),
        tmp_path_factory.mktemp("model") / "model.safetensors",
    )
    model = ZayanClassifier(request.param, steps=8, cl_epochs=2, random_state=0).fit(X, survey["cover"])
    model.save(path)
    return model, X, path


def test_a_loaded_model_is_the_same_model(saved):
    model, X, path = saved
    loaded = load_model(path)
    assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))
    assert np.array_equal(loaded.feature_embeddings_, model.feature_embeddings_)
    assert (loaded.get_params(), loaded.settings_) == (model.get_params(), model.settings_)
    pd.testing.assert_frame_equal(loaded.history_, model.history_)


def test_the_file_is_plain_safetensors_with_a_version(saved):
    with safe_open(saved[2], "numpy") as file:
        assert json.loads(file.metadata()["zayan_lab"])["format_version"] == 1


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda data: data[: len(data) // 2], "cut short"),
        (lambda data: b"", "not a ZAYAN Lab model"),
        (lambda data: b"b1,b2\n1,2\n", "not a ZAYAN Lab model"),
        (lambda data: data[:-1] + bytes([data[-1] ^ 1]), "damaged"),
        (lambda data: data.replace(b"water", b"other"), "damaged"),
        (lambda data: data.replace(b'version\\": 1', b'version\\": 2'), "newer ZAYAN Lab"),
    ],
)
def test_damage_is_one_clear_sentence(saved, damage, message, tmp_path):
    (tmp_path / "bad").write_bytes(damage(saved[2].read_bytes()))
    with pytest.raises(ZayanError, match=message):
        load_model(tmp_path / "bad")


def test_another_programs_safetensors_file_is_refused(tmp_path):
    save_file({"weight": np.zeros(3)}, tmp_path / "other")
    with pytest.raises(ZayanError, match="not a ZAYAN Lab model"):
        load_model(tmp_path / "other")


def test_parts_that_do_not_fit_are_refused(saved, tmp_path):
    arrays, content = modelfile.read_model(saved[2])
    content["classes"]["values"].append("extra")
    modelfile.write_model(tmp_path / "bad", arrays, content)
    with pytest.raises(ZayanError, match="do not fit together"):
        load_model(tmp_path / "bad")


def test_saving_where_there_is_no_folder_says_so(saved, tmp_path):
    with pytest.raises(ZayanError, match="Could not write"):
        saved[0].save(tmp_path / "nowhere" / "model")
