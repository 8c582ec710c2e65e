"""ZAYAN as a scikit-learn estimator."""

import copy
import inspect
import warnings
from collections.abc import Callable
from dataclasses import asdict
from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from sklearn.base import BaseEstimator, ClassifierMixin, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags, check_random_state
from sklearn.utils.validation import check_consistent_length, check_is_fitted

from zayan_core.applicability.area import Area
from zayan_core.applicability.shifts import feature_shifts
from zayan_core.applicability.weights import sensitivity
from zayan_core.config import SETTINGS, Settings
from zayan_core.errors import UnseenCategoryWarning, ZayanError
from zayan_core.inputs import as_frame, classes_from_json, classes_to_json, encode_labels, validation_rows
from zayan_core.model.devices import choose_device, explain_memory_errors, side_by_side, threads_for
from zayan_core.model.network import Network, restore_network
from zayan_core.model.training import TrainingData, train
from zayan_core.modelfile import read_model, write_model
from zayan_core.presets import check_names, resolve_settings
from zayan_core.progress import Callback, Progress
from zayan_core.tables.preprocess import Preprocessor

_AREA = "applicability"  # its key in a model file, and the prefix of its arrays
_WEIGHING_WORK = 2 * 10**11  # multiply-adds for the features' importances: a few seconds


def _with_settings(init: Any) -> Any:
    """Spell out `**settings` in the signature, where scikit-learn and `help` look for parameters."""
    *named, _ = inspect.signature(init).parameters.values()
    settings = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in SETTINGS]
    init.__signature__ = inspect.Signature([*named, *settings])
    return init


class ZayanClassifier(ClassNamePrefixFeaturesOutMixin, ClassifierMixin, TransformerMixin, BaseEstimator):
    """Feature-level contrastive pretraining, then a Transformer.

        model = ZayanClassifier(random_state=0).fit(X, y)
        ZayanClassifier("paper", gamma=0).fit(X, y, groups=fields)

    Parameters:
        preset: "fast", "paper", or a column of the paper's Table A.1 such as "paper-urban".
        device: "auto", "cpu", "cuda" or "cuda:N".
        random_state: On a CPU, the same seed gives the same model.
        settings: Any field of `Settings`. None takes the preset's value.

    Attributes:
        feature_embeddings_: Z, one unit vector a feature.
        history_: The loss curves, one row a point.
        settings_: The value that each setting had.
        metadata_: Any JSON, saved with the model. The app keeps the column roles there.
        area_: What `fit_applicability` learned, or None.
    """

    @_with_settings
    def __init__(
        self, preset: str = "fast", *, device: str = "auto", random_state: Any = None, **settings: Any
    ) -> None:
        check_names(settings)
        self.preset, self.device, self.random_state = preset, device, random_state
        for name in SETTINGS:
            setattr(self, name, settings.get(name))

    def fit(
        self,
        X: Any,
        y: Any,
        *,
        groups: Any = None,
        X_unlabelled: Any = None,
        callback: Callback | None = None,
    ) -> Self:
        """Train on numbers, categories and missing cells. A fit that fails leaves the estimator as it was.

        `groups` keeps related rows on one side of the validation split. `X_unlabelled` takes part in
        pretraining. `callback` hears of every step, and may raise `TrainingStopped`.
        """
        frame = as_frame(X)
        classes, labels = encode_labels(y, frame)
        settings = resolve_settings(
            self.preset, {name: getattr(self, name) for name in SETTINGS}, *frame.shape
        )
        device, seed = (
            choose_device(self.device),
            int(check_random_state(self.random_state).randint(2**31 - 1)),
        )
        held = validation_rows(frame, labels, groups, settings.validation_share, seed)
        preprocessor = Preprocessor.fit(frame, np.flatnonzero(~held), robust=settings.scaling == "robust")
        rows = preprocessor.transform(frame)
        if X_unlabelled is not None and len(X_unlabelled):
            unlabelled = as_frame(X_unlabelled, preprocessor.names, by_name=isinstance(X, pd.DataFrame))
            rows = np.concatenate([rows, preprocessor.transform(unlabelled)])
        points: list[dict[str, Any]] = []

        def report(progress: Progress) -> None:
            if progress.metrics:
                points.append(progress.point)
            if callback:
                callback(progress)

        with explain_memory_errors(), torch.enable_grad():
            arrays = (rows, labels, held, preprocessor.owners, preprocessor.quantities)
            data = TrainingData(len(classes), *(torch.from_numpy(array).to(device) for array in arrays))
            network = train(data, settings, seed, report).cpu()
        self.history_ = pd.DataFrame(points)
        self.metadata_: dict[str, Any] = {}
        return self._adopt(network, preprocessor, classes, named=isinstance(X, pd.DataFrame))

    def _adopt(self, network: Network, preprocessor: Preprocessor, classes: np.ndarray, named: bool) -> Self:
        self.network_, self.preprocessor_, self.classes_ = network, preprocessor, classes
        self.settings_, self.feature_embeddings_ = network.settings, network.z.numpy().copy()
        self.n_features_in_ = len(preprocessor.names)
        self.area_: Area | None = None
        self._n_features_out = self.settings_.members * self.settings_.emb_dim
        self.__dict__.pop("feature_names_in_", None)
        if named:
            self.feature_names_in_ = np.array(preprocessor.names, dtype=object)
        return self

    def predict_proba(self, X: Any) -> np.ndarray:
        """One column for each of `classes_`. A DataFrame's columns are matched by name."""
        proba = self._apply(Network.probabilities, X).astype(float)
        if not np.isfinite(proba).all():
            raise ZayanError("This model is damaged: its weights give no probabilities.")
        return proba / proba.sum(axis=1, keepdims=True)

    def predict(self, X: Any) -> np.ndarray:
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    def transform(self, X: Any) -> np.ndarray:
        """Row embeddings: each member's pooled tokens (Eq. 9), side by side."""
        return self._apply(Network.row_embeddings, X)

    def _apply(self, method: Callable[[Network, torch.Tensor], torch.Tensor], X: Any) -> np.ndarray:
        frame = self._frame(X)
        for sentence in self.preprocessor_.unseen(frame):
            warnings.warn(sentence, UnseenCategoryWarning, stacklevel=3)
        device = choose_device(self.device)
        with explain_memory_errors(), threads_for(self.network_.work(self.settings_.batch_size)) as cores:
            on_cpu, rows = device.type == "cpu", torch.from_numpy(self.preprocessor_.transform(frame))
            network = self.network_ if on_cpu else copy.deepcopy(self.network_).to(device)
            return side_by_side(partial(method, network), rows, cores if on_cpu else 1).cpu().numpy()

    def _frame(self, X: Any) -> pd.DataFrame:
        check_is_fitted(self)
        return as_frame(X, self.preprocessor_.names, by_name=hasattr(self, "feature_names_in_"))

    def fit_applicability(self, X: Any, y: Any, *, groups: Any = None) -> Self:
        """Learn where the fitted model can be trusted, from the rows and groups that it was fitted on."""
        frame = self._frame(X)
        frame, labels = self.preprocessor_.select(frame), encode_labels(y, frame)[1]
        check_consistent_length(frame, groups)
        with warnings.catch_warnings(action="ignore", category=UnseenCategoryWarning):
            weights = sensitivity(self.predict_proba, frame, _WEIGHING_WORK // self.row_work())
        self.area_ = Area.fit(frame, labels, weights, groups)
        return self

    def applicability(self, X: Any) -> pd.DataFrame:
        """Each row's `dissimilarity` from the training rows, and whether the model is `applicable` to it."""
        return self._area().assess(self._frame(X))

    def feature_shifts(self, X: Any) -> pd.DataFrame:
        """How each feature of these rows differs from the training rows', the most worrying first."""
        return feature_shifts(self._area(), self._frame(X))

    def _area(self) -> Area:
        check_is_fitted(self)
        if self.area_ is None:
            raise ZayanError("This model holds no training rows to compare with; call fit_applicability.")
        return self.area_

    def row_work(self) -> int:
        """Roughly the multiply-adds that predicting one row takes."""
        settings = self.settings_
        tokenizing = self.n_features_in_ * settings.emb_dim * (settings.bins + 1)
        return settings.members * (self.network_.work(1) + tokenizing)

    def save(self, path: Path | str, *, training_rows: bool = False) -> None:
        """Write one safetensors file, which `load_model` opens on any device.

        Only with `training_rows` does it hold any: those that `applicability` needs, without their labels.
        """
        check_is_fitted(self)
        content = {
            "preset": self.preset,
            "random_state": int(self.random_state)
            if isinstance(self.random_state, int | np.integer)
            else None,
            "chosen": [name for name in SETTINGS if getattr(self, name) is not None],
            "settings": asdict(self.settings_),
            "preprocessing": asdict(self.preprocessor_),
            "named": hasattr(self, "feature_names_in_"),
            "classes": classes_to_json(self.classes_),
            "history": self.history_.to_dict("list"),
            "metadata": self.metadata_,
        }
        arrays = {name: array.numpy() for name, array in self.network_.state_dict().items()}
        if training_rows:
            parts, content[_AREA] = self._area().to_parts()
            arrays |= {f"{_AREA}.{name}": array for name, array in parts.items()}
        write_model(Path(path), arrays, content)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


def load_model(path: Path | str, device: str = "auto") -> ZayanClassifier:
    """Open a file that `ZayanClassifier.save` wrote."""
    arrays, content = read_model(Path(path))
    parts = {name.partition(".")[2]: arrays.pop(name) for name in list(arrays) if name.startswith(_AREA)}
    try:
        chosen = {name: content["settings"][name] for name in content["chosen"]}
        model = ZayanClassifier(
            content["preset"], device=device, random_state=content["random_state"], **chosen
        )
        classes, preprocessor = (
            classes_from_json(content["classes"]),
            Preprocessor(**content["preprocessing"]),
        )
        network = restore_network(arrays, len(classes), Settings(**content["settings"]))
        network.probabilities(torch.zeros(1, len(preprocessor.owners)))  # the parts must fit each other
        model.history_, model.metadata_ = pd.DataFrame(content["history"]), dict(content["metadata"])
        model._adopt(network, preprocessor, classes, content["named"])
        if _AREA in content:
            model.area_ = Area.from_parts(parts, content[_AREA])
            model.area_.scaling.select(pd.DataFrame(columns=preprocessor.names))
        return model
    except (LookupError, TypeError, ValueError, AttributeError, RuntimeError, OverflowError) as error:
        raise ZayanError("This model file is damaged: its parts do not fit together.") from error
