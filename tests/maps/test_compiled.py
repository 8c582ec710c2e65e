import numpy as np
import pytest

from zayan_core import ZayanClassifier
from zayan_core.model.compiled import CompiledNetwork, can_compile


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"num_layers": 3, "nhead": 2, "attention_dim": 6, "emb_dim": 10, "ff_dim": 7, "head_dim": 5},
        {"tokens": 0, "bins": 0, "learned_offset": False, "members": 1, "attention_dim": 0, "head_dim": 0},
        {"tokens": 1, "members": 7, "positional": False, "scaling": "standard", "ff_dim": 301},
    ],
)
def test_it_computes_what_torch_does(survey, settings):
    X = survey[["red", "nir", "slope", "soil"]]
    model = ZayanClassifier(random_state=0, steps=25, cl_epochs=2, **settings).fit(X, survey["cover"])
    compiled = CompiledNetwork(model.network_)
    for rows in (X, X[:1], X[:65].assign(nir=1e9, red=np.nan)):
        found = compiled.probabilities(model.preprocessor_.transform(rows))
        np.testing.assert_allclose(found, model.predict_proba(rows), atol=2e-5)


@pytest.mark.parametrize("settings", [{"pre_norm": False}, {"num_layers": 0}])
def test_other_networks_are_left_to_torch(survey, settings):
    model = ZayanClassifier(steps=1, cl_epochs=0, **settings).fit(survey[["nir"]], survey["cover"])
    assert not can_compile(model.network_)
