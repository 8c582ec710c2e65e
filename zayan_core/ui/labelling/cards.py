"""The cards and the sheet, and the outbox that delivers their answers.

All run in the browser. With Streamlit's own buttons each card would wait for the server, a second key
press in that time would be lost, and so would every answer given while the connection is down.
"""

import string
from contextlib import suppress
from functools import cache, lru_cache
from itertools import groupby
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from zayan_core.charts.style import GREY, colours
from zayan_core.errors import ZayanError
from zayan_core.labelling.words import answer_names
from zayan_core.ui import show
from zayan_core.workspace.answers import (
    CANT_TELL,
    SURENESS,
    Annotator,
    Answer,
    add_answers,
    link_works,
    standing_answers,
)
from zayan_core.workspace.studies import Deck, Study, get_study, load_deck

_KEYS = "1234567890" + string.ascii_lowercase
_WATCH_SECONDS = 5
_OUTBOX_STYLE = """
[role=status] { font-size: 0.875rem; text-align: right; opacity: 0.7; }
[role=status].slow { color: var(--st-orange-text-color); font-weight: 600; opacity: 1; }
"""


@cache
def _source(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")


def _desk(study: Study, annotator: Annotator) -> str:
    return f"zayan-{study.code}-{annotator.id}"


def show_rows(study: Study, annotator: Annotator, rows: pd.DataFrame, view: str) -> None:
    """As "cards" or as a "sheet"."""
    _mount(load_deck(study), rows, view=view, desk=_desk(study, annotator), ids=list(rows.index))


def show_practice(study: Study) -> None:
    deck = load_deck(study)
    truth = [deck.classes.index(name) for name in deck.practice.index]
    _mount(deck, deck.practice, desk=f"zayan-{study.code}-practice", ids=list(range(len(truth))), truth=truth)


def _mount(deck: Deck, rows: pd.DataFrame, desk: str, view: str = "cards", **data: Any) -> None:
    mount = st.components.v2.component(
        f"zayan_{view}",
        html=f"<div class='{view}' tabindex='-1'></div>",
        css=_source("cards.css") + _source("sheet.css"),
        js=_source("panels.js") + _source(f"{view}.js"),
    )
    mount(key=f"{desk}-{view}", data={"desk": desk, "rows": _lists(rows), **_background(deck), **data})


@lru_cache(maxsize=4)
def _background(deck: Deck) -> dict[str, Any]:
    """What is the same on every card."""
    features: dict[str, dict[str, Any]] = {name: {"name": name} for name in deck.rows}
    for name, ranges in deck.ranges.groupby("feature"):
        features[name]["ranges"] = _lists(ranges.drop(columns=["feature", "class"]))
    for name, shares in deck.shares.groupby("feature"):
        features[name]["shares"] = [
            [value, each.tolist()] for value, each in shares.groupby("value")["share"]
        ]
    keys = class_keys(deck.classes)
    return {
        "features": list(features.values()),
        "classes": [
            {"label": label, "name": name, "colour": colour, "key": keys.get(name, "")}
            for label, (name, colour) in enumerate(colours(deck.classes).items())
        ],
        "cantTell": {
            "label": CANT_TELL,
            "name": answer_names(deck.classes)[CANT_TELL],
            "colour": GREY,
            "key": "?",
        },
        "sureness": SURENESS,
    }


def class_keys(classes: list[str]) -> dict[str, str]:
    """A class named by one digit or letter has that key, so that 3 never answers class 4."""
    own = {name: name.lower() for name in classes if name.lower() in set(_KEYS)}
    numbered = any(name.isdecimal() for name in classes)
    free = [key for key in _KEYS if key not in own.values() and not (numbered and key.isdecimal())]
    return own | dict(zip([name for name in classes if name not in own], free, strict=False))


def _lists(frame: pd.DataFrame) -> list[list[Any]]:
    return frame.astype(object).where(frame.notna(), None).to_numpy().tolist()


@st.fragment(run_every=_WATCH_SECONDS)
def watch(study: Study, annotator: Annotator) -> None:
    """So that a tab which nobody touches also learns that its link was revoked or its study closed."""
    # The outbox reports trouble with the workspace, when there is an answer to store.
    with suppress(ZayanError):
        _rerun_if_outdated(study, annotator)


def _rerun_if_outdated(study: Study, annotator: Annotator) -> None:
    if not link_works(annotator.token) or get_study(study.id).closed != study.closed:
        st.rerun()


@st.fragment
def outbox(study: Study, annotator: Annotator) -> None:
    """It stays on the page in every view, and an answer reruns nothing else."""
    state = st.session_state
    problem = state.pop("outbox-problem", None)
    try:
        _rerun_if_outdated(study, annotator)
        state["outbox-standing"] = standing_answers(annotator.id)
    except ZayanError as failure:  # as on a full disk; the outbox must stay, to deliver once that is over
        problem = failure
    with st.container():  # always there, so that the outbox keeps its place
        if problem:
            show.error(problem)
    standing = state.get("outbox-standing", {})
    data = {
        "desk": _desk(study, annotator),
        "answers": {row: {"label": each["label"], "sure": each["sure"]} for row, each in standing.items()},
        "locked": [row for row, each in standing.items() if study.closed and not each["late"]],
        "received": [] if problem else state.get("outbox-received", []),
    }
    mount = st.components.v2.component(
        "zayan_outbox", html="<div role='status'></div>", css=_OUTBOX_STYLE, js=_source("outbox.js")
    )
    mount(key="outbox", data=data, on_answers_change=lambda: _receive(study, annotator))


def _receive(study: Study, annotator: Annotator) -> None:
    """Only what was stored is acknowledged; the browser keeps the rest and tries again."""
    sent = st.session_state["outbox"].get("answers") or []
    try:
        for via, run in groupby(sent, lambda each: "sheet" if each.get("via") == "sheet" else "cards"):
            answers = [checked_answer(load_deck(study), each) for each in run]
            add_answers(annotator, filter(None, answers), via)
    except ZayanError as problem:
        st.session_state["outbox-problem"] = problem
    else:
        st.session_state["outbox-received"] = [each["receipt"] for each in sent]


def checked_answer(deck: Deck, sent: dict[str, Any]) -> Answer | None:
    """None for what the page cannot have sent, which must not hold up the answers behind it."""
    row, label, sure = sent.get("row"), sent.get("label"), sent.get("sure")
    known = (
        row in deck.rows.index
        and label in (None, *answer_names(deck.classes))
        and sure in (None, *range(len(SURENESS)))
    )
    return Answer(str(row), label, sure, str(sent["receipt"])) if known else None
