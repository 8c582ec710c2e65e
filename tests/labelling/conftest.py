import pytest

from tests.labelling.scripted import BRIEFLY
from zayan_core.labelling.setup import Draw, start_study


@pytest.fixture
def run(train_run, dataset_of, survey):
    return train_run(dataset_of(survey), **BRIEFLY)


@pytest.fixture
def study(run):
    return start_study(run, Draw(rows=30))
