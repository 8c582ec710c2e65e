"""Scripted annotators. No person gave any answer in these tests."""

import io

import pandas as pd

from zayan_core.labelling.sheets import blind_sheet, key_table
from zayan_core.workspace.answers import Answer, add_sheet, introduce, invite, list_annotators
from zayan_core.workspace.studies import load_deck, load_key

BRIEFLY = {"steps": 20, "cl_epochs": 1}


def join(study, name="Script A", seen=False):
    introduce(invite(study.id), name, seen)
    return list_annotators(study.id)[-1]


def answer(study, name, labels, seen=False):
    """Give these labels to the study's first rows, in the order of its key."""
    ids = load_key(study).rows.index
    add_sheet(
        study.id, name, seen, [Answer(row, int(label)) for row, label in zip(ids, labels, strict=False)]
    )


def filled(study):
    """The blind sheet as text, with every recorded label copied in."""
    sheet = pd.read_csv(io.BytesIO(blind_sheet(load_deck(study), ".csv")), dtype=str, keep_default_na=False)
    return sheet.assign(human_label=sheet["row_id"].map(key_table(load_key(study))["true_label"]))
