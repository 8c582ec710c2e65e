import pytest

from zayan_core.experiments import workers
from zayan_core.experiments.samples import Samples
from zayan_core.workspace.partition import partition


@pytest.fixture
def samples(dataset_of, survey):
    return Samples.of(partition(dataset_of(survey)))


@pytest.fixture
def fitted(monkeypatch):
    """The tasks that are really fitted in this process."""
    tasks, perform = [], workers.perform
    monkeypatch.setattr(workers, "perform", lambda task, *rest: tasks.append(task) or perform(task, *rest))
    return tasks
