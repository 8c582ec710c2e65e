import json
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from tests.labelling.scripted import answer, filled
from zayan_core.cli import main
from zayan_core.workspace.answers import answer_log
from zayan_core.workspace.studies import get_study, list_studies


@pytest.fixture
def zayan(capsys, tmp_path, monkeypatch):
    """Returns a command's JSON, or else its text. A refusal must be one line."""
    monkeypatch.chdir(tmp_path)

    def command(line, code=0):
        result = main(line.split())
        out, err = capsys.readouterr()
        assert result == code, err
        assert not code or (not out and len(err.splitlines()) == 1)
        return json.loads(out) if "--json" in line else out + err

    return command


def test_from_the_sheet_to_the_verdict(zayan, run):
    assert "only 48 independent rows" in zayan("sheet --out sheet.csv --key key.csv")
    sheet, key = pd.read_csv("sheet.csv"), pd.read_csv("key.csv", index_col="row_id")
    assert set(sheet) == {"row_id", "human_label", "how_sure", "red", "nir", "slope", "soil"}
    assert sheet["human_label"].isna().all()
    sheet.assign(human_label=sheet["row_id"].map(key["true_label"])).to_csv("sheet.csv", index=False)
    result, model = (
        zayan("score sheet.csv --json --out all.zip"),
        (key["true_label"] == key["model_pred"]).mean(),
    )
    assert [result[name] for name in ("human_accuracy", "model_accuracy", "agreement")] == pytest.approx(
        [1, model, model]
    )
    assert get_study(1).closed
    assert "disagreements.csv" in zipfile.ZipFile("all.zip").namelist()
    assert zayan("score sheet.csv --json") == result
    assert "has answers in it" in zayan("sheet --out sheet.csv", code=2)


def test_a_faulty_sheet_stores_nothing_and_leaves_the_study_open(zayan, study):
    sheet = filled(study)
    sheet.to_csv("good.csv", index=False)
    sheet.assign(human_label=["wter", *sheet["human_label"][1:]]).to_csv("bad.csv", index=False)
    assert "'wter' on line 2" in zayan("score good.csv bad.csv", code=2)
    assert answer_log(study.id).empty
    assert not get_study(study.id).closed
    result = zayan("score good.csv bad.csv --skip-problems --json")
    assert [each["labelled"] for each in result["annotators"]] == [30, 29]
    assert (result["annotator"], result["krippendorff_alpha"]["value"]) == ("Majority vote", 1)


def test_stored_answers_need_overwrite_and_later_sheets_are_unblinded(zayan, study):
    answer(study, "ana", [-1] * 30)
    filled(study).to_csv("ana.csv", index=False)
    assert "--overwrite" in zayan("score ana.csv", code=2)
    assert "Human accuracy              100.0% (88.6% to 100.0%)" in zayan("score ana.csv --overwrite")
    filled(study).assign(human_label="?").to_csv("ana.csv", index=False)
    later = zayan("score ana.csv --json")
    assert (later["annotator"], later["not_blind"], later["human_accuracy"]) == ("ana (2)", 30, None)
    assert zayan("score --study 1 --json")["human_accuracy"] == 1


def test_bad_requests_get_one_sentence_and_start_no_study(zayan, request):
    assert "zayan train" in zayan("sheet --out s.csv", code=2)
    request.getfixturevalue("study")
    Path("junk.csv").write_bytes(b"\x89PNG\r\n\x1a\n" + bytes(99))
    for line, why in {
        "sheet --out s.pdf": ".xlsx or .csv",
        "sheet --out s.csv --rows 0": "1 to 1,000",
        "sheet --out s.csv --run 9": "no run 9",
        "sheet --out s.csv --key s.csv": "different files",
        "sheet --out none/s.csv": "no folder",
        "sheet --out s.csv --study 1 --rows 5": "frozen",
        "score": "Give the filled sheets",
        "score junk.csv": "junk.csv",
        "score junk.csv junk.csv": "its own annotator",
        "score --study 1": "stays open",
    }.items():
        assert why in zayan(line, code=2)
    assert [each.closed for each in list_studies().values()] == [None]
