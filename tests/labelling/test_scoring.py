import io
import zipfile
from dataclasses import replace

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn import metrics
from statsmodels.stats.contingency_tables import mcnemar
from statsmodels.stats.multitest import multipletests

from tests.labelling.scripted import answer
from zayan_core import ZayanError
from zayan_core.analysis.wording import p_words
from zayan_core.labelling import tables
from zayan_core.labelling.scoring import score_study
from zayan_core.labelling.verdict import caveats, verdict
from zayan_core.workspace.studies import Key, add_study, close_study, load_deck, load_key

TRUTH = np.arange(30) % 3
WRONG = (TRUTH + 1) % 3
MODEL = np.where(np.arange(30) < 22, TRUTH, WRONG)  # wrong on its eight least confident rows


@pytest.fixture
def known(study):
    """The study again, with a key whose scores can be worked out on paper."""
    key = load_key(study)
    rows = key.rows.assign(truth=TRUTH, model=MODEL, confidence=np.linspace(0.99, 0.4, 30))
    return add_study("KNOWN", "known", study.design, load_deck(study), Key(key.classes, rows, key.source))


def scored(study, **people):
    for name, labels in people.items():
        answer(study, name, labels)
    return score_study(close_study(study.id))


def test_an_open_study_has_no_scores(known):
    answer(known, "A", TRUTH)
    with pytest.raises(ZayanError, match="still open"):
        score_study(known)


def test_the_exported_scores_match_other_libraries(known):
    rng = np.random.default_rng(0)
    people = {
        name: np.where(rng.random(30) < skill, TRUTH, rng.integers(-1, 3, 30))
        for name, skill in (("A", 0.1), ("B", 0.6), ("=C", 0.95))
    }
    scores = scored(known, **people)
    files = zipfile.ZipFile(io.BytesIO(tables.archive(scores)))
    summary, classes, matrices = (
        pd.read_csv(files.open(f"{name}.csv"), index_col=0)
        for name in ("scores", "class-scores", "confusions")
    )
    assert list(summary.index) == ["A", "B", "'=C", "Majority vote"]
    for name, labels in zip(summary.index, people.values(), strict=False):
        truth, human, model = (each[labels >= 0] for each in (TRUTH, labels, MODEL))
        expected = {
            "human_accuracy": metrics.accuracy_score(truth, human),
            "model_accuracy": metrics.accuracy_score(truth, model),
            "agreement": metrics.accuracy_score(human, model),
            "kappa": metrics.cohen_kappa_score(human, model),
            "coverage": len(human) / 30,
            "model_at_equal_coverage": min(22 / len(human), 1),
            "p": mcnemar(metrics.confusion_matrix(human == truth, model == truth), exact=True).pvalue,
        }
        assert summary.loc[name, list(expected)].to_dict() == pytest.approx(expected)
        for side, said in (("human", human), ("model", model)):
            found = classes.loc[name].set_index("side").loc[side][["precision", "recall", "f1", "rows"]]
            assert (
                pytest.approx(np.array(metrics.precision_recall_fscore_support(truth, said)))
                == found.to_numpy().T
            )
            counts = matrices.loc[name].set_index("side").loc[side, "rows"]
            assert counts.tolist() == metrics.confusion_matrix(truth, said).ravel().tolist()
    assert summary["p_holm"][:3].tolist() == pytest.approx(multipletests(summary["p"][:3], method="holm")[1])
    votes = np.array([np.where(each < 0, np.nan, each) for each in people.values()])
    assert scores.alpha.value == pytest.approx(krippendorff.alpha(votes, level_of_measurement="nominal"))
    assert verdict(scores) in files.read("verdict.txt").decode()


@pytest.mark.parametrize(
    ("people", "sentence"),
    [
        (
            {"A": TRUTH},
            "'A' is more accurate than the model, with 100% against 73% on the same 30 rows (exact "
            "McNemar p = 0.008).",
        ),
        ({"A": WRONG}, "The model is more accurate than 'A', with 73% against 0%"),
        (
            {"A": TRUTH[:27]},
            "The result is inconclusive: 'A' is right on 100% and the model on 81% of the same 27 rows",
        ),
        (
            {"A": [-1] * 10 + [*TRUTH[10:]]},
            "'A' passed on 10 more, and the model scores 100% when it may pass on as many.",
        ),
        ({"A": [-1] * 30}, "inconclusive, because no row was given a class"),
        ({"A": TRUTH[:28], "B": MODEL}, "inconclusive: none of the 2"),  # A alone has p = 0.031
        (
            {"A": TRUTH, "B": WRONG, "C": MODEL},
            "more accurate than 'B' and less accurate than 'A', and the result is inconclusive for 'C'",
        ),
    ],
)
def test_the_verdict(known, people, sentence):
    assert sentence in verdict(scored(known, **people))


def test_rows_to_check_and_ties(known):
    scores = scored(known, A=[*MODEL[:24], *TRUTH[24:]], B=[WRONG[0], *MODEL[1:25], *TRUTH[25:29], -1])
    ids = list(scores.key.rows.index)
    assert tables.suspect_labels(scores)["row_id"].tolist() == ids[22:24]
    differing = tables.disagreements(scores).set_index("row_id")
    assert list(differing.index) == [ids[0], *ids[24:]]
    assert list(differing.index[differing["Majority vote"] == "(tie)"]) == [ids[0], ids[24]]
    assert scores.vote.coverage.value == 28 / 30


def test_answers_that_were_not_blind_count_only_on_request_and_are_called_that(known):
    answer(known, "Knew", TRUTH, seen=True)
    closed = scored(known, A=WRONG[:20]).study
    answer(known, "A", TRUTH)
    blind, every = score_study(closed), score_study(closed, blind_only=False)
    assert [(each.name, each.human_accuracy.value) for each in blind.raters] == [("A", 0)]
    assert [each.human_accuracy.value for each in every.annotators] == [1, 10 / 30]
    assert caveats(blind)[0].startswith("Left out: 10 answers that came after the study was closed")
    assert verdict(every).startswith("Counting answers that were not blind")
    assert "key was taken" in " ".join(caveats(replace(blind, study=replace(closed, key_taken=1.0))))


def test_a_p_value_is_never_rounded_across_the_level():
    assert [p_words(p) for p in (0.21875, 0.0497, 1e-9)] == ["p = 0.219", "p = 0.04970", "p < 0.001"]
