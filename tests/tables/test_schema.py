"""Features, labels and groups, on the training file and on later ones."""

import json

import pandas as pd
import pytest

from zayan_core.errors import ZayanError
from zayan_core.tables.labels import class_order
from zayan_core.tables.read import load_table
from zayan_core.tables.roles import guess_schema
from zayan_core.tables.schema import Role, Schema

HEADER = "B8A,B11,soil,cover,class"
ROWS = [
    "0.1,5,1,Grass,a",
    "0.2,cloud,2,grass ,a",
    "0.3,7,1,Bare,b",
    "-9999,8,2,,b",
    "0.5,9,,bare,a",
    "0.6,4,1,NA,b",
]


def load(*lines):
    return load_table("\n".join(lines).encode(), name="t.csv")


def plain(values):
    return [None if pd.isna(value) else value for value in values]


def labelled(*labels):
    return load("b1,class", *(f"{row}.5,{label}" for row, label in enumerate(labels)))


@pytest.fixture
def schema():
    return guess_schema(load(HEADER, *ROWS), "class")


def test_features(schema):
    features = schema.features(load(HEADER, *ROWS))
    assert list(map(str, features.dtypes)) == ["float64", "float64", "category", "category"]
    assert plain(features["B11"]) == [5, None, 7, 8, 9, 4]
    assert plain(features["cover"]) == ["grass", "grass", "bare", None, "bare", None]


@pytest.mark.parametrize("row", range(len(ROWS)))
def test_a_row_reads_the_same_alone(schema, row):
    whole = schema.features(load(HEADER, *ROWS))
    assert plain(schema.features(load(HEADER, ROWS[row])).iloc[0]) == plain(whole.iloc[row])


def test_columns_are_found_by_name(schema):
    features = schema.features(load("extra;Cover;b11; B8A;SOIL", "x;GRASS;5;0,1;1,0", "y;Rock;6;0,2;3"))
    assert features.to_numpy().tolist() == [[0.1, 5, "1", "grass"], [0.2, 6, "3", "rock"]]


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        (["B8A,soil", "1,1"], "lacks the columns 'B11' and 'cover'"),
        (["B8A,B11,B11,soil,cover", "1,2,3,1,x"], "'B11' more than once"),
        (["b8a,B8a,B11,soil,cover", "1,2,3,1,x"], "more than one column like 'B8A'"),
        (["B8A,B11,soil,cover", "1,low,1,x", "2,mid,1,x", "3,high,1,x"], "'B11'.*should hold numbers"),
    ],
)
def test_columns_that_do_not_match(schema, lines, message):
    with pytest.raises(ZayanError, match=message):
        schema.features(load(*lines))


def test_a_column_cannot_stand_in_for_its_namesake():
    with pytest.raises(ZayanError, match="lacks the column 'B1'"):
        Schema("", {"b1": Role.numeric, "B1": Role.numeric}).features(load("b1,z", "1,2"))


def test_a_name_repeated_at_training_may_repeat_again():
    table = load("b,b,class", "1.5,2.5,x", "3.5,4.5,y")
    assert guess_schema(table, "class").features(table).to_numpy().tolist() == [[1.5, 2.5], [3.5, 4.5]]


@pytest.mark.parametrize(
    ("typed", "classes"),
    [
        (["tree ", "tree", "Tree", "red  soil"], ["tree", "tree", "tree", "red soil"]),
        (["None", "NA", "10", "", "10.0", "Na"], ["None", None, "10", None, "10", "Na"]),
        (["007", "1.1", "1.10", "-9999", "0", "255"], ["007", "1.1", "1.10", None, "0", "255"]),
        (["forêt", "fore\u0302t", "a*b*c", "<b>x</b>"], ["forêt", "forêt", "a*b*c", "<b>x</b>"]),
    ],
)
def test_labels(typed, classes):
    table = labelled(*typed)
    assert plain(guess_schema(table, "class").labels(table)) == classes


def test_choices_of_classes_carry_over_to_a_test_file():
    table = labelled("oak", "oak", "Oak ", "pine", "NA", "unsure", "water")
    choices = {"oak": "Tree", "pine": "Tree", "NA": "NA", "unsure": None}
    schema = guess_schema(table, "class", classes=choices, left_out=["WATER"])
    assert plain(schema.labels(table)) == ["Tree", "Tree", "Tree", "Tree", "NA", None, "water"]
    assert schema.left_out == ("water",)
    test = labelled("PINE", "tree", "Unsure", "NA", "", "Rock", "rock", "rock")
    assert plain(schema.labels(test)) == ["Tree", "Tree", None, "NA", None, "rock", "rock", "rock"]


def test_spellings_can_be_kept_apart():
    table = labelled("Am", "Am", "AM", "b")
    assert plain(guess_schema(table, "class", classes={"AM": "AM"}).labels(table)) == ["Am", "Am", "AM", "b"]


def test_groups():
    table = load("b1,g,class", "1,A,x", "2,a ,x", "3,,y", "4,,y", "5,B,y")
    schema = guess_schema(table, "class", {"g": "group"})
    assert list(pd.factorize(schema.groups(table))[0]) == [0, 0, 1, 2, 3]
    assert len(set(schema.groups(table, load("b1,class", "1,x", "2,y")))) == 6


def test_a_schema_outlives_json_with_sorted_keys(schema):
    stored = Schema.from_dict(json.loads(json.dumps(schema.to_dict(), sort_keys=True)))
    assert stored == schema
    assert stored.feature_names == ["B8A", "B11", "soil", "cover"]
    with pytest.raises(ZayanError, match="damaged"):
        Schema.from_dict({"roles": 3})


def test_classes_are_ordered_with_numbers_by_value():
    assert class_order(["species 10", "10", "Species 4", "2", "oak"]) == [
        "2",
        "10",
        "oak",
        "Species 4",
        "species 10",
    ]
