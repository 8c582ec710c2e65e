import html
import json
import re
from dataclasses import replace

import pytest

from zayan_core.cli import main
from zayan_core.config import SETTINGS
from zayan_core.jobs import experiment
from zayan_core.jobs.runner import run_job
from zayan_core.labelling import setup
from zayan_core.report.methods import methods
from zayan_core.workspace import answers, studies
from zayan_core.workspace.results import load_results
from zayan_core.workspace.run_rows import load_rows
from zayan_core.workspace.runs import Plan, add_run


@pytest.fixture
def run(dataset_of, survey, train_run):
    return train_run(dataset_of(survey), gamma=0.37)


@pytest.fixture
def report(tmp_path):
    """The file without Plotly's own script."""

    def write(*flags):
        assert main(["report", "--out", str(tmp_path / "report.html"), *flags]) == 0
        return (tmp_path / "report.html").read_text("utf-8").rpartition("</head>")[2]

    return write


def words(page):
    return " ".join(html.unescape(re.sub(r"<script.*?</script>|<[^>]*>", " ", page, flags=re.DOTALL)).split())


def test_it_tells_of_the_data_the_scores_and_the_settings(run, report):
    import torch

    text, results = words(report()), load_results(run)
    crop = results.confusion.loc["crop"]
    expected = [
        run.dataset.source.digest,
        "crop 64 16",
        f"Overall accuracy {results.accuracy['value']:.1%}",
        f"crop {' '.join(map(str, crop))} 16 {crop['crop'] / 16:.1%}",
        "Feature importance",
        "gamma 0.37 *",
        f"torch {torch.__version__.partition('+')[0]}",
    ]
    assert [part for part in expected if part not in text] == []
    assert "Experiments" not in text and "Human vs model" not in text


def test_the_methods_follow_the_real_settings(run):
    rows, results = load_rows(run), load_results(run)
    usual = methods(run, rows, results)
    changes = {
        "cl_epochs": 0,
        "gamma": 0.0,
        "members": 1,
        "epochs": 7,
        "calibrate": False,
        "class_weighted": True,
    }
    other = methods(run, rows, replace(results, settings=results.settings | changes))
    for part in ("for 5 steps", "γ = 0.37", "4 Transformers", "trained for 60 steps", "calibrate"):
        assert part in usual and part not in other
    for part in ("not pretrained", "7 epochs", "class-weighted"):
        assert part in other and part not in usual


def test_every_choice_of_a_setting_has_words_of_its_own(run):
    rows, results = load_rows(run), load_results(run)
    for name in ("contrast", "scaling", "optimiser"):
        choices = (
            replace(results, settings=results.settings | {name: each}) for each in SETTINGS[name].allowed
        )
        assert len({methods(run, rows, each) for each in choices}) == len(SETTINGS[name].allowed)


def test_a_study_is_scored_only_once_it_is_closed(run, report):
    study = setup.start_study(run, setup.Draw(rows=10))
    person, key = answers.invite(study.id), studies.load_key(study)
    answers.introduce(person, "Script Q", False)
    before = report()
    given = [answers.Answer(row, int(label)) for row, label in key.rows["truth"].items()]
    answers.add_sheet(study.id, "Script Q", False, given)
    page = report()
    assert "is still open" in page and "Script Q" not in page
    assert words(page).partition("UTC. The model")[2] == words(before).partition("UTC. The model")[2] != ""
    studies.close_study(study.id)
    closed = report()
    assert "Script Q 10 of 10 answered 100.0%" in words(closed)
    assert not [secret for secret in (person.token, *key.rows.index) if secret in page + closed]


def test_it_has_the_finished_experiments_on_its_own_dataset(run, report):
    plan = Plan(settings={"steps": 10, "cl_epochs": 1})
    same, other = run.dataset.with_role("red", "numeric"), run.dataset.with_role("red", "ignored")
    made = {
        name: experiment.add("cv", name, each, plan, {"folds": 2})
        for name, each in (("same", same), ("other", other))
    }
    made["tuned"] = experiment.add("tuning", "search", same, plan, {"folds": 2, "trials": 2})
    made["rivals"] = experiment.add("compare", "rivals", same, plan, {"models": ["naive_bayes", "knn"]})
    made["parts"] = experiment.add("ablation", "parts", same, plan, {"folds": 2, "only": ["masking"]})
    for _, job_id in made.values():
        run_job(job_id)
    experiment.add("cv", "waiting", same, plan, {"folds": 3})
    text = words(report())
    assert all(made[name][0].findings().note in text for name in ("same", "tuned", "rivals", "parts"))
    assert "not this run's settings" in text and "The best trial had t_lr = " in text
    assert re.findall(r"Cross-validation: (\w+)", text) == ["same"]
    assert "Left out: 1 unfinished experiment" in text


def test_a_run_from_before_versions_were_recorded_claims_none(run, report):
    values = json.loads((path := run.folder / "results.json").read_text())
    del values["versions"]
    path.write_text(json.dumps(values))
    assert "They were not recorded" in report()


def test_bad_requests_get_one_sentence(tmp_path, capsys):
    (table := tmp_path / "samples.csv").write_text("mine")
    uploaded, out = add_run("uploaded", None, Plan()), str(tmp_path / "report.html")
    for flags, reason in [
        (["--out", out], "no scored run"),
        (["--out", out, "--run", "9"], "no run 9"),
        (["--out", out, "--run", str(uploaded.id)], "no test rows"),
        (["--out", str(table)], "must end in .html"),
    ]:
        assert main(["report", *flags]) == 2
        assert reason in capsys.readouterr().err
    assert table.read_text() == "mine"


def test_many_classes_are_drawn_rather_than_tabled(dataset_of, survey, train_run, report):
    train_run(dataset_of(survey.assign(cover=[f"class {row % 24}" for row in range(240)])), steps=5)
    page = report()
    assert 'class="matrix' not in page and "Reference class (the label)" in page
    assert "no better than guessing" in page
