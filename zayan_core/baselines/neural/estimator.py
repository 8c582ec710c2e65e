"""A network and the training loop as a scikit-learn estimator."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from typing import Any, ClassVar

import numpy as np
import torch

from zayan_core.baselines.base import Baseline
from zayan_core.baselines.neural.loop import Network, Schedule, Training, log_probabilities, seeded, train
from zayan_core.model.devices import choose_device, explain_memory_errors


class Neural(Baseline):
    """Those of `params` that are fields of `Schedule` go to the loop, and the rest to `network`.

    Attributes:
        losses_: The validation loss after each epoch.
    """

    network: ClassVar[Callable[..., Network]]
    defaults: ClassVar[Mapping[str, Any]] = {}
    validation_share = 0.1

    def _device(self) -> torch.device:
        return choose_device(self.device)

    def _learn(self, matrix: np.ndarray, codes: np.ndarray, held: np.ndarray) -> Network:
        settings = {**self.defaults, **(self.params or {})}
        schedule = Schedule(**{f.name: settings.pop(f.name) for f in fields(Schedule) if f.name in settings})
        watched = held if held.any() else ~held  # a handful of rows can spare none
        with seeded(self._seed, self._device()), explain_memory_errors(), torch.enable_grad():
            data = self._training(matrix[~held], codes[~held])
            network = type(self).network(data, **settings).to(self._device())
            validation = self._tensor(matrix[watched]), self._tensor(codes[watched])
            self.losses_ = train(network, data, validation, schedule)
        return network

    def _training(self, matrix: np.ndarray, codes: np.ndarray) -> Training:
        owners, quantities = self.preprocessor_.owners, frozenset(self.preprocessor_.quantities.tolist())
        classes = int(codes.max()) + 1
        return Training(self._tensor(matrix), self._tensor(codes), classes, self._tensor(owners), quantities)

    def _proba(self, matrix: np.ndarray) -> np.ndarray:
        with explain_memory_errors():
            return log_probabilities(self.model_, self._tensor(matrix)).exp().cpu().numpy()

    def _tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(array).to(self._device())
