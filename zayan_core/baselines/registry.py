"""Every model that can be compared, by its name on the command line. Imports neither torch nor scikit-learn.

    model = MODELS["knn"].build({"n_neighbors": 3}, seed=0).fit(X, y, groups=fields)

To add a model, write a `Baseline` (see `base.py`) and give it an entry in a catalogue.
"""

from zayan_core.baselines import catalogue, neural_catalogue
from zayan_core.baselines.entry import Limits, Model
from zayan_core.errors import ZayanError

__all__ = ["MODELS", "NOT_IMPLEMENTED", "Limits", "Model", "default_models", "get_model"]

MODELS: dict[str, Model] = {
    model.name: model
    for models in (
        catalogue.ZAYAN,
        catalogue.CLASSICAL,
        catalogue.BOOSTING,
        neural_catalogue.OWN,
        neural_catalogue.DEEP,
        neural_catalogue.PRETRAINED,
    )
    for model in models
}

# The papers' other baselines: each label, and why it is not here.
NOT_IMPLEMENTED: dict[str, str] = {
    "TANDEM": "The paper gives its sizes, but too little of its gates, tree and losses to build it.",
    "ProtoGate": "The paper describes it in outline, and gives neither its losses nor its settings.",
    "TabPFN v1": "It is its pretrained weights, which the paper cannot supply; TabPFN v2 replaces it.",
}


def get_model(name: str) -> Model:
    if name not in MODELS:
        raise ZayanError(f"There is no model called {name!r}; choose from {', '.join(MODELS)}.")
    return MODELS[name]


def default_models(rows: int = 0) -> list[str]:
    """The models to compare unasked on this many training rows: those that are installed and quick."""
    return [
        name
        for name, model in MODELS.items()
        if model.default and model.installed and rows <= (model.quick_rows or rows)
    ]
