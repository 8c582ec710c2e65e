"""Sheets on their way out, and back in as people save them."""

import io

import numpy as np
import openpyxl
import pandas as pd
import pytest

from tests.labelling.scripted import BRIEFLY, filled
from zayan_core import ZayanError
from zayan_core.labelling.intake import read_sheet
from zayan_core.labelling.merging import merge
from zayan_core.labelling.setup import Draw, start_study
from zayan_core.labelling.sheets import blind_sheet, take_key
from zayan_core.labelling.tables import history
from zayan_core.workspace.answers import CANT_TELL
from zayan_core.workspace.studies import close_study, get_study, load_deck, load_key


def read(sheet, **options):
    return read_sheet(sheet.to_csv(index=False).encode(), "sheet.csv", **options)


def labels(sheet):
    assert sheet.problems.empty, sheet.complaint()
    return {each.row: each.label for each in sheet.answers}


def saved(book):
    book.save(buffer := io.BytesIO())
    return buffer.getvalue()


def as_people_save(sheet, rng):
    """Re-sorted, with columns moved or dropped, retyped, and saved in some locale."""
    retype = [str.upper, str.title, " {} ".format, str][rng.integers(4)]
    sheet = sheet.sample(frac=1, random_state=rng).assign(
        human_label=lambda rows: rows["human_label"].map(retype)
    )
    sheet = sheet.astype(dict.fromkeys(["red", "nir"], float)).round(rng.integers(1, 6))
    sheet["row_id"] = sheet["row_id"].map([str.lower, str][rng.integers(2)])
    kept = [name for name in sheet if name in ("row_id", "human_label") or rng.random() < 0.6]
    sheet = sheet[rng.permutation(kept)].rename(
        columns=[str, lambda name: name.replace("_", " ").title()][rng.integers(2)]
    )
    if rng.random() < 0.25:
        sheet.to_excel(buffer := io.BytesIO(), index=False, startrow=rng.integers(3))
        return buffer.getvalue()
    separator, decimal = [(",", "."), (";", ","), ("\t", ",")][rng.integers(3)]
    text = sheet.to_csv(index=False, sep=separator, decimal=decimal, lineterminator="\r\n")
    return text.encode(rng.choice(["utf-8-sig", "cp1252", "utf-16"]))


def test_however_a_sheet_is_saved_it_gives_the_same_answers(study):
    whole, truth = filled(study), load_key(study).rows["truth"]
    for seed in range(100):
        rng = np.random.default_rng(seed)
        done = rng.permutation(len(whole)) < rng.integers(1, len(whole) + 1)
        data = as_people_save(whole.assign(human_label=whole["human_label"].where(done, "")), rng)
        assert labels(read_sheet(data, f"seed {seed}")) == truth[whole["row_id"][done]].to_dict()


def test_the_workbook_has_a_drop_down_and_is_read_back_from_any_place(run):
    study = start_study(run, Draw(rows=2))
    book = openpyxl.load_workbook(io.BytesIO(blind_sheet(load_deck(study), ".xlsx")))
    sheet = book["Rows to label"]
    rule = sheet.data_validations.dataValidation[0]
    assert (str(rule.sqref), rule.formula1) == ("B2:B3", "Choices!$A$2:$A$5")
    assert [cell.value for (cell,) in book["Choices"]["A2:A5"]] == ["crop", "forêt", "water", "can't tell"]
    sheet["B2"], sheet["C2"], sheet["B3"] = "water", "Certain", "Can’t tell"
    book.move_sheet(sheet, 2)
    book.create_sheet("Empty", 1)
    found = read_sheet(saved(book), "sheet.xlsx").answers
    assert [(each.label, each.sure) for each in found] == [(2, 2), (CANT_TELL, None)]


@pytest.mark.parametrize(
    "names", [("=1+1", "a,b;c", "None"), ("007", "1.10", "-5"), ("can't tell", "unsure", "<b>x</b>")]
)
def test_odd_names_stay_text_and_come_back(train_run, dataset_of, survey, names):
    frame = survey.assign(cover=np.tile(names, 80)).rename(columns={"red": "Human Label", "nir": "=nir"})
    study = start_study(
        train_run(dataset_of(frame, roles=(("Human Label", "numeric"),)), **BRIEFLY), Draw(rows=20)
    )
    truth, sheet = load_key(study).rows["truth"].to_dict(), filled(study)
    assert {"Human Label (feature)", "'=nir"} < set(sheet)
    assert labels(read(sheet)) == truth
    as_excel_saves = {"007": "7", "1.10": "1.1", "=1+1": "'=1+1"}
    assert labels(read(sheet.replace({"human_label": as_excel_saves}))) == truth
    for data in (blind_sheet(load_deck(study), ".xlsx"), take_key(study, ".xlsx")):
        cells = [cell for page in openpyxl.load_workbook(io.BytesIO(data)) for row in page for cell in row]
        assert set(names) < {cell.value for cell in cells}
        assert "f" not in {cell.data_type for cell in cells}


def test_each_problem_is_listed_with_its_line_and_the_rest_is_usable(run, study):
    sheet, foreign = filled(study), filled(start_study(run, Draw(rows=1)))
    sheet.loc[0, "human_label"], sheet.loc[1, "row_id"], sheet.loc[2, "how_sure"] = "wter", "oops", "very"
    found = read(pd.concat([sheet, sheet[3:4], foreign]))
    kinds = dict(zip(found.problems["line"], found.problems["problem"].str[:14], strict=True))
    assert kinds == {
        2: "unknown label",
        3: "unknown id",
        4: "how_sure is no",
        5: "repeated id",
        32: "repeated id",
        33: "row of another",
    }
    assert "unknown label: 'wter' on line 2" in found.complaint()
    assert len(found.answers) == 26


def test_ids_that_were_sorted_apart_from_their_rows_are_caught(study):
    sheet = filled(study)
    found = read(sheet.assign(row_id=sheet["row_id"].to_numpy()[::-1]))
    assert not found.answers
    assert "sorted alone" in found.complaint()


def test_a_sheet_that_cannot_be_used_says_why(run, study):
    sheet, other = filled(study), start_study(run, Draw())
    for bad, why in [
        (sheet.drop(columns="row_id"), "no column 'row_id'"),
        (sheet.drop(columns="human_label"), "no column 'human_label'"),
        (sheet.assign(human_label=""), "no answers yet"),
        (sheet.assign(row_id="AAAAA-BCDFG"), "no study here"),
        (pd.concat([sheet, sheet["human_label"]], axis=1), "more than once"),
    ]:
        with pytest.raises(ZayanError, match=why):
            read(bad)
    with pytest.raises(ZayanError, match="a sheet of study 1"):
        read(sheet, study=other)


def test_answers_are_replaced_only_on_request_and_never_once_locked(study):
    def standing():
        return history(study).query("stands").groupby(["annotator", "human_label"]).size().to_dict()

    sheet = filled(study).assign(human_label="crop")
    merge(read(sheet[:10]), "Script A").store(seen=False, overwrite=False)
    again = merge(read(sheet[5:].assign(human_label="water")), "script a")
    assert (len(again.new), len(again.changed)) == (20, 5)
    again.store(seen=False, overwrite=False)
    assert standing() == {("Script A", "crop"): 10, ("Script A", "water"): 20}
    merge(again.sheet, "Script A").store(seen=False, overwrite=True)
    close_study(study.id)
    merge(read(sheet), "Script A").store(seen=False, overwrite=True)
    assert standing() == {("Script A", "crop"): 5, ("Script A", "water"): 25, ("Script A (2)", "crop"): 30}


def test_answers_typed_into_the_key_are_not_blind(study):
    key = pd.read_csv(io.BytesIO(take_key(study, ".csv")))
    merge(read(key.assign(human_label="crop")), "Script A").store(seen=False, overwrite=False)
    assert history(study)["had_seen_labels"].all()
    assert get_study(study.id).key_taken
