"""Comparisons through the runner, from Python and from the command line."""

import json
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import f1_score, roc_auc_score
from sklearn.naive_bayes import GaussianNB

from zayan_core import compare_models
from zayan_core.baselines.registry import MODELS
from zayan_core.cli import main
from zayan_core.errors import TrainingStopped, ZayanError
from zayan_core.experiments import compare
from zayan_core.experiments.contest import Contest
from zayan_core.experiments.preparation import Preparation
from zayan_core.experiments.runner import Runner
from zayan_core.experiments.samples import Samples
from zayan_core.jobs.comparison import series
from zayan_core.workspace.partition import partition
from zayan_core.workspace.runs import Plan
from zayan_core.workspace.store import query

QUICK = "logistic,knn,naive_bayes"


def blobs(seed=0, rows=240):
    """Three overlapping classes of unequal size, in fields of four rows."""
    rng, code = np.random.default_rng(seed), np.array([0, 0, 0, 1, 1, 2])[np.arange(rows) // 4 % 6]
    frame = pd.DataFrame(rng.normal(size=(rows, 4)) + 1.6 * np.eye(4)[code], columns=list("abcd")).round(4)
    return frame.assign(cover=np.array(["crop", "forêt", "water"])[code])


@pytest.fixture
def zayan(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    for seed, name in enumerate("abc"):
        (tmp_path / name).mkdir()
        blobs(seed).assign(**{f"field_{name}": np.arange(240) // 4}).to_csv(f"{name}/rows.csv", index=False)

    def call(line):
        code = main(["compare", *line.split()])
        return code, *capsys.readouterr()

    return call


def test_scores_are_scikit_learns_on_the_test_file():
    train, test = blobs(0), blobs(1)
    found = compare_models(train, "cover", test=test, models=QUICK)
    model = GaussianNB().fit(train[list("abcd")], train["cover"])
    predicted, proba = model.predict(test[list("abcd")]), model.predict_proba(test[list("abcd")])
    expected = {
        "accuracy": np.mean(predicted == test["cover"]),
        "f1": f1_score(test["cover"], predicted, average="macro"),
        "auc": roc_auc_score(test["cover"], proba, multi_class="ovr"),
    }
    assert found.leaderboard.loc["naive_bayes", list(expected)].to_dict() == pytest.approx(expected)
    assert found.accuracy.is_monotonic_decreasing and "highest accuracy" in repr(found)
    cells = (
        found.tables["confusions"].query("model == 'Naive Bayes'").set_index(["true", "predicted"])["rows"]
    )
    assert cells.to_dict() == test.groupby(["cover", predicted]).size().to_dict()
    assert "guessing" not in found.verdict


def test_every_model_gets_the_same_terms_and_no_fit_is_repeated(fitted):
    terms = {"folds": 3, "seed": 7, "subsample": 90, "components": 3, "balance": True}
    found = compare_models(blobs(), "cover", models=QUICK, **terms)
    given = {(task.split.digest, task.seed, task.limit, task.candidate.preparation) for task in fitted}
    assert len(fitted) == 9 and len(given) == 3
    assert fitted[0].candidate.preparation == Preparation(subsample=90, components=3, balance=True)
    assert max(task.split.test.max() for task in fitted) == 191  # the 48 test rows come after these
    by_fold = found.tables["folds"].query("model == 'kNN'")["accuracy"]
    assert found.leaderboard.at["knn", "fold_std"] == pytest.approx(by_fold.std(ddof=0))
    compare_models(blobs(), "cover", models=["decision_tree", "knn"], **terms)
    assert [task.candidate.model for task in fitted[9:]] == ["decision_tree"] * 3


def test_the_preparations_change_the_training_rows_only(dataset_of, survey):
    samples = Samples.of(partition(dataset_of(survey)))
    fold = samples.fold(samples.test_split)
    steps = Preparation(feature_noise=0.5, subsample=100, components=2, balance=True)
    moved = replace(fold, X_test=fold.X_test.assign(red=fold.X_test["red"] * 100))
    prepared = steps.apply(fold, 0)
    assert prepared.X.shape == (102, 2) and prepared.X_test.shape == (48, 2)
    pd.testing.assert_frame_equal(prepared.X, steps.apply(moved, 0).X)


def test_a_missing_or_failing_model_is_reported_and_the_rest_go_on(monkeypatch):
    monkeypatch.setitem(MODELS, "xgboost", replace(MODELS["xgboost"], library="not_installed"))
    monkeypatch.setitem(MODELS, "svm", replace(MODELS["svm"], params={"C": -1}))
    found = compare_models(blobs(), "cover", models="xgboost,svm,knn")
    assert list(found.leaderboard.index) == ["knn"]
    assert found.tables["summary"]["Standing"].tolist() == ["Highest", "No score", "No score"]
    assert "[boosting]" in found.failures["xgboost"] and "'C'" in found.failures["svm"]
    with pytest.raises(ZayanError, match=r"No model gave a score\. kNN: It passed its time limit"):
        compare_models(blobs(), "cover", models="knn", limit=1e-9)


def test_results_fill_in_and_a_stopped_comparison_resumes(dataset_of, fitted):
    samples, options = Samples.of(partition(dataset_of(blobs()))), Contest(QUICK.split(",")).options

    def stop(_, done, __):
        if done > 0.5:
            raise TrainingStopped

    seen = []
    with pytest.raises(TrainingStopped), Runner(samples, report=stop) as runner:
        seen.extend(compare.run(runner, Plan(), **options))
    assert [each.tables["about"]["waiting"][0] for each in seen] == [3, 2] and len(fitted) == 2
    with Runner(samples) as runner:
        *_, last = compare.run(runner, Plan(), **options)
    assert len(last.tables["leaderboard"]) == 3 and len(fitted) == 3


def test_both_losses_for_the_models_that_have_them(dataset_of, fitted):
    with Runner(Samples.of(partition(dataset_of(blobs())))) as runner:
        plan = Plan(settings={"steps": 40, "cl_epochs": 2})
        *_, found = compare.run(runner, plan, **Contest(["zayan", "knn"], "both").options)
    given = {(task.candidate.model, task.candidate.params.get("class_weighted")) for task in fitted}
    assert given == {("knn", None), ("zayan", False), ("zayan", True)}
    board, (effect,) = (
        found.tables["leaderboard"].set_index("name"),
        found.tables["weighting"].to_dict("records"),
    )
    assert effect["recall"] == pytest.approx(
        board.at["zayan_weighted", "recall"] - board.at["zayan", "recall"]
    )


@pytest.mark.parametrize("folds", [0, 2])
def test_tuning_gives_each_model_the_same_trials_and_never_a_scored_row(fitted, folds):
    found = compare_models(blobs(), "cover", models="knn,logistic", trials=3, folds=folds)
    for model in ("knn", "logistic"):
        own = [task for task in fitted if task.candidate.model == model]
        assert len(own) == (3 * compare.TUNING_FOLDS + 1) * max(folds, 1)
        for number, chosen in enumerate(json.loads(found.leaderboard.at[model, "tuned"])):
            *trials, final = own[16 * number : 16 * (number + 1)]
            seen = np.concatenate([rows for task in trials for rows in (task.split.train, task.split.test)])
            assert set(seen) == set(final.split.train) and not set(seen) & set(final.split.test)
            assert final.candidate.params == chosen
    assert any(task.candidate.params for task in fitted)


def test_noise_is_called_no_better_than_guessing():
    noise = blobs().assign(cover=lambda rows: np.random.default_rng(0).permutation(rows["cover"]))
    assert "not clearly better than guessing" in compare_models(noise, "cover", models=QUICK).verdict


def test_the_command_prints_a_leaderboard_or_json(zayan):
    code, out, err = zayan(f"a/rows.csv --target cover --group field_a --models {QUICK} --json")
    models = json.loads(out)["models"]
    assert code == 0 and {each["name"] for each in models} == set(QUICK.split(",")) and "Up to 3 fits" in err
    _, out, _ = zayan(f"a/rows.csv --target cover --group field_a --models {QUICK}")
    assert all(f"{each['accuracy']:.2%}" in out for each in models) and "p (Holm)" in out
    code, out, _ = zayan("--list")
    assert code == 0 and all(name in out for name in [*MODELS, "TANDEM", "Not implemented"])


def test_the_command_ranks_several_tables_with_their_own_roles(zayan):
    line = f"a/rows.csv b/rows.csv c/rows.csv --target cover --models {QUICK}"
    line += " --group field_a --ignore field_b,field_c"
    found = json.loads(zayan(f"{line} --json")[1])
    scores = pd.DataFrame(
        {name: {m["name"]: m["accuracy"] for m in table["models"]} for name, table in found["tables"].items()}
    )
    assert list(scores) == ["a", "b", "c"] and "cannot find a difference" in found["verdict"]
    ranks = {each["name"]: each["rank"] for each in found["models"]}
    assert ranks == pytest.approx(scores.rank(ascending=False).mean(axis=1).to_dict())
    (recorded,) = series()
    assert [each.dataset.schema().group for each in recorded] == ["field_a", None, None]
    assert "Average rank" in zayan(line)[1]


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("--models knn,forrest", "no model called 'forrest'"),
        ("--models ,", "at least one model"),
        ("--models knn --loss both", "None of these models has a class-weighted loss"),
        ("--models zayan,zayan_paper --preset paper", "are one model"),
        ("--trials -1", "number of trials"),
        ("--folds 1", "number of folds"),
        ("--folds -2", "number of folds"),
        ("--limit nan", "time limit"),
        ("--pca -3", "components must be 0 or more"),
        ("--label-noise 50", "from 0 to 1"),
        ("a/rows.csv", "given twice"),
        ("b/rows.csv --test c/rows.csv", "once for each table"),
        ("b/rows.csv --target colour", "colour"),
        ("b/rows.csv --group plot", "None of the tables has a column called 'plot'"),
    ],
)
def test_bad_options_are_one_sentence_before_any_fit(zayan, fitted, line, said):
    code, out, err = zayan(f"a/rows.csv --target cover {line}")
    assert (code, out, fitted) == (2, "", []) and said in err and err.count("\n") == 1


def test_urban_on_its_own_split(real_data):
    urban = real_data / "urban"
    found = compare_models(urban / "training.csv", "class", test=urban / "testing.csv", models=QUICK)
    right = (507 * found.accuracy).round()
    assert (right["naive_bayes"], right["knn"]) == (401, 367)  # 79.09% and 72.39%
    assert abs(right["logistic"] - 358) <= 2  # 70.61%; it stops unconverged, so the CPU's rounding counts


def test_the_command_freezes_the_test_set(zayan):
    """Other features make other rows copies, so a set that was drawn again would be another."""
    assert zayan("a/rows.csv --target cover --models knn")[0] == 0
    assert len(query("SELECT key FROM test_sets")) == 1
