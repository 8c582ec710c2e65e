"""Random tables, saved in random dialects by the standard library, must read back as they were."""

import csv
import io
import json
from random import Random

import numpy as np
import pandas as pd
import pytest

from zayan_core.tables.options import ReadOptions
from zayan_core.tables.read import load_table
from zayan_core.tables.roles import guess_schema
from zayan_core.tables.write import SUFFIXES, write_table

WORDS = ["forêt", "red soil", "None", "a,b", "x;y", 'the "wet" one', "Gewässer", "a*b*c", "two\nlines", "a|b"]
NAMES = ["B8A", "höhe", "NDVI mean", "slope (°)", "rain, total", "x.1", "b_2", "Area"]


def random_table(random):
    rows = random.choice([1, 2, 5, 40, 350])
    makers = [
        lambda: round(random.gauss(0, 3), 4),
        lambda: round(random.uniform(0, 5e6), 2),
        lambda: float(random.randrange(100)),
    ]
    columns = {}
    for name in random.sample(NAMES, random.randint(1, 6)):
        make, gaps = random.choice(makers), random.choice([0, 0.2])
        columns[name] = [np.nan if random.random() < gaps else make() for _ in range(rows)]
    words = random.sample(WORDS, 3)
    columns["class"] = [random.choice(words) for _ in range(rows)]
    if random.random() < 0.5:
        columns["id"] = [f"{row:04}" for row in range(rows)]
    return pd.DataFrame(columns)[random.sample(list(columns), len(columns))]


def save(frame, random):
    decimal, grouped = random.choice(".,"), random.random() < 0.3
    missing, pad = random.choice(["", "NA", "-9999", "#N/A", "?", "NaN"]), random.choice(["", "", " "])
    marks = str.maketrans({".": decimal, ",": random.choice([" ", "." if decimal == "," else ","])})

    def spell(value):
        if isinstance(value, str):
            return value + pad
        return (
            missing if np.isnan(value) else pad + format(value, ",.4f" if grouped else ".4f").translate(marks)
        )

    trailing = random.choice([[], [], [""]])
    header = [*frame, *random.choice([[], trailing])]
    rows = [[*map(spell, row), *trailing] for row in frame.to_numpy(dtype=object)]
    if len(rows) > 4:
        rows[3:3] = random.choice([[], [[]], [[""] * len(header)], [header]])
    above = random.choice([[], [], [["Survey of 2020"], []], [["Site:", "Kew"], ["Year:", "2020"]]])
    text = io.StringIO()
    csv.writer(
        text,
        delimiter=random.choice(",;\t|"),
        lineterminator=random.choice(["\n", "\r\n"]),
        quoting=random.choice([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    ).writerows([*above, header, *rows])
    return text.getvalue().encode(random.choice(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found, expected, check_dtype=False, check_exact=True)


@pytest.mark.parametrize("seed", range(120))
def test_any_dialect_reads_back(seed):
    random = Random(seed)
    frame = random_table(random)
    data = save(frame, random)
    table = load_table(data)
    assert_same(table.frame, frame)
    stored = ReadOptions.from_dict(json.loads(json.dumps(table.options.to_dict())))
    assert_same(load_table(data, stored).frame, frame)
    written = write_table(table, pd.DataFrame({"p": 0.25}, index=frame.index), random.choice(SUFFIXES))
    assert_same(load_table(written).frame, frame.assign(p=0.25))


@pytest.mark.parametrize(
    ("file", "target"),
    [("forest/training.csv", "class"), ("exports/weather_leaky_column.csv", "RainTomorrow")],
)
@pytest.mark.parametrize("seed", range(8))
def test_real_tables_saved_again_give_the_same_features_and_labels(real_data, file, target, seed):
    clean = load_table(real_data / file)
    schema = guess_schema(clean, target)
    random = Random(seed)
    case = random.choice([str.upper, str.lower, str.title])
    frame = pd.read_csv(real_data / file).map(lambda cell: case(cell) if isinstance(cell, str) else cell)
    table = load_table(save(frame.rename(columns=case).iloc[:, ::-1], random))
    pd.testing.assert_frame_equal(schema.features(table), schema.features(clean), check_exact=True)
    pd.testing.assert_series_equal(schema.labels(table), schema.labels(clean))
    assert list(guess_schema(table, target).roles.values())[::-1] == list(schema.roles.values())
