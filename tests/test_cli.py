import json
import re

import numpy as np
import pandas as pd
import pytest

from zayan_core import ZayanClassifier, load_model, read_table
from zayan_core.cli import main
from zayan_core.workspace.runs import get_run, list_runs

BRIEF = ("--steps", 60, "--cl-epochs", 3)


@pytest.fixture
def zayan(capsys, tmp_path, monkeypatch, survey):
    """Run a command in a folder that holds survey.csv. Returns its JSON, or else its text."""
    monkeypatch.chdir(tmp_path)
    survey.to_csv("survey.csv", index=False)

    def run(*arguments, code=0):
        result = main([str(argument) for argument in arguments])
        out, err = capsys.readouterr()
        assert result == code, err
        return json.loads(out) if "--json" in arguments else out + err

    return run


def test_train_records_a_run_and_predict_gives_the_rows_back(zayan, survey):
    result = zayan("train", "survey.csv", "--target", "cover", "--out", "model", "--json", *BRIEF)
    assert result["intervals"]["accuracy"][0] < result["accuracy"] > 0.9
    assert (result["majority_accuracy"], result["test_rows"]) == (pytest.approx(1 / 3), 48)
    assert get_run(result["run"]).scored
    zayan("predict", "model", "survey.csv", "--out", "out.csv")
    given, written = (pd.read_csv(name, dtype=str) for name in ("survey.csv", "out.csv"))
    assert list(written)[6:11] == ["prediction", "confidence", "p_crop", "p_forêt", "p_water"]
    pd.testing.assert_frame_equal(written.iloc[:, :6], given)
    assert written["prediction"].tolist() == load_model("model").predict(read_table("survey.csv")).tolist()


def test_role_and_class_flags_are_stored_with_the_model(zayan):
    flags = ("--ignore", "red,slope", "--merge", "crop=land", "--merge", "forêt=land", "--nodata", "-1")
    zayan("train", "survey.csv", "--target", "COVER", "--out", "model", *flags, *BRIEF)
    model = load_model("model")
    assert (list(model.feature_names_in_), list(model.classes_)) == (["nir", "soil"], ["land", "water"])
    pd.DataFrame({"SOIL": ["peat", "", "Clay"], "nir": [0.6, -1, -1]}).to_csv("new.csv", index=False)
    said = zayan("predict", "model", "new.csv", "--out", "out.csv")
    assert pd.read_csv("out.csv")["prediction"].fillna("").tolist() == ["land", "", "land"]
    assert all(
        part in said
        for part in ("never saw ('peat')", "No prediction was made for 1 row", "missing in 1 row of 'nir'")
    )


def test_a_model_from_python_predicts_through_the_command(zayan, survey):
    model = ZayanClassifier(steps=40, random_state=0).fit(survey[["soil", "nir"]], survey["cover"])
    model.save("model")
    zayan("predict", "model", "survey.csv", "--out", "out.parquet")
    assert pd.read_parquet("out.parquet")["prediction"].tolist() == model.predict(survey).tolist()


def test_inspect_shows_the_reading(zayan):
    reading = zayan("inspect", "survey.csv", "--json")
    assert (reading["rows"], reading["classes"]) == (240, {"crop": 80, "forêt": 80, "water": 80})
    assert [(each["kind"], each["role"], each["missing"]) for each in reading["columns"]][2:5] == [
        ("numeric", "numeric", 0),
        ("numeric", "numeric", 22),
        ("category", "category", 0),
    ]
    assert re.search(r"sample_id +text +id", zayan("inspect", "survey.csv"))
    assert "continuous" in zayan("inspect", "survey.csv", "--target", "red")


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("train survey.csv", "--target"),
        ("train nothing.csv --target cover", "does not exist"),
        ("train empty.csv --target cover", "empty"),
        ("train survey.csv --target colour", "no column 'colour'"),
        ("train survey.csv --target red", "continuous"),
        ("train survey.csv --target cover --tau 0", "tau must be"),
        ("train survey.csv --target cover --device abacus", "device must be"),
        ("train survey.csv --target cover --merge crop", "LABEL=CLASS"),
        ("train survey.csv --target cover --out survey.csv", "one of the input files"),
        ("train survey.csv --target cover --out nowhere/model", "no folder"),
        ("predict survey.csv survey.csv --out out.csv", "not a ZAYAN Lab model"),
    ],
)
def test_bad_input_is_one_sentence_and_leaves_nothing_behind(zayan, command, message, tmp_path, home):
    (tmp_path / "empty.csv").touch()
    said = zayan(*command.split(), code=2)
    assert message in said
    assert said.count("\n") == 1
    assert not list_runs()
    assert not list(home.glob("files/*"))


RESAVED = {
    "semicolons": lambda frame, path: frame.to_csv(
        path, index=False, sep=";", decimal=",", encoding="cp1252"
    ),
    "utf-16": lambda frame, path: frame.to_csv(
        path, index=False, sep="\t", encoding="utf-16", lineterminator="\r\n"
    ),
    "title": lambda frame, path: path.write_text(
        "Field survey\n\n" + frame.to_csv(index=False) + "\n,,\n", "utf-8-sig"
    ),
    "capitals": lambda frame, path: frame.map(
        lambda cell: cell.upper() if isinstance(cell, str) else cell
    ).to_csv(path, index=False),
    "workbook": lambda frame, path: frame.to_excel(path, index=False, engine="xlsxwriter"),
}


@pytest.mark.parametrize("table", ["survey", "forest"])
def test_resaved_files_train_the_same_model_and_get_the_same_predictions(
    table, zayan, survey, request, tmp_path
):
    frame = (
        survey
        if table == "survey"
        else pd.read_csv(request.getfixturevalue("real_data") / "forest/training.csv")
    )

    def probabilities(path):
        zayan(
            "train",
            path,
            "--target",
            "cover" if table == "survey" else "class",
            "--out",
            "model",
            "--steps",
            10,
            "--cl-epochs",
            2,
        )
        zayan("predict", "model", path, "--out", "out.parquet")
        return pd.read_parquet("out.parquet").filter(regex="^p_").to_numpy()

    frame.to_csv("clean.csv", index=False)
    clean = probabilities("clean.csv")
    for name, save in RESAVED.items():
        save(frame, path := tmp_path / f"{name}.{'xlsx' if name == 'workbook' else 'csv'}")
        np.testing.assert_array_equal(probabilities(path), clean, err_msg=name)


def test_urban_on_its_own_split_and_with_the_columns_reversed(zayan, real_data):
    training, testing = real_data / "urban/training.csv", real_data / "urban/testing.csv"
    assert (
        zayan("train", training, "--target", "class", "--test", testing, "--out", "model", "--json")[
            "accuracy"
        ]
        >= 0.78
    )
    pd.read_csv(testing, dtype=str).iloc[:, ::-1].to_csv("reversed.csv", index=False)
    zayan("predict", "model", testing, "--out", "plain.csv")
    zayan("predict", "model", "reversed.csv", "--out", "turned.csv")
    pd.testing.assert_frame_equal(
        pd.read_csv("plain.csv").iloc[:, 148:], pd.read_csv("turned.csv").iloc[:, 148:]
    )


def test_a_table_without_signal_scores_chance_and_says_so(zayan, real_data):
    result = zayan("train", real_data / "flood_india.csv", "--target", "Flood Occurred", "--json")
    assert result["accuracy"] == pytest.approx(0.5, abs=0.03)
    assert not result["beats_guessing"]


def test_maipo_is_scored_on_unseen_fields(zayan, real_data):
    result = zayan("train", real_data / "maipo.csv", "--target", "croptype", "--effort", "quick", "--json")
    low, high = result["intervals"]["accuracy"]
    assert 0.85 < result["forest_accuracy"] < 0.95  # a random split gives 0.99
    assert high - low > 0.045  # as independent rows, 0.03 at most
