"""The models that are measured, each at its library's defaults, behind scikit-learn's interface."""

import contextlib
import io
import json
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

PEERS = ("catboost", "lightgbm", "xgboost", "random_forest", "realmlp", "authors")


class Authors:
    """The authors' `zayan` package at the sizes in its README. It has no `predict` and no seed of its own."""

    def __init__(self, seed: int, device: str, epochs: int = 30) -> None:
        self.seed, self.device, self.epochs = seed, device, epochs

    def fit(self, X: np.ndarray, y: np.ndarray) -> Self:
        import torch
        from zayan import ZAYAN

        torch.manual_seed(self.seed)
        self.classes_, codes = np.unique(y, return_inverse=True)
        sizes = {"nhead": 4, "num_layers": 2}
        self.model = ZAYAN({"emb_dim": 128}, sizes, num_classes=len(self.classes_), device=self.device)
        with contextlib.redirect_stdout(io.StringIO()):
            self.model.fit(X, codes, cl_epochs=50, t_epochs=self.epochs, batch_size=32)
        return self

    def predict_proba(self, X: np.ndarray) -> np.ndarray:
        import torch

        with torch.no_grad():
            logits, _ = self.model.zt.eval()(torch.tensor(X, dtype=torch.float32), self.model.Z)
        return logits.softmax(dim=1).cpu().numpy()


class Prepared:
    """A model behind a preprocessing step, for peers that a scikit-learn Pipeline will not take."""

    def __init__(self, prepare: Any, model: Any) -> None:
        self.prepare, self.model = prepare, model

    def fit(self, X: pd.DataFrame, y: np.ndarray) -> Self:
        self.model.fit(self.prepare.fit_transform(X), y)
        self.classes_ = np.unique(y)
        return self

    def predict_proba(self, X: pd.DataFrame) -> np.ndarray:
        return self.model.predict_proba(self.prepare.transform(X))


def _dense() -> Any:
    """Median-filled z-scores and one-hot categories, for peers that take plain numbers only."""
    one_hot = OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_column_transformer(
        (one_hot, make_column_selector(dtype_include="category")),
        remainder=make_pipeline(SimpleImputer(strategy="median"), StandardScaler()),
    )


def _categories_as_text(X: pd.DataFrame) -> pd.DataFrame:
    """CatBoost refuses missing or fractional category values."""
    return X.assign(**{name: X[name].cat.codes.astype(str) for name in X.select_dtypes("category")})


def make_model(name: str, X: pd.DataFrame, seed: int, device: str) -> Any:
    """Build a peer, or ours from `zayan` or `zayan:SETTING=VALUE:...`, such as `zayan:preset=paper`."""
    kind, *pairs = name.split(":")
    options = {key: _value(value) for key, value in (pair.split("=") for pair in pairs)}
    match kind:
        case "zayan":
            from zayan_core import ZayanClassifier

            return ZayanClassifier(random_state=seed, device=device, **options)
        case "catboost":
            from catboost import CatBoostClassifier

            categories = list(X.select_dtypes("category"))
            model = CatBoostClassifier(
                random_seed=seed, cat_features=categories, verbose=False, allow_writing_files=False, **options
            )
            return Prepared(FunctionTransformer(_categories_as_text), model)
        case "lightgbm":
            from lightgbm import LGBMClassifier

            return LGBMClassifier(random_state=seed, verbose=-1)
        case "xgboost":
            from xgboost import XGBClassifier

            return XGBClassifier(random_state=seed, enable_categorical=True)
        case "random_forest":
            return Prepared(_dense(), RandomForestClassifier(random_state=seed, n_jobs=-1))
        case "realmlp":
            from pytabkit import RealMLP_TD_Classifier

            return Prepared(_dense(), RealMLP_TD_Classifier(random_state=seed, device=device))
        case "authors":
            return Prepared(_dense(), Authors(seed, device, **options))
    raise SystemExit(f"Unknown model {kind!r}; choose from zayan, {', '.join(PEERS)}.")


def _value(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError:
        return text
