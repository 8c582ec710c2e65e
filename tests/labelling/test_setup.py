import re

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from tests.labelling.scripted import BRIEFLY, answer, join
from zayan_core import ZayanError
from zayan_core.labelling.deck import rank_features
from zayan_core.labelling.scoring import score_study
from zayan_core.labelling.setup import Draw, detectable, draw_rows, start_study
from zayan_core.labelling.sheets import full_sheet
from zayan_core.labelling.tables import archive
from zayan_core.ui.labelling.annotator import own_order
from zayan_core.ui.labelling.cards import class_keys
from zayan_core.workspace.datasets import Dataset, Source, delete_dataset
from zayan_core.workspace.partition import Rows, partition
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.runs import delete_run
from zayan_core.workspace.studies import close_study, load_deck, load_key


def rows_of(labels, groups):
    return Rows(None, None, np.arange(len(labels)), np.array(labels), np.array(groups))


def test_the_key_holds_the_source_rows_and_the_models_answers(run, study, survey):
    sheet, rows = full_sheet(study), load_rows(run)
    source = survey.iloc[sheet["global_index"]].reset_index(drop=True)
    same = ["sample_id", "red", "nir", "slope", "soil"]
    pd.testing.assert_frame_equal(sheet[same], source[same], check_dtype=False)
    assert sheet["true_label"].tolist() == source["cover"].tolist()
    proba = pd.DataFrame(rows.proba, rows.test.positions, rows.classes).loc[sheet["global_index"]]
    assert sheet["model_pred"].tolist() == proba.idxmax(axis=1).tolist()
    assert sheet["model_conf"].to_numpy() == pytest.approx(proba.max(axis=1).to_numpy(), abs=1e-6)


def test_the_help_comes_from_training_rows_alone(run, study, survey):
    deck, train = load_deck(study), survey.iloc[load_rows(run).train.positions]
    assert set(deck.rows.columns[:2]) == {"nir", "soil"}
    ranges = deck.ranges.set_index(["feature", "class"])
    for name, rows in train.groupby("cover"):
        assert ranges.loc["slope", name].tolist() == pytest.approx(
            np.nanpercentile(rows["slope"], [5, 25, 50, 75, 95])
        )
        share = deck.shares.query("`class` == @name and value == 'sand'")["share"].item()
        assert share == pytest.approx((rows["soil"] == "sand").mean())
    shown = pd.concat([deck.examples, deck.practice]).rename_axis("cover").reset_index()
    assert len(shown.drop_duplicates().merge(train)) == 3 * 5 + 10


def test_the_seed_fixes_the_rows_but_neither_their_ids_nor_anyones_order(run):
    first, again, other = (start_study(run, Draw(rows=40, seed=seed)) for seed in (1, 1, 2))
    places = [load_key(each).source["global_index"] for each in (first, again, other)]
    assert places[0].tolist() == places[1].tolist() != places[2].tolist()
    assert not {row[6:] for row in places[0].index[:3]} & {row[6:] for row in places[1].index[:3]}
    deck, people = load_deck(first), [join(first, name) for name in "AB"]
    orders = [deck.rows.index, *(own_order(deck, each).index for each in people)]
    assert list(orders[1]) == list(own_order(deck, people[0]).index) != list(orders[2])
    for order in orders:  # 0.8 is five standard errors
        assert abs(stats.spearmanr(places[0][order], range(40)).statistic) < 0.8


def test_a_group_gives_one_row_and_a_large_one_is_no_likelier():
    test = rows_of(["a"] * 109, [0] * 100 + list(range(1, 10)))
    draws = [test.groups[draw_rows(test, Draw(rows=3, seed=seed))] for seed in range(200)]
    assert all(len(set(groups)) == 3 for groups in draws)
    assert np.mean([0 in groups for groups in draws]) == pytest.approx(0.3, abs=0.1)
    assert len(draw_rows(test, Draw(rows=60))) == 10


def test_by_class_is_even_as_far_as_a_rare_class_goes():
    test = rows_of(["a"] * 200 + ["b"] * 50 + ["c"] * 4, range(254))
    chosen = draw_rows(test, Draw(rows=30, by_class=True))
    assert pd.Series(test.labels[chosen]).value_counts().to_dict() == {"a": 13, "b": 13, "c": 4}


def test_no_two_rows_of_maipo_share_a_field(real_data):
    test = partition(
        Dataset("maipo", Source.store((real_data / "maipo.csv").read_bytes(), "maipo.csv"), None, "croptype")
    ).test
    fields = pd.read_csv(real_data / "maipo.csv")["field"].iloc[test.positions[draw_rows(test, Draw())]]
    assert fields.nunique() == 60


def test_telling_features_come_first_and_their_copies_later():
    rng, labels = np.random.default_rng(0), np.arange(300) % 3
    strong = labels + rng.normal(0, 0.3, 300)
    features = {
        "noise": rng.normal(size=300),
        "many levels": [f"k{level}" for level in rng.integers(90, size=300)],
        "constant": np.ones(300),
        "strong": strong,
        "copy": 2 * strong,
        "middle": (labels == 1) + rng.normal(0, 0.5, 300),
    }
    assert rank_features(pd.DataFrame(features, labels))[:2] == ["strong", "middle"]


def test_a_class_that_only_test_rows_have_is_not_given_away(train_run, dataset_of, survey):
    test = survey[200:].assign(cover=["secret", *survey["cover"][201:]])
    study = start_study(train_run(dataset_of(survey[:200], test), **BRIEFLY), Draw(practice=False))
    assert (load_deck(study).classes, len(load_deck(study).practice)) == (["crop", "forêt", "water"], 0)
    assert "secret" in full_sheet(study)["true_label"].tolist()


def test_a_study_outlives_its_run_and_its_table(run, study, home):
    answer(study, "Script A", load_key(study).rows["truth"])
    delete_run(run.id)
    delete_dataset(1)
    assert not list((home / "files").iterdir())
    scores = score_study(close_study(study.id))
    assert scores.humans.human_accuracy.value == 1
    assert archive(scores).startswith(b"PK")


def test_rows_whose_labels_were_shown_before_are_pointed_out(run, study):
    assert not start_study(run, Draw(rows=30)).design.warnings
    close_study(study.id)
    assert "labels of 30 of these rows" in start_study(run, Draw(rows=48)).design.warnings[0]
    with pytest.raises(ZayanError, match="1 to 1,000 rows"):
        start_study(run, Draw(rows=0))


def test_what_can_be_detected_is_said_and_so_is_what_cannot():
    worse, better = (int(edge) / 100 for edge in re.findall(r"\((\d+)% or", detectable(60, 0.8)))
    rng = np.random.default_rng(0)
    for human, enough in ((worse, True), (worse + 0.02, False), (better, True), (better - 0.02, False)):
        ours, theirs = rng.random((2, 20_000, 60)) < np.array([human, 0.8])[:, None, None]
        only, either = (ours & ~theirs).sum(axis=1), (ours != theirs).sum(axis=1)
        power = np.mean(2 * stats.binom.cdf(np.minimum(only, either - only), either, 0.5) < 0.05)
        assert (power > 0.79) == enough
    assert detectable(60, 0.95).endswith("but not one who is better.")
    assert "too small" in detectable(5, 0.8)
    assert f"({worse:.0%} or less)" not in detectable(60, 0.8, annotators=5)


def test_a_digit_never_answers_another_numbered_class():
    assert class_keys(["1", "3", "10", "A"]) == {"1": "1", "3": "3", "10": "b", "A": "a"}
    assert class_keys(["crop", "water"]) == {"crop": "1", "water": "2"}


def test_a_table_of_categories_alone_keeps_their_spelling(train_run, dataset_of, survey):
    frame = survey[["soil", "cover"]].assign(
        soil=survey["soil"].str.title(), zone=[f"Z{n % 17}" for n in range(240)]
    )
    deck = load_deck(start_study(train_run(dataset_of(frame), **BRIEFLY), Draw()))
    assert deck.ranges.empty
    assert set(deck.rows["soil"]) <= set(deck.shares["value"]) & {"Clay", "Loam", "Sand"}
