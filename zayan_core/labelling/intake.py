"""Read a filled sheet, and say what is wrong with it."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.labelling.words import ID, LABEL, PREDICTION, SURE, TRUTH, answer_names
from zayan_core.tables.options import ReadOptions
from zayan_core.tables.phrases import count, listing, quote, quoted
from zayan_core.tables.read import load_table
from zayan_core.tables.spelling import code_key, is_missing, tidy
from zayan_core.tables.table import Table
from zayan_core.workspace.answers import (
    CANT_TELL,
    SURENESS,
    Answer,
)
from zayan_core.workspace.studies import Deck, Study, list_studies, load_deck

_NO_ANSWER = ("?", "cant tell", "cannot tell", "can not tell", "don't know", "dont know", "unsure")
_DASHES, _APOSTROPHES = re.compile(r"\s*[-‐‑–—−]\s*"), re.compile("[’‘´`]")
_DETECT = ReadOptions()


@dataclass(frozen=True, eq=False)
class FilledSheet:
    """`problems` lists each line that cannot be used: line, row_id, problem, found. `with_key` says that
    the sheet showed the recorded labels or the model's."""

    name: str
    study: Study
    answers: list[Answer]
    problems: pd.DataFrame
    with_key: bool

    def complaint(self) -> str:
        places = self.problems["found"].map(quote) + " on line " + self.problems["line"].astype(str)
        kinds = [f"{kind}: {listing(list(each))}" for kind, each in places.groupby(self.problems["problem"])]
        return f"{self.name} has {count(len(self.problems), 'line')} that cannot be used ({'; '.join(kinds)})"


def read_sheet(
    data: bytes, name: str, options: ReadOptions = _DETECT, study: Study | None = None
) -> FilledSheet:
    """Without a `study`, it is the one that most of the ids belong to."""
    table = _find_table(data, name, options)
    ids = [_DASHES.sub("-", tidy(text)).upper() for text in table.text(ID)]
    studies = {each.code: each for each in list_studies().values()}
    owners = Counter(code for text in ids if (code := text.partition("-")[0]) in studies)
    if not owners:
        raise ZayanError(
            f"The ids in {name} belong to no study here; it may be another workspace's, or deleted."
        )
    main = studies[owners.most_common(1)[0][0]]
    if study and study.code not in owners:
        raise ZayanError(f"{name} is a sheet of study {main.id} ({main.name}), not of study {study.id}.")
    study = study or main
    lines = _read_lines(table, ids, load_deck(study), studies.keys() - {study.code})
    good, bad = lines[lines["problem"].isna()], lines[lines["problem"].notna()]
    if lines.empty:
        raise ZayanError(f"{name} has no answers yet: its {LABEL} column is empty.")
    answers = [Answer(*values) for values in good[[ID, "label", "sure"]].itertuples(index=False)]
    with_key = bool(table.find(TRUTH) or table.find(PREDICTION))
    return FilledSheet(name, study, answers, bad[["line", ID, "problem", "found"]], with_key)


def holds_answers(data: bytes) -> bool:
    try:
        return any(map(tidy, _find_table(data, "", _DETECT).text(LABEL)))
    except ZayanError:
        return False


def _find_table(data: bytes, name: str, options: ReadOptions) -> Table:
    """The workbook's other sheets may be larger than the one with the answers, or come before it."""
    first = table = load_table(data, options, name=name)
    others = iter(() if options.sheet else first.sheets)
    while not (table.find(ID) and table.find(LABEL)):
        if (title := next(others, None)) is None:
            missing = LABEL if first.find(ID) else ID
            raise ZayanError(
                f"{name} has no column {quote(missing)}; keep the header as it was in the blind sheet."
            )
        try:
            table = load_table(data, replace(options, sheet=title), name=name)
        except ZayanError:  # an empty sheet, or one of notes
            continue
    if twice := [column for column in (ID, LABEL) if table.find(column) in table.repeated]:
        raise ZayanError(f"{name} has the column {quote(twice[0])} more than once; keep one.")
    return table


def _read_lines(table: Table, ids: list[str], deck: Deck, other_codes: set[str]) -> pd.DataFrame:
    """The lines that hold an answer: line, row_id, label, sure, and any problem with what was found."""
    labels = _Words(answer_names(deck.classes), table.decimal, dict.fromkeys(_NO_ANSWER, CANT_TELL))
    levels = _Words(dict(enumerate(SURENESS)), table.decimal, {})
    sureness = table.text(SURE) if table.find(SURE) else [""] * len(table)
    cells = zip(table.lines, ids, table.text(LABEL), sureness, _moved(table, ids, deck), strict=True)
    lines = []
    for line, row, typed, sure, moved in cells:
        if (label := labels.find(typed)) is None and is_missing(typed):
            continue
        faults = [
            (row.partition("-")[0] in other_codes, "row of another study", row),
            (row not in deck.rows.index, "unknown id", row),
            (moved, "id beside another row's values, as when one column is sorted alone", row),
            (label is None, "unknown label", tidy(typed)),
            (
                levels.find(sure) is None and not is_missing(sure),
                f"{SURE} is none of {quoted(SURENESS)}",
                sure,
            ),
        ]
        fault = next((fault[1:] for fault in faults if fault[0]), (None, None))
        lines.append((int(line), row, label, levels.find(sure), *fault))
    return _mark_repeats(
        pd.DataFrame(lines, columns=["line", ID, "label", "sure", "problem", "found"], dtype=object)
    )


def _mark_repeats(lines: pd.DataFrame) -> pd.DataFrame:
    repeated = lines[ID].duplicated(keep=False) & lines["problem"].isna()
    lines.loc[repeated, "problem"], lines.loc[repeated, "found"] = "repeated id", lines.loc[repeated, ID]
    return lines


def _moved(table: Table, ids: list[str], deck: Deck) -> np.ndarray:
    """Which lines have the values of another row of the study. Rounded or edited values are let be."""
    names = [
        name for name in deck.rows.select_dtypes("number") if name in table.cells and table.is_numeric(name)
    ][:8]
    typed, known = table.frame[names].to_numpy(dtype=float), deck.rows[names].to_numpy(dtype=float)
    moved = np.zeros(len(ids), dtype=bool)
    for line, own in enumerate(deck.rows.index.get_indexer(ids)):
        if own >= 0:
            same = np.isclose(typed[line], known, rtol=1e-6, atol=0, equal_nan=True).all(axis=1)
            moved[line] = same.any() and not same[own]
    # A slip in sorting moves rows in numbers; a lone match is a rounded value that fell on another's.
    return moved & (moved.sum() > 1)


class _Words:
    """Finds an answer by its name, in any letter case, or as the number that a spreadsheet made of it."""

    def __init__(self, names: dict[int, str], decimal: str, also: dict[str, int]) -> None:
        self.decimal, self.by_number = decimal, defaultdict(list)
        self.by_key = also | {self._key(name, "."): code for code, name in names.items()}
        self.exact = {tidy(name): code for code, name in names.items()}
        for code, name in names.items():
            self.by_number[self._number(name)].append(code)

    def find(self, text: str) -> int | None:
        if tidy(text) in self.exact:
            return self.exact[tidy(text)]
        if (key := self._key(text, self.decimal)) in self.by_key:
            return self.by_key[key]
        alike = [] if (number := self._number(key)) is None else self.by_number[number]
        return alike[0] if len(alike) == 1 else None

    @staticmethod
    def _key(text: str, decimal: str) -> str:
        return code_key(_APOSTROPHES.sub("'", text), decimal)

    @staticmethod
    def _number(text: str) -> float | None:
        return float(text) if re.fullmatch(r"[+-]?[0-9]+(\.[0-9]+)?", text) else None
