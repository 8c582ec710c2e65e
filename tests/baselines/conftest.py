import pandas as pd
import pytest

from zayan_core.baselines.registry import MODELS


@pytest.fixture(scope="session")
def urban(real_data):
    """Fit a model on Urban's 168 training rows, and count how many of the 507 test rows it gets right."""
    train, test = (pd.read_csv(real_data / f"urban/{part}.csv") for part in ("training", "testing"))

    def right(name, **params):
        model = MODELS[name].build(params, seed=42, device="cpu")
        model.fit(train.drop(columns="class"), train["class"])
        proba = model.predict_proba(test.drop(columns="class"))
        return (model.classes_[proba.argmax(axis=1)] == test["class"]).sum()

    return right
