import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest


@pytest.fixture(scope="session")
def real_data():
    """The folder of published tables that cannot ship with the project."""
    folder = os.environ.get("ZAYAN_TEST_DATA")
    if not folder or not Path(folder).is_dir():
        pytest.skip("ZAYAN_TEST_DATA does not name a folder of test tables")
    return Path(folder)


@pytest.fixture(scope="session")
def manual():
    """The first example in a language on a page of the docs."""

    def example(page, language):
        text = (Path(__file__).parents[1] / f"docs/{page}.md").read_text("utf-8")
        return re.search(f"```{language}\n(.*?)```", text, re.DOTALL)[1]

    return example


@pytest.fixture(autouse=True)
def home(tmp_path, monkeypatch):
    """Give each test an empty workspace, and keep it out of the user's own."""
    monkeypatch.setenv("ZAYAN_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("ZAYAN_WORKERS", "0")  # experiments fit in the test's process, which has torch loaded
    return tmp_path / "home"


@pytest.fixture(scope="session")
def survey():
    """240 samples in three classes, with a category, missing cells and an id. `nir` and `soil` tell
    the class."""
    rng = np.random.default_rng(0)
    code = np.arange(240) % 3
    frame = pd.DataFrame(
        {
            "sample_id": [f"{number:04d}" for number in range(240)],
            "red": rng.normal(0.2, 0.05, 240).round(4),
            "nir": (0.3 + 0.3 * (code == 0) + rng.normal(0, 0.06, 240)).round(4),
            "slope": rng.gamma(2, 4, 240).round(2),
            "soil": np.where(code == 1, "clay", rng.choice(["sand", "loam"], 240)),
            "cover": np.array(["forêt", "crop", "water"])[code],
        }
    )
    frame.loc[::11, "slope"] = np.nan
    return frame


@pytest.fixture
def dataset_of():
    """Store a DataFrame, and perhaps a test one, as the app stores uploads."""
    from zayan_core.workspace.datasets import Dataset, Source

    def make(frame, test=None, target="cover", **choices):
        def source(rows, name):
            return Source.store(rows.to_csv(index=False).encode(), name)

        tested = None if test is None else source(test, "test.csv")
        return Dataset("survey", source(frame, "survey.csv"), tested, target, **choices)

    return make


@pytest.fixture
def train_run():
    """Train a dataset in this process, briefly, and return the finished run."""
    from zayan_core.jobs.runner import run_job
    from zayan_core.jobs.start import add_training
    from zayan_core.workspace.datasets import add_dataset
    from zayan_core.workspace.runs import Plan, get_run

    def train(dataset, **settings):
        add_dataset(dataset)
        run, job_id = add_training(dataset, Plan(settings={"steps": 60, "cl_epochs": 5} | settings))
        run_job(job_id)
        return get_run(run.id)

    return train
