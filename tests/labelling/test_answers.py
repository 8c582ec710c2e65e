from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.labelling.scripted import join
from zayan_core import ZayanError
from zayan_core.labelling.tables import history
from zayan_core.ui.labelling.cards import checked_answer
from zayan_core.workspace import answers
from zayan_core.workspace.answers import Answer, add_answers, standing_answers
from zayan_core.workspace.studies import close_study, load_deck


def labels(annotator):
    return {row: (each["label"], bool(each["late"])) for row, each in standing_answers(annotator.id).items()}


def test_earlier_answers_are_kept_and_one_delivered_twice_is_stored_once(study):
    person, (a, b, *_) = join(study), load_deck(study).rows.index
    first = Answer(a, 0, receipt="1")
    add_answers(person, [first, Answer(a, 1, 2, "2"), Answer(b, 2), Answer(b, None)], "cards")
    add_answers(person, [first], "cards")
    assert labels(person) == {a: (1, False)}
    assert history(study)["human_label"].fillna("").tolist() == ["crop", "forêt", "water", ""]
    assert history(study)["stands"].tolist() == [False, True, False, False]


def test_closing_locks_the_answers_and_marks_later_ones(study):
    person, (a, b, c, *_) = join(study), load_deck(study).rows.index
    add_answers(person, [Answer(a, 0), Answer(c, 0)], "cards")
    closed = close_study(study.id).closed
    add_answers(person, [Answer(a, 1), Answer(b, 1), Answer(b, 2), Answer(c, None)], "cards")
    assert labels(person) == {a: (0, False), b: (2, True), c: (0, False)}
    assert len(history(study)) == 6
    assert close_study(study.id).closed == closed


def test_ten_annotators_at_once_lose_nothing(study):
    people, ids = [join(study, f"Script {number}") for number in range(10)], load_deck(study).rows.index

    def work(person):
        for row in ids:
            add_answers(person, [Answer(row, person.id % 3)], "cards")

    with ThreadPoolExecutor(10) as pool:
        list(pool.map(work, people))
    assert all(labels(each) == dict.fromkeys(ids, (each.id % 3, False)) for each in people)


def test_names_stay_text_and_are_not_shared(study):
    name = "'); DROP TABLE answers; -- <b>"
    assert join(study, f" {name} ").name == name
    for bad, why in ((name.upper(), "already called"), (" ", "needs a name"), ("x" * 61, "needs a name")):
        with pytest.raises(ZayanError, match=why):
            join(study, bad)


def test_a_replaced_link_neither_opens_nor_stores_and_the_answers_stay(study):
    person, row = join(study), load_deck(study).rows.index[0]
    add_answers(person, [Answer(row, 0)], "cards")
    answers.replace_link(person.id)
    with pytest.raises(ZayanError, match="no longer in use"):
        add_answers(person, [Answer(row, 1)], "cards")
    assert labels(answers.annotator_of(answers.list_annotators(study.id)[0].token)) == {row: (0, False)}


def test_the_server_checks_what_the_browser_sends(study):
    deck = load_deck(study)
    sent = {"row": deck.rows.index[0], "label": -1, "sure": None, "receipt": "1"}
    assert checked_answer(deck, sent) == Answer(sent["row"], -1, None, "1")
    assert not any(checked_answer(deck, sent | bad) for bad in ({"row": "X"}, {"label": 3}, {"sure": 3}))
