"""The blind sheet that annotators fill in offline, and the owner's key to it."""

import io
from collections.abc import Sequence
from typing import Any

import pandas as pd
import xlsxwriter
from xlsxwriter.worksheet import Worksheet

from zayan_core.errors import ZayanError
from zayan_core.labelling.words import CONFIDENCE, ID, LABEL, PREDICTION, SURE, TRUTH, answer_names, beside
from zayan_core.tables.sheet_writer import Sheet
from zayan_core.tables.write import frame_to_csv
from zayan_core.workspace.answers import SURENESS
from zayan_core.workspace.studies import Deck, Key, Study, load_deck, load_key, note_key_taken

SUFFIXES = (".xlsx", ".csv")


def check_suffix(suffix: str) -> str:
    if suffix.lower() not in SUFFIXES:
        raise ZayanError(f"A sheet is written as .xlsx or .csv, not as '{suffix}'.")
    return suffix.lower()


def blind_sheet(deck: Deck, suffix: str) -> bytes:
    """The workbook also has drop-downs, and the help that the cards give."""
    rows = beside(pd.DataFrame({ID: deck.rows.index, LABEL: None, SURE: None}, deck.rows.index), deck.rows)
    if check_suffix(suffix) == ".csv":
        return frame_to_csv(rows.reset_index(drop=True))
    choices = list(answer_names(deck.classes).values())
    buffer = io.BytesIO()
    with xlsxwriter.Workbook(buffer) as book:
        _add_drop_downs(book, _add_sheet(book, "Rows to label", rows), len(rows), len(choices))
        for title, frame in guide(deck).items():
            _add_sheet(book, title, frame)
        _add_sheet(book, "Choices", pd.DataFrame({LABEL: choices}))
    return buffer.getvalue()


def guide(deck: Deck) -> dict[str, pd.DataFrame]:
    """What the training rows say of each class, by title."""
    examples = deck.examples.reset_index(drop=True)
    tables = {
        "Class ranges": deck.ranges,
        "Category shares": deck.shares,
        "Training examples": beside(pd.DataFrame({"class": deck.examples.index}), examples),
    }
    return {title: frame for title, frame in tables.items() if len(frame)}


def key_table(key: Key) -> pd.DataFrame:
    """Each row's id, recorded label and the model's answer, indexed by id."""
    names = dict(enumerate(key.classes))
    columns = {
        ID: key.rows.index,
        TRUTH: key.rows["truth"].map(names),
        PREDICTION: key.rows["model"].map(names),
        CONFIDENCE: key.rows["confidence"].round(6),
    }
    return pd.DataFrame(columns)


def full_sheet(study: Study) -> pd.DataFrame:
    """The paper's sheet, with the features in their own units."""
    key = load_key(study)
    rows = beside(key_table(key).assign(**{LABEL: None}), key.source, "source")
    return beside(rows, load_deck(study).rows).reset_index(drop=True)


def take_key(study: Study, suffix: str) -> bytes:
    """The full sheet as a file. If the study is open, its report will say that the key was out."""
    rows, buffer = full_sheet(study), io.BytesIO()
    if check_suffix(suffix) == ".csv":
        buffer.write(frame_to_csv(rows))
    else:
        with xlsxwriter.Workbook(buffer) as book:
            _add_sheet(book, "Key", rows)
    note_key_taken(study.id)
    return buffer.getvalue()


def _add_sheet(book: xlsxwriter.Workbook, title: str, frame: pd.DataFrame) -> Worksheet:
    writer = Sheet(book, list(frame.columns), title)
    writer.sheet.set_row(0, None, book.add_format({"bold": True}))
    for values in frame.astype(object).where(frame.notna(), None).itertuples(index=False, name=None):
        writer.append(values)
    return writer.sheet


def _add_drop_downs(book: xlsxwriter.Workbook, sheet: Worksheet, rows: int, choices: int) -> None:
    # As text, so that a class such as 007 or 1-2 does not turn into a number or a date.
    to_fill = book.add_format(
        {"num_format": "@", "bg_color": "#FFF8DC", "border": 1, "border_color": "#D9D9D9"}
    )
    sheet.set_column(0, 2, 18)
    sheet.freeze_panes(1, 3)
    # A list typed into the rule could hold neither commas nor more than 255 characters.
    sources: Sequence[Any] = f"=Choices!$A$2:$A${choices + 1}", list(SURENESS)
    for column, source in enumerate(sources, 1):
        sheet.data_validation(1, column, rows, column, {"validate": "list", "source": source})
        for row in range(1, rows + 1):
            sheet.write_blank(row, column, None, to_fill)
