import pytest

from zayan_core.jobs import experiment as job
from zayan_core.jobs import runner
from zayan_core.tables.schema import Role
from zayan_core.workspace.datasets import add_dataset
from zayan_core.workspace.experiments import get_experiment, list_experiments
from zayan_core.workspace.jobs import end_job
from zayan_core.workspace.runs import Plan, list_runs

PLAN = Plan(settings={"steps": 10, "cl_epochs": 2})


@pytest.fixture
def dataset(dataset_of, survey, monkeypatch):
    monkeypatch.setattr(runner, "launch", runner.run_job)
    add_dataset(stored := dataset_of(survey))
    return stored


def conduct(kind, dataset, **options):
    experiment, job_id = job.add(kind, kind, dataset, PLAN, {"folds": 2} | options)
    runner.run_job(job_id)
    return experiment


def button(app, label):
    return next(each for each in app.button if each.label == label)


def open_tabs(app, key):
    for label in [
        tab.label
        for tab in app.tabs
        if tab.label not in ("General", "Pretraining", "Network", "Training", "Regularisation")
    ]:
        app.session_state[key] = label
        assert not app.run().exception
        assert not app.error
        yield label


@pytest.mark.parametrize("name", ["ablations", "tuning"])
def test_the_time_is_shown_before_starting(name, dataset, open_page):
    assert any("fits" in each.value and "roughly" in each.value for each in open_page(name).caption)
    assert not list_experiments()


@pytest.mark.parametrize(
    "study",
    [
        {"only": ["masking"]},
        {"sweep": [["gamma", [0.0, 1.0]]]},
        {"sweep": [["gamma", [0.0]], ["bins", [0, 4]]]},
    ],
)
def test_a_variant_is_shown_and_can_be_trained(study, dataset, open_page):
    conduct("ablation", dataset, **study)
    app = open_page("ablations")
    assert "The full model is right on" in app.info[0].value
    assert "Table" in list(open_tabs(app, "ablation-tab"))
    button(open_page("ablations"), "Train this variant as a run").click().run()
    (run,) = list_runs().values()
    assert run.scored
    assert PLAN.settings.items() < run.plan.settings.items()


def test_a_value_that_cannot_be_swept_is_named_and_the_results_stay(dataset, open_page):
    conduct("ablation", dataset, only=["masking"])
    app = open_page("ablations")
    app.session_state["study"] = "sweep"
    next(each for each in app.run().text_input if each.label == "Values").set_value("warm").run()
    assert "tau must be a number" in app.error[0].value
    assert app.info


def test_a_search_shows_its_test_scores_and_every_tab(dataset, open_page):
    conduct("tuning", dataset, trials=8)
    app = open_page("tuning")
    assert [each.label for each in app.metric][:3] == ["Tuned", "Untuned", "Change"]
    assert len(list(open_tabs(app, "tuning-tab"))) == 5


def test_a_stopped_cross_validation_resumes_on_the_train_page(dataset, open_page):
    experiment, job_id = job.add("cv", "2 folds", dataset, PLAN, {"folds": 2})
    end_job(job_id, "stopped")
    app = button(open_page("train"), "Resume").click().run()
    assert get_experiment(experiment.id).finished
    assert "cross\\-validation the model is right on" in app.info[0].value


def test_an_experiment_says_when_its_table_has_changed(dataset, open_page):
    conduct("cv", dataset)
    assert not open_page("train").warning
    add_dataset(dataset.with_role("soil", Role.ignored))
    assert "have changed since" in open_page("train").warning[0].value


def test_a_click_on_a_curve_can_choose_the_full_model(dataset, open_page):
    experiment = conduct("ablation", dataset, curve="label-noise")
    app = open_page("ablations")
    app.session_state[f"variant-{experiment.id}"] = 0
    assert app.run().selectbox(f"variant-{experiment.id}").value == 0
    assert app.metric[0].value == f"{experiment.findings().tables['variants'].at[0, 'accuracy']:.1%}"
