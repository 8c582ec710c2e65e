import json
from dataclasses import asdict

import numpy as np
import pytest

from zayan_core import ZayanError
from zayan_core.cli import main
from zayan_core.config import SETTINGS, Settings
from zayan_core.experiments import ablation
from zayan_core.experiments.runner import Runner, last
from zayan_core.experiments.samples import Samples
from zayan_core.experiments.sweeps import parse_values, usual_values
from zayan_core.experiments.switches import DEPARTURE, switches
from zayan_core.experiments.tasks import Task
from zayan_core.experiments.variants import table_variants
from zayan_core.presets import resolve_settings
from zayan_core.workspace.partition import partition
from zayan_core.workspace.runs import Plan

BRIEF = Plan(settings={"steps": 40, "cl_epochs": 3})


def ablate(samples, plan=BRIEF, **options):
    with Runner(samples) as runner:
        return last(ablation.run(runner, plan, **{"folds": 2} | options))


@pytest.mark.parametrize(
    "plan",
    [
        Plan(settings={"steps": 6, "cl_epochs": 3, "tokens": 2}),
        Plan("paper", settings={"epochs": 1, "cl_epochs": 3, "ff_dim": 32, "emb_dim": 16}),
    ],
    ids=["fast", "paper"],
)
def test_every_switch_changes_what_is_computed(plan, dataset_of, survey):
    frame = survey.assign(cover=survey["cover"].where(survey.index < 100))
    samples = Samples.of(partition(dataset_of(frame)))
    variants = table_variants(plan, samples.shape, None, unlabelled=True)
    with Runner(samples) as runner:
        outcomes = runner.fit([Task(each.candidate, samples.test_split, 0) for each in variants])
    assert len(variants) >= (35 if plan.preset == "fast" else 13)
    assert [outcome.error for outcome in outcomes if outcome.error] == []
    answers = [outcome.proba.tobytes() for outcome in outcomes]
    assert [
        each.name for each, answer in zip(variants, answers, strict=True) if answers.count(answer) > 1
    ] == []


@pytest.mark.parametrize("shape", [(200, 10), (200, 100), (5000, 10), (3000, 600)])
def test_undoing_all_of_fasts_departures_gives_the_published_model(shape):
    fast = resolve_settings("fast", {}, *shape)
    undone = asdict(fast)
    for switch in switches("fast", fast).values():
        if switch.section == DEPARTURE or switch.changes == {"emb_dim": Settings().emb_dim}:
            undone |= switch.changes
    assert Settings(**undone) == Settings()


def test_variants_share_folds_and_seeds_and_are_paired_with_the_full_model(samples, fitted):
    findings = ablate(samples, sweep=[["t_lr", [1e-7, 0.012, 0.0121]]], folds=4)
    assert len(fitted) == 12  # 0.012 is the full model's own value
    assert len({(task.split.digest, task.seed) for task in fitted}) == 4
    full, crippled, same, close = (line for _, line in findings.tables["variants"].iterrows())
    assert (crippled["verdict"], same["verdict"], close["verdict"]) == (
        ablation.WORSE,
        ablation.SAME,
        ablation.NOISE,
    )
    assert crippled["change"] == pytest.approx(crippled["accuracy"] - full["accuracy"])
    by_class = findings.tables["classes"].query("variant == 1")
    assert np.average(by_class["change"], weights=by_class["rows"]) == pytest.approx(crippled["change"])
    assert "Clearly worse: “Learning rate 1e-07”" in findings.note
    assert "For 1 of 2 variants the difference is within noise" in findings.note


def test_the_scarcity_curve_has_each_model_at_each_size_that_the_classes_allow(samples, fitted):
    variants = ablate(samples, Plan(settings={"steps": 10, "cl_epochs": 2}), curve="labels").tables[
        "variants"
    ]
    assert list(variants["x"].unique()) == ["2", "5", "10", "20", "All"]
    assert {"Full model", "No pretraining", "Random forest"} <= set(variants["y"])
    assert (variants["x"] == variants["x"][variants["against"]].to_numpy()).all()
    forest = variants[variants["y"] == "Random forest"]["accuracy"]
    assert forest.iloc[0] < forest.iloc[-1]


@pytest.mark.parametrize("preset", ["fast", "paper"])
def test_any_setting_can_be_swept(preset):
    for name in SETTINGS:
        assert len(set(usual_values(name, Plan(preset), (500, 30)))) >= 2, name


def test_typed_values_are_read_or_refused():
    assert parse_values("tau", "0.5; 1e-1,0.5  2") == [0.1, 0.5, 2.0]
    assert parse_values("positional", "ON off") == [False, True]
    for name, text in (("tau", "warm"), ("tau", "nan"), ("bins", "2.5"), ("bins", ""), ("taux", "1")):
        with pytest.raises(ZayanError, match=name):
            parse_values(name, text)


def test_the_commands(survey, tmp_path, capsys):
    survey.to_csv(path := tmp_path / "survey.csv", index=False)
    common = [str(path), "--target", "cover", "--folds", "2", "--steps", "30", "--cl-epochs", "2"]

    def printed(*arguments):
        assert main([*arguments, *common, "--json"]) == 0
        return json.loads(capsys.readouterr().out)

    table = printed("ablate", "--only", "pretraining,masking")["variants"]
    assert [each["name"] for each in table] == ["Full model", "No masking", "No pretraining"]
    cv = printed("cv")
    assert cv["accuracy"] == table[0]["accuracy"] == pytest.approx(np.mean(cv["folds"]))
    assert cv["interval"][0] < cv["accuracy"] > 0.8
    grid = printed("ablate", "--sweep", "gamma=0,1", "--sweep", "positional")["variants"]
    assert grid[-1]["settings"] == {"gamma": 1, "positional": True}
    assert len(grid) == 5
    for bad in (
        ["--only", "wings"],
        ["--sweep", "nhead=7"],
        ["--sweep", "tau", "--curve", "labels"],
        ["--repeats", "0"],
    ):
        assert main(["ablate", *common, *bad]) == 2
        assert len(capsys.readouterr().err.splitlines()) == 1
