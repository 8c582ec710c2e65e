"""Guessed roles, the user's choices, and what cannot be trained on."""

import numpy as np
import pandas as pd
import pytest

from zayan_core.errors import ZayanError
from zayan_core.tables.read import load_table
from zayan_core.tables.roles import check_trainable, guess_roles, guess_schema, guess_target

RANDOM = np.random.default_rng(0)
FIELDS = np.repeat(np.arange(1, 61), 5)
CODES = RANDOM.integers(0, 3, 60).repeat(5)
LABELS = np.array(["crop", "grass", "wood"])[CODES]
ROWS = np.arange(300)
NOISE = RANDOM.normal(size=300).round(4)
WHOLE = RANDOM.integers(0, 255, 300)
FEW = RANDOM.integers(1, 6, 300)


def load(columns):
    return load_table(pd.DataFrame(columns).to_csv(index=False).encode(), name="t.csv")


def with_labels(columns):
    return load({"band": NOISE[::-1], **columns, "class": LABELS})


CASES = [
    ("system:index", [f"1_{row}_0" for row in ROWS], "id"),
    ("OBJECTID_12", ROWS * 3, "id"),
    ("Unnamed: 0", ROWS * 2, "id"),
    ("treeID", WHOLE, "id"),
    ("nr", ROWS + 1, "id"),
    ("tag", [f"{row:04}" for row in ROWS * 7], "id"),
    (".geo", [f'{{"type":"Point","coordinates":[{row},1]}}' for row in ROWS], "ignored"),
    ("outline", [f"POINT ({row} 1)" for row in FIELDS], "ignored"),
    ("seen", [f"2020-03-0{day}" for day in FEW], "ignored"),
    ("month", FEW, "ignored"),
    ("remark", [f"seen from the road, plot {row}" for row in ROWS], "ignored"),
    ("sensor", ["S2"] * 300, "ignored"),
    ("empty", [None] * 300, "ignored"),
    ("class_id", CODES * 10, "ignored"),
    ("kind", np.char.upper(LABELS), "ignored"),
    ("random", RANDOM.random(300), "ignored"),
    ("latitude", NOISE, "ignored"),
    ("site", FEW % 3, "ignored"),
    ("field", FIELDS, "group"),
    ("PolygonID", FIELDS * 17, "group"),
    ("training_plot_no", RANDOM.permutation(FIELDS), "group"),
    ("ID", FIELDS, "group"),
    ("lote", FIELDS, "group"),
    ("holding", [f"H{field}" for field in FIELDS], "group"),
    ("soil", FEW, "category"),
    ("LandCover", FEW * 10, "category"),
    ("wind", np.array(list("NESW"))[FEW % 4], "category"),
    ("Elevation", 2000 + FIELDS * 7, "numeric"),
    ("Area", RANDOM.permutation(5000)[:60].repeat(5), "numeric"),
    ("field_area", RANDOM.permutation(5000)[:60].repeat(5), "numeric"),
    ("height", RANDOM.permutation(900)[:300], "numeric"),
    ("red", np.sort(WHOLE), "numeric"),
    ("b1", ROWS, "numeric"),
    ("x.1", WHOLE, "numeric"),
    ("x", NOISE, "numeric"),
    ("Soil_Type7", FEW % 2, "numeric"),
    ("soil_moisture", FEW, "numeric"),
    ("ozone", FEW, "numeric"),
    ("humid", WHOLE, "numeric"),
    ("index_2", WHOLE, "numeric"),
    ("northness", NOISE, "numeric"),
]


@pytest.mark.parametrize(("name", "values", "role"), CASES, ids=[case[0] for case in CASES])
def test_guesses(name, values, role):
    schema = guess_schema(with_labels({name: values}), "class")
    assert schema.roles == {"band": "numeric", name: role, "class": "target"}
    assert all(schema.reasons.values())


def test_a_sorted_band_that_decides_the_class_is_no_group():
    table = load({"red": FIELDS, "class": np.where(FIELDS > 40, "a", np.where(FIELDS > 20, "b", "c"))})
    assert guess_schema(table, "class").roles["red"] == "numeric"


def test_numbered_columns_are_all_features():
    table = load(pd.DataFrame(RANDOM.random((12, 2048)).round(3)).assign(scene=list("abc") * 4))
    assert guess_schema(table, "scene").feature_names == [str(index) for index in range(2048)]


@pytest.mark.parametrize(("x", "y"), [("X", "Y"), ("utmx", "utmy"), ("POINT_X", "POINT_Y"), ("Long", "Lat")])
def test_coordinates(x, y):
    schema = guess_schema(with_labels({y: NOISE, x: WHOLE, f"{x}_1": WHOLE + 1}), "class")
    assert (schema.x, schema.y, schema.feature_names) == (x, y, ["band"])


def test_the_coarser_of_two_groups_is_kept():
    schema = guess_schema(with_labels({"plot": FIELDS, "site": FIELDS // 4}), "class")
    assert (schema.group, schema.roles["plot"]) == ("site", "id")


def test_earlier_predictions_are_not_features():
    table = with_labels({"prediction": LABELS[::-1], "confidence": NOISE, "p_crop": NOISE})
    assert guess_schema(table, "class").feature_names == ["band"]


def test_a_copy_of_the_target_stays_one_when_classes_are_merged():
    schema = guess_schema(with_labels({"value": CODES}), "class", classes={"crop": "grass"})
    assert schema.roles["value"] == "ignored"


def test_choices_win():
    table = with_labels({"field": FIELDS, "zone": FEW, "Id": ROWS})
    schema = guess_schema(table, "CLASS", {"zone": "group", "id": "numeric"})
    assert (schema.target, schema.group, schema.feature_names) == ("class", "zone", ["band", "Id"])
    assert schema.reasons["zone"] == "Your choice"


@pytest.mark.parametrize(
    ("choices", "message"),
    [
        ({"roles": {"nope": "id"}}, "no column 'nope'"),
        ({"roles": {"band": "big"}}, "not a role"),
        ({"roles": {"class": "numeric"}}, "is the target"),
        ({"roles": {"band": "target"}}, "Only one column"),
        ({"roles": {"band": "group", "wind": "group"}}, "Only one column"),
        ({"roles": {"wind": "numeric"}}, "should hold numbers"),
        ({"classes": {"rock": "crop"}}, "No row has the label 'rock'"),
        ({"left_out": ["rock"]}, "no class 'rock'"),
    ],
)
def test_impossible_choices(choices, message):
    with pytest.raises(ZayanError, match=message):
        guess_schema(with_labels({"wind": list("NE") * 150}), "class", **choices)


@pytest.mark.parametrize(
    ("columns", "target"),
    [
        ({"class_id": CODES, "class_name": LABELS, "b": FEW}, "class_name"),
        ({"LandCover": FEW, "b": NOISE, "slide": CODES}, "slide"),
        ({"croptype": CODES, "b": NOISE}, "croptype"),
        ({"a": NOISE, "b": WHOLE}, None),
    ],
)
def test_guess_target(columns, target):
    assert guess_target(load(columns)) == target


def test_roles_without_a_target():
    schema = guess_roles(load({"field": FIELDS, "b": NOISE}), None)
    assert (schema.target, schema.roles) == ("", {"field": "group", "b": "numeric"})


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        (NOISE, "continuous"),
        (WHOLE, "continuous"),
        (["a"] * 300, "only one class, 'a'"),
        ([None] * 300, "no labelled rows"),
        ([f"c{row % 201}" for row in ROWS], "201 different values, more than the limit of 200"),
    ],
)
def test_targets_that_cannot_be_trained_on(labels, message):
    table = load({"b": NOISE[::-1], "t": labels})
    with pytest.raises(ZayanError, match=message):
        check_trainable(table, guess_schema(table, "t"))


@pytest.mark.parametrize(
    "labels", [list("aabbc"), ROWS[:45] % 9, FEW + 0.1, ROWS % 100, [f"c{row % 200}" for row in ROWS]]
)
def test_targets_that_can(labels):
    table = load({"b": NOISE[: len(labels)], "t": labels})
    check_trainable(table, guess_schema(table, "t"))


def test_nothing_left_to_learn_from():
    table = load({"id": ROWS, "class": LABELS})
    with pytest.raises(ZayanError, match=r"only one class.*no features"):
        check_trainable(table, guess_schema(table, "class", left_out=["crop", "wood"]))
