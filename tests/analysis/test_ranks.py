"""The statistics over several tables, against the paper's printed figures and against scipy."""

from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from zayan_core.analysis import ranks, standings
from zayan_core.charts import grids
from zayan_core.charts import ranks as charts

PRINTED = pd.read_csv(Path(__file__).with_name("zayan_table1.csv"), comment="#", index_col="model")
SCORES = PRINTED.drop(columns=["rank", "rank_std"]) / 100
TOP = ranks.top_models(SCORES)


def in_one_order(models, tables):
    steps = np.random.default_rng(0).uniform(0.01, 0.02, (models, tables))
    return pd.DataFrame(0.9 - steps.cumsum(axis=0), [f"m{number:02}" for number in range(models)])


def test_all_printed_ranks_follow_from_the_printed_accuracies():
    found = ranks.average_ranks(SCORES).loc[PRINTED.index]
    assert len(found) == 32
    np.testing.assert_allclose(found[["rank", "rank_std"]], PRINTED[["rank", "rank_std"]], atol=0.0051)
    assert found.loc["ZAYAN", "accuracy"] == pytest.approx(0.86661, abs=1e-5)


def test_table_2b():
    found = ranks.wilcoxon(TOP, "ZAYAN").set_index("other")
    printed = {"TabICL": 1.62, "TANDEM": 1.84, "TabM": 2.37, "TabR": 2.36, "GBM": 7.29, "XGBoost": 8.25}
    printed |= {"CatBoost": 6.89, "Random Forest": 8.16}
    assert (100 * found["gain"]).drop("KNN").to_dict() == pytest.approx(printed, abs=0.0051)
    assert found["p"].drop("KNN").tolist() == pytest.approx([0.0078125] * 8)
    assert found["p_holm"].tolist() == pytest.approx([0.0703125] * 9)
    assert (found["tables"] == 8).all() and (found["p_holm_all"] > found["p_holm"]).all()
    # The paper prints 10.90, a slip in rounding, and 0.0180, the normal approximation.
    assert found.loc["KNN", ["gain", "p"]].tolist() == pytest.approx([0.10886, 0.015625], abs=1e-5)


def test_friedman_and_nemenyi_on_the_papers_top_ten():
    expected = {"ZAYAN": 1.0625, "TabICL": 3.125, "TANDEM": 4.5, "TabM": 5.4375, "TabR": 5.875}
    expected |= {"XGBoost": 6.3125, "CatBoost": 6.5625, "GBM": 6.8125, "KNN": 7.5625, "Random Forest": 7.75}
    assert ranks.tested_ranks(TOP).mean(axis=1).to_dict() == expected
    test = ranks.friedman(TOP)
    assert (test.statistic, test.p) == pytest.approx((34.4851, 7.34e-5), rel=1e-3)
    assert ranks.critical_difference(10, 8) == pytest.approx(4.7893, abs=1e-4)
    p = [1, 0.9385, 0.4083, 0.1082, 0.0477, 0.0188, 0.0105, 0.0057, 0.0007, 0.0004]
    assert ranks.nemenyi(TOP).loc["ZAYAN", list(expected)].tolist() == pytest.approx(p, abs=1e-4)


def test_margins_gains_and_profiles_of_the_paper():
    margins = ranks.margins(SCORES).set_index("table")
    assert (100 * margins["margin"]).tolist() == pytest.approx([1.5, 0.89, 0, 1.55, 0.02, 0.03, 2.86, 0.02])
    assert margins.loc["Crop", ["best", "second"]].tolist() == ["KNN", "ZAYAN"]  # a tie goes by name
    assert ranks.gains(TOP, "ZAYAN").at["TabICL", "Urban"] == pytest.approx(0.015)
    steps = ranks.profiles(TOP)
    at = steps[steps["kappa"] >= 0.99].groupby("model")["share"].first()
    assert at[["ZAYAN", "TabICL", "TabM"]].tolist() == [1, 0.625, 0.5]


@pytest.mark.parametrize("seed", range(8))
def test_tests_agree_with_scipy_on_tied_scores(seed):
    scores = pd.DataFrame(np.random.default_rng(seed).integers(60, 68, (4, 7)), list("abcd"))
    found, expected = ranks.friedman(scores / 100), stats.friedmanchisquare(*scores.to_numpy())
    assert (found.statistic, found.p) == pytest.approx(tuple(expected))
    exact = stats.wilcoxon(scores.loc["b"], scores.loc["a"], method=stats.PermutationMethod()).pvalue
    line = ranks.wilcoxon(scores / 100, "b").iloc[0]
    assert line["p"] == pytest.approx(exact)
    assert line["gain"] == pytest.approx((scores.loc["b"] - scores.loc["a"]).mean() / 100)


def test_shuffling_corrects_friedman_on_few_tables():
    test = ranks.friedman(in_one_order(2, 4))
    assert test.p < 0.05 and test.p_shuffled == pytest.approx(2 / 2**4, abs=0.01)
    assert ranks.friedman(pd.DataFrame(np.ones((3, 4)))).p_shuffled == 1


@pytest.mark.parametrize(("models", "test"), list(product([2, 3, 10], ["friedman", "nemenyi", "wilcoxon"])))
def test_tables_needed_is_the_first_number_that_can_find_something(models, test):
    def finds(tables):
        scores = in_one_order(models, tables)
        if test == "wilcoxon":
            return ranks.wilcoxon(scores, "m00")["p_holm"].min() < 0.05
        overall = ranks.friedman(scores).p_shuffled < 0.05
        return overall and (test == "friedman" or ranks.nemenyi(scores).min(axis=None) < 0.05)

    needed = ranks.tables_needed(models)[test]
    assert finds(needed) and not finds(needed - 1)


def test_a_missing_score_is_last_and_is_left_out_of_pairs():
    scores = pd.DataFrame(
        {"x": [0.9, 0.8, np.nan], "y": [0.9, np.nan, np.nan], "z": [0.5, 0.6, 0.7]}, list("abc")
    )
    assert ranks.table_ranks(scores)["y"].tolist() == [1, 2, 2]
    assert ranks.tested_ranks(scores)["y"].tolist() == [1, 2.5, 2.5]
    assert ranks.wilcoxon(scores, "a")["tables"].tolist() == [2, 1]
    assert ranks.margins(scores)["table"].tolist() == ["x", "z"]
    assert ranks.profiles(scores).query("model == 'c'")["share"].max() == pytest.approx(1 / 3)


def test_cliques_are_the_longest_runs():
    assert ranks.cliques(pd.Series([1, 2, 2.5, 4, 7]), 1.6) == [(1, 2.5), (2.5, 4)]
    assert standings.rank_models(SCORES).cliques[0] == (1.0625, 5.4375)  # ZAYAN to TabM
    assert standings.rank_models(in_one_order(2, 4)).cliques == [(1, 2)]  # Nemenyi alone would part them


def test_the_sentences_say_what_the_tests_can_and_cannot_show():
    said = standings.rank_models(SCORES).verdict
    assert "among the best 10 of 32 models on 8 tables" in said
    assert "ZAYAN has the best average rank, 1.06" in said and "do differ" in said
    assert "TabR, XGBoost" in said and "TabM" not in said
    assert "Wilcoxon's test cannot find" in standings.too_few_tables(10, 8)
    assert "at least 9 tables" in standings.too_few_tables(10, 8) and not standings.too_few_tables(10, 9)
    assert "Friedman" not in standings.several_tables(in_one_order(2, 4))
    assert "by chance" in standings.several_tables(pd.DataFrame(np.eye(3), list("abc")))


def test_the_charts_show_every_model_and_keep_names_as_text():
    top = TOP.rename(columns={"Urban": "<b>Urban"})
    average = ranks.tested_ranks(top).mean(axis=1)
    figures = [
        charts.critical_difference(average, 4.79, ranks.cliques(average, 4.79)),
        charts.pair_tests(ranks.nemenyi(top)),
        charts.profiles(ranks.profiles(top)),
        charts.boxes(top),
        charts.rank_against_accuracy(ranks.average_ranks(SCORES)),
        grids.changes(ranks.gains(top, "ZAYAN")),
    ]
    assert all(name in str(figure.to_dict()) for figure in figures for name in TOP.index[1:])
    figures.append(charts.margins(ranks.margins(top)))
    assert not any("<b>" in str(figure.to_dict()["data"]) + str(figure.layout.yaxis) for figure in figures)
