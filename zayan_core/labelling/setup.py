"""Draw a study's rows from a run's test rows, and freeze them with the model's answers."""

import hashlib
import secrets
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pandas as pd

from zayan_core.analysis.agreement import LEVEL, mcnemar_power
from zayan_core.errors import ZayanError
from zayan_core.labelling.deck import build_deck
from zayan_core.tables.phrases import count, quote
from zayan_core.tables.schema import Role
from zayan_core.workspace.partition import Rows
from zayan_core.workspace.results import Results, load_results
from zayan_core.workspace.run_rows import RunRows, load_rows
from zayan_core.workspace.runs import Run
from zayan_core.workspace.studies import Design, Key, Study, add_study, list_studies, load_key

MOST_ROWS = 1000
POWER = 0.8
_LETTERS = "BCDFGHJKLMNPQRSTVWXZ"  # no spreadsheet takes these for a number, a date or a word


@dataclass(frozen=True)
class Draw:
    """What the owner asks for. `by_class` takes equally many rows of each class, as far as they go."""

    rows: int = 60
    by_class: bool = False
    seed: int = 0
    practice: bool = True


def start_study(run: Run, draw: Draw, name: str = "") -> Study:
    """It has fewer rows than were asked for if the test set has no more."""
    if not 1 <= draw.rows <= MOST_ROWS:
        raise ZayanError(f"A study takes 1 to {MOST_ROWS:,} rows, not {draw.rows:,}.")
    rows, results, code = load_rows(run), load_results(run), _letters()
    chosen = draw_rows(rows.test, draw)
    ids = _row_ids(code, len(chosen))
    design = Design(
        rows=len(chosen),
        by_class=draw.by_class,
        seed=draw.seed,
        run=run.id,
        run_name=run.name,
        model=hashlib.sha256(run.model_path.read_bytes()).hexdigest(),
        test_set=results.test_set,
        test_rows=len(rows.test),
        accuracy=expected_accuracy(results, draw),
        group=rows.test.schema.group,
        warnings=results.giveaways
        + results.warnings
        + revealed(results.test_set, rows.test.positions[chosen]),
    )
    deck = build_deck(rows.train, rows.test.features().iloc[chosen].set_axis(ids), draw.seed, draw.practice)
    return add_study(code, name.strip() or run.name, design, deck, _key(rows, chosen, ids))


def most_rows(test: Rows) -> int:
    return min(len(np.unique(test.groups)), MOST_ROWS)


def draw_rows(test: Rows, draw: Draw) -> np.ndarray:
    """Sorted indices into `test`. No two share a group or are copies, so the rows are independent."""
    rng = np.random.default_rng(draw.seed)
    rows = pd.DataFrame({"group": test.groups, "label": test.labels})
    # The second shuffle gives each group the same chance, where the first puts large ones early.
    rows = rows.sample(frac=1, random_state=rng).drop_duplicates("group").sample(frac=1, random_state=rng)
    if draw.by_class:
        rows = rows.iloc[np.argsort(rows.groupby("label").cumcount().to_numpy(), kind="stable")]
    return np.sort(rows.index[: draw.rows])


def revealed(test_set: str, positions: np.ndarray) -> list[str]:
    """A warning, if earlier studies have shown the labels of some of these test rows."""
    shown = {
        position
        for study in list_studies().values()
        if study.design.test_set == test_set and (study.closed or study.key_taken)
        for position in load_key(study).source["global_index"]
    }
    again = len(shown.intersection(positions))
    return [f"An earlier study has shown its owner the labels of {again:,} of these rows."] if again else []


def _letters() -> str:
    return "".join(secrets.choice(_LETTERS) for _ in range(5))


def _row_ids(code: str, rows: int) -> list[str]:
    """Random, and not from the seed, so that nobody can work back from an id to its row."""
    ids: dict[str, None] = {}
    while len(ids) < rows:
        ids[f"{code}-{_letters()}"] = None
    return list(ids)


def _key(rows: RunRows, chosen: np.ndarray, ids: list[str]) -> Key:
    test, proba = rows.test, rows.proba[chosen]
    table, positions = test.source.load(), test.positions[chosen]
    answers = {
        "truth": pd.Index(rows.classes).get_indexer(test.labels[chosen]),
        "model": proba.argmax(axis=1),
        "confidence": proba.max(axis=1).astype(float),
    }
    source = {"global_index": positions, "source_line": table.lines[positions]}
    for name in filter(table.find, test.schema.named(Role.id, Role.group, Role.x, Role.y)):
        source[f"{name} (source)" if name in source else name] = table.text(name).to_numpy()[positions]
    return Key(rows.classes, pd.DataFrame(answers, ids), pd.DataFrame(source, ids))


def expected_accuracy(results: Results, draw: Draw) -> float:
    """The model's, on such a draw. It comes from the whole test set, and so is no score of the study."""
    return float(results.overall.at["recall" if draw.by_class else "accuracy", "value"])


@lru_cache(maxsize=8)
def power_curve(rows: int, accuracy: float, annotators: int = 1) -> pd.Series:
    """The chance of a conclusive result, by the annotator's true accuracy, at Holm's strictest level."""
    humans = np.linspace(0, 1, 101)
    power = mcnemar_power(rows, accuracy, humans, LEVEL / max(annotators, 1))
    return pd.Series(power, pd.Index(humans.round(2), name="annotator_accuracy"), name="power")


def detectable(rows: int, accuracy: float, annotators: int = 1) -> str:
    """What a study of this size can show, in a sentence."""
    curve = power_curve(rows, accuracy, annotators)
    found = curve.index[curve >= POWER]
    sides = [
        f"{100 * abs(edge - accuracy):.0f} points {word} ({edge:.0%} or {beyond})"
        for edge, word, beyond in (
            (found[found < accuracy].max(), "worse", "less"),
            (found[found > accuracy].min(), "better", "more"),
        )
        if pd.notna(edge)
    ]
    start = f"Against a model that is right on {accuracy:.0%}, a study of {count(rows, 'row')}"
    if not sides:
        return f"{start} is too small to detect any difference reliably."
    rest = "" if sides[1:] else f", but not one who is {'better' if 'worse' in sides[0] else 'worse'}"
    return f"{start} can detect an annotator who is {' or '.join(sides)}{rest}."


def describe(design: Design) -> str:
    how = "equally from each class, as far as they go" if design.by_class else "at random"
    group = f", at most one from each {quote(design.group)}" if design.group else ""
    return (
        f"The study has {design.rows:,} of the {design.test_rows:,} test rows of run {design.run} "
        f"({design.run_name}), drawn {how}{group}, with seed {design.seed}."
    )
