"""Add a filled sheet to what its annotator has answered already. Nothing is replaced unasked."""

from dataclasses import dataclass, replace

import pandas as pd

from zayan_core.labelling.intake import FilledSheet
from zayan_core.labelling.words import ID, answer_names
from zayan_core.tables.phrases import quote
from zayan_core.tables.spelling import tidy
from zayan_core.workspace.answers import (
    CANT_TELL,
    LONGEST_NAME,
    SURENESS,
    Answer,
    add_sheet,
    find_annotator,
    standing_answers,
)
from zayan_core.workspace.studies import load_deck


@dataclass(frozen=True, eq=False)
class Merge:
    """A sheet against what `annotator` has answered already. `changes` holds row_id, stored and sheet."""

    sheet: FilledSheet
    annotator: str
    new: list[Answer]
    changed: list[Answer]
    changes: pd.DataFrame
    notes: tuple[str, ...] = ()

    def store(self, *, seen: bool, overwrite: bool) -> None:
        answers = self.new + (self.changed if overwrite else [])
        add_sheet(self.sheet.study.id, self.annotator, seen or self.sheet.with_key, answers)


def merge(sheet: FilledSheet, annotator: str) -> Merge:
    """A closed study's answers are locked, so a sheet that differs from them goes under a numbered name."""
    first = found = _compare(sheet, tidy(annotator))
    copy = 1
    while sheet.study.closed and found.changed:
        copy += 1
        found = _compare(sheet, f"{first.annotator[: LONGEST_NAME - 6]} ({copy})")
    notes = {
        f"{sheet.name} differs from the locked answers of {quote(first.annotator)}, so it goes under the "
        f"name {quote(found.annotator)}.": copy > 1,
        f"{sheet.name} shows the key, so its answers are not blind.": sheet.with_key,
    }
    return replace(found, notes=tuple(note for note, applies in notes.items() if applies))


def _compare(sheet: FilledSheet, name: str) -> Merge:
    known, names = find_annotator(sheet.study.id, name), answer_names(load_deck(sheet.study).classes)
    stored = standing_answers(known.id) if known else {}

    def spelled(label: int | None, sure: int | None) -> str:
        return names[CANT_TELL if label is None else label] + ("" if sure is None else f" ({SURENESS[sure]})")

    new, changed, changes = [], [], []
    for answer in sheet.answers:
        if not (old := stored.get(answer.row)):
            new.append(answer)
        elif answer.label != old["label"] or answer.sure not in (None, old["sure"]):
            changed.append(answer)
            changes.append(
                (answer.row, spelled(old["label"], old["sure"]), spelled(answer.label, answer.sure))
            )
    frame = pd.DataFrame(changes, columns=[ID, "stored", "sheet"])
    return Merge(sheet, (known and known.name) or name, new, changed, frame)
