"""The summaries of the Data page, against answers worked by hand."""

import numpy as np
import pandas as pd
import pytest

from zayan_core.tables import profile
from zayan_core.tables.read import load_table
from zayan_core.tables.roles import guess_roles, guess_schema

TABLE = load_table(
    b"""id,b1,wind,class
p1,0,N,tree
p2,0,n,Tree
p3,10,S,tree
p4,10.0,S,water
p5,-9999,S,water
p6,,S,
p7,40,N,tree
p8,20,S,tree
"""
)
SCHEMA = guess_schema(TABLE, "class")


def test_columns_summary():
    summary = profile.columns_summary(TABLE, SCHEMA).drop(columns="reason")
    assert summary.to_numpy().tolist() == [
        ["id", "text", "id", 0, 0, 8],
        ["b1", "numeric", "numeric", 2, 1, 4],
        ["wind", "category", "category", 0, 0, 2],
        ["class", "category", "target", 1, 0, 2],
    ]
    assert list(profile.columns_summary(TABLE, guess_roles(TABLE).roles)["role"])[-1] == "category"


def test_classes_and_their_spellings():
    counts = profile.class_counts(TABLE, guess_schema(TABLE, "class", {"wind": "group"}, left_out=["water"]))
    assert counts.to_numpy().tolist() == [["tree", 5, 5 / 7, False, 2], ["water", 2, 2 / 7, True, 1]]
    spellings = profile.label_spellings(TABLE, SCHEMA).fillna("-").to_numpy().tolist()
    assert spellings == [["tree", "tree", 4], ["Tree", "tree", 1], ["water", "water", 2], ["", "-", 1]]


def test_duplicates():
    found = profile.duplicate_summary(TABLE, SCHEMA)
    assert list(found["set"]) == [1, 1, 2, 2, 3, 3]
    assert list(found["line"][found["repeat"]]) == [3, 5, 7]
    assert list(found["row"][found["conflict"]]) == [2, 3]


def test_class_profiles():
    rows = profile.class_profiles(TABLE, SCHEMA, ["b1", "wind"]).to_numpy().tolist()
    assert rows == [["tree", "b1", 0, 0, 10, 20, pytest.approx(36)], ["water", "b1", 10, 10, 10, 10, 10]]
    assert profile.class_profiles(TABLE, SCHEMA, []).empty


@pytest.mark.parametrize("share", [0.5, 0.01])
def test_giveaways(share):
    random = np.random.default_rng(0)
    wet = np.arange(4000) < share * 4000  # sorted by class
    columns = {
        "noise": random.random(4000),
        "ties": random.integers(0, 2, 4000),
        "useful": random.normal(2 * wet),
        "rain": wet * (1 + random.random(4000)),
        "depth": np.where(wet, random.random(4000), np.nan),
        "stage": np.where(wet, random.choice(["low", "high"], 4000), "dry"),
        "class": wet,
    }
    table = load_table(pd.DataFrame(columns).to_csv(index=False).encode())
    found = profile.giveaways(table, guess_schema(table, "class"))
    assert set(found["column"]) == {"rain", "depth", "stage"}
    assert all(name in sentence for name, sentence in zip(found["column"], found["sentence"], strict=True))
