"""Both stages of a fit, from tensors to a trained network (Algorithm 2)."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import torch
from torch import Tensor
from torch.nn import functional as F

from zayan_core.config import Settings
from zayan_core.model.calibration import calibrate
from zayan_core.model.devices import mixed_precision, threads_for
from zayan_core.model.layout import plan_layout
from zayan_core.model.network import Network, blend
from zayan_core.model.noise import Noise
from zayan_core.model.optim import Plateau, linear_schedule
from zayan_core.model.pretraining import FeatureEncoder, pretrain
from zayan_core.model.step import GraphedStep, Step
from zayan_core.progress import Callback, Progress, require_finite

_POINTS = 20  # on a curve that is counted in steps; one counted in epochs has a point an epoch


@dataclass(frozen=True)
class TrainingData:
    """Everything a fit reads, on its device."""

    classes: int
    rows: Tensor  # (N, c) the labelled rows, then the unlabelled
    labels: Tensor  # (n,) class numbers
    held: Tensor  # (n,) true for validation rows
    owners: Tensor  # (c,) each column's feature; the first m columns are the features' values
    binned: Tensor  # the features that are quantities, not categories


def train(data: TrainingData, settings: Settings, seed: int, report: Callback) -> Network:
    noise = Noise(seed, data.rows.device)
    fitting = (~data.held).nonzero().flatten()
    with threads_for(work=0):
        layout = plan_layout(data.rows, data.labels, fitting, data.owners, data.binned, settings, noise)
        network = Network(layout, data.classes, settings, noise)
    with threads_for(network.work(settings.batch_size)):
        unlabelled = torch.arange(len(data.labels), len(data.rows), device=noise.device)
        values = data.rows[:, : len(network.z)]
        encoder = FeatureEncoder(values, torch.cat([fitting, unlabelled]), settings, noise)
        pretrain(encoder, settings, noise, report)
        network.z = encoder.embeddings().detach()
        _Classification(network, encoder, data, noise).run(report)
    return network.requires_grad_(False)


class _Classification:
    """The second stage. The device is waited for only where a point is added to the curves."""

    def __init__(self, network: Network, encoder: FeatureEncoder, data: TrainingData, noise: Noise) -> None:
        self.network, self.encoder, self.data, self.noise = network, encoder, data, noise
        self.settings = settings = network.settings
        self.batch_size = min(settings.batch_size, len(data.labels))
        per_epoch = math.ceil(len(data.labels) / self.batch_size)
        self.total = settings.epochs * per_epoch or settings.steps
        self.every = per_epoch if settings.epochs else math.ceil(self.total / _POINTS)
        self.rejoin = math.ceil(self.total * (1 - settings.rejoin)) if data.held.any() else 0
        weights = 1 / data.labels.bincount(minlength=data.classes) if settings.class_weighted else None
        precision = mixed_precision(noise.device, network.work(self.batch_size), settings.mixed_precision)
        self.step = Step(network, encoder, data.rows, data.labels, weights, precision, noise)

    def run(self, report: Callback) -> None:
        settings, optimiser, plateau, since = self.settings, self.step.optimiser, Plateau(), 0
        step = GraphedStep(self.step) if settings.cuda_graph and self.data.rows.is_cuda else self.step
        for number, batch in enumerate(self._batches(), start=1):
            optimiser.scale_rate(
                plateau.factor if settings.optimiser == "adam" else linear_schedule(number - 1, self.total)
            )
            self.step.done.fill_(number / self.total)
            step(batch)
            metrics = {}
            if number % self.every == 0 or number in (self.rejoin, self.total):
                metrics, since = self._measure(number, number - since), number
                plateau.update(metrics["cross_entropy"] + settings.gamma * metrics["preservation"])
            report(Progress("training", number, self.total, metrics))

    def _batches(self) -> Iterator[Tensor]:
        held, others = self.data.held.nonzero().flatten(), (~self.data.held).nonzero().flatten()
        others = self.noise.shuffled(others)
        for rows, steps in ((others, self.rejoin), (torch.cat([held, others]), self.total - self.rejoin)):
            # A last pass that is cut short takes the first of `rows`: the ones that have just rejoined.
            passes = [
                self.noise.shuffled(rows[:left]) for left in range(steps * self.batch_size, 0, -len(rows))
            ]
            yield from torch.cat(passes).view(steps, -1) if passes else ()

    def _measure(self, number: int, steps: int) -> dict[str, float]:
        if self.settings.tune_encoder:
            self.network.z = self.encoder.embeddings().detach()
        metrics = dict(
            zip(("cross_entropy", "preservation"), (self.step.totals / steps).tolist(), strict=True)
        )
        self.step.totals.zero_()
        if number <= self.rejoin:
            metrics |= self._validate(last=number == self.rejoin)
        if number == self.total:
            # The loss is taken before each update, so it cannot show that the very last one diverged.
            require_finite(float(self.network.member_logits(self.data.rows[:8]).sum()), "training", number)
        return metrics

    def _validate(self, last: bool) -> dict[str, float]:
        network, held = self.network, self.data.held.nonzero().flatten()
        logits, labels = network.member_logits(self.data.rows[held]), self.data.labels[held]
        blended = blend(logits, network.member_weights, network.temperature)
        if last and self.settings.calibrate:
            network.member_weights, network.temperature = calibrate(logits, labels)
        return {
            "validation_loss": float(F.nll_loss(blended, labels)),
            "validation_accuracy": float((blended.argmax(dim=1) == labels).float().mean()),
        }
