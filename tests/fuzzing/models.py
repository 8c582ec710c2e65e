"""A small model file, and ways to damage it that keep its checksum right."""

import copy

import numpy as np
import pandas as pd

from tests.fuzzing.tables import mutate
from zayan_core import ZayanClassifier, load_model
from zayan_core.analysis.predictions import model_nodata, predict_table, remember_reading
from zayan_core.config import SETTINGS
from zayan_core.modelfile import read_model, write_model
from zayan_core.tables.read import load_table
from zayan_core.tables.roles import guess_schema

ROWS = "".join(f"{n / 7},{n % 5 or ''},{'xyz'[n % 3]},{'ab'[n % 2]}\n" for n in range(40))
TABLE = load_table(f"red,nir,soil,class\n{ROWS}".encode())
ODD = [None, True, -1, 0, 2**31, 10**400, float("nan"), "", "x", "<U500000000", "V9", [], [[]], [1], {}]
LARGEST = {name: each.allowed[1] for name, each in SETTINGS.items() if each.kind is int}


def originals(path):
    schema, files = guess_schema(TABLE, "class"), []
    for preset in ("fast", "paper"):
        model = ZayanClassifier(preset, steps=2, cl_epochs=1, emb_dim=8, ff_dim=8, random_state=0)
        model.fit(schema.features(TABLE), schema.labels(TABLE))
        remember_reading(model, schema, TABLE.options)
        model.save(path)
        files.append((path.read_bytes(), *read_model(path)))
    return files


def change_value(content, rng):
    """Replace or remove one value, at any depth."""
    key = rng.choice(list(content) if isinstance(content, dict) else range(len(content)))
    if isinstance(content[key], dict | list) and content[key] and rng.random() < 0.8:
        change_value(content[key], rng)
    elif rng.random() < 0.2:
        del content[key]
    else:
        content[key] = rng.choice(ODD)


def changed_array(array, rng):
    return rng.choice(
        [
            array.reshape(-1)[:-1],
            array[..., None],
            array.astype(rng.choice(["float64", "int8", "bool", "float16", "uint64"])),
            np.full_like(array, rng.choice([-1, 0, 2**31] if array.dtype.kind == "i" else [np.nan, 3e38, 0])),
            np.zeros((0,) * (array.ndim - 1) + (2**33, 0)[: 1 + (array.ndim < 2)], array.dtype),
        ]
    )


def damage(files, path, rng):
    data, arrays, content = copy.deepcopy(rng.choice(files))
    kind = rng.random()
    if kind < 0.15:
        path.write_bytes(mutate(data, rng))
        return
    if kind < 0.25:
        content["settings"] |= {name: most for name, most in LARGEST.items() if rng.random() < 0.7}
    elif kind < 0.45:
        name = rng.choice(sorted(arrays))
        arrays[name] = changed_array(arrays[name], rng)
    else:
        change_value(content, rng)
    write_model(path, arrays, content)


def use(path):
    """A model that loads must predict."""
    model = load_model(path)
    model_nodata(model)
    columns = predict_table(model, TABLE).columns
    assert pd.notna(columns["confidence"]).all()
    model.save(path)
