"""One gradient step of ZAYAN-T (Eq. 11). Nothing in it waits for the device."""

import torch
from torch import Tensor

from zayan_core.model import losses
from zayan_core.model.network import Network, blend
from zayan_core.model.noise import Noise
from zayan_core.model.optim import Optimiser
from zayan_core.model.pretraining import FeatureEncoder
from zayan_core.model.recipes import by_member

_SHARPENING = 0.5  # the temperature of the answers that unlabelled rows are taught


class Step:
    """Call it with a batch's row numbers. It adds the two losses to `totals`."""

    def __init__(
        self,
        network: Network,
        encoder: FeatureEncoder,
        rows: Tensor,
        labels: Tensor,
        class_weights: Tensor | None,
        precision: torch.autocast,
        noise: Noise,
    ) -> None:
        self.network, self.settings, self.noise = network, network.settings, noise
        self.rows, self.labels, self.class_weights, self.precision = rows, labels, class_weights, precision
        self.encoder = encoder if self.settings.tune_encoder else None
        self.frozen = network.tokenizer.anchor(network.z)
        classes, smoothing = network.head.out.bias.shape[-1], self.settings.label_smoothing
        self.targets = torch.eye(classes, device=rows.device) * (1 - smoothing) + smoothing / classes
        self.mixup = self.settings.mixup * by_member(self.settings, "mixup", rows.device)
        self.optimiser = self._optimiser()
        self.consistency = self.settings.consistency * min(1, len(rows) / len(labels) - 1)
        self.done = rows.new_zeros(())  # the share of the steps
        self.totals = rows.new_zeros(2)

    def _optimiser(self) -> Optimiser:
        settings, network = self.settings, self.network
        parameters = [*network.parameters(), *(self.encoder.parameters() if self.encoder else ())]
        return Optimiser(
            parameters,
            settings.t_lr,
            settings.t_weight_decay,
            decoupled=settings.optimiser != "adam",
            muon=network.hidden_matrices() if settings.optimiser == "muon" else (),
        )

    def __call__(self, batch: Tensor) -> None:
        tokenizer = self.network.tokenizer
        embedded, z = tokenizer.anchor(self.encoder.embeddings()) if self.encoder else self.frozen
        targets = self.targets[self.labels[batch]].expand(self.settings.members, -1, -1)
        rows = self.rows[batch]
        if self.consistency:
            rows, targets = self._add_unlabelled(rows, targets, embedded)
        # The tokens stay in float32: rounding the values themselves costs accuracy.
        tokens, targets = self._mix(tokenizer(rows, embedded, self.noise), targets)
        with self.precision:
            output = self.network(tokens, self.noise)
        cross_entropy = losses.cross_entropy(output.logits, targets, self.class_weights)
        preservation = losses.preservation(output.tokens.float(), z)
        self.optimiser.minimise(cross_entropy + self.settings.gamma * preservation)
        self.totals += torch.stack([cross_entropy.detach(), preservation.detach()])

    @torch.no_grad()
    def _add_unlabelled(self, rows: Tensor, targets: Tensor, embedded: Tensor) -> tuple[Tensor, Tensor]:
        """View consistency: the ensemble's sharpened answer for a clean row is the target for its disturbed
        views. It counts for more as training goes on, and the answers get better."""
        network, unlabelled = self.network, self.rows[len(self.labels) :]
        extra = unlabelled[self.noise.integers(len(unlabelled), len(rows))]
        clean = network(network.tokenizer(extra, embedded, None)).logits
        answers = blend(clean, network.member_weights, _SHARPENING).exp()
        answers = answers * (self.consistency * self.done)
        return torch.cat([rows, extra]), torch.cat([targets, answers.expand_as(targets)], dim=1)

    def _mix(self, tokens: Tensor, targets: Tensor) -> tuple[Tensor, Tensor]:
        """Mixup: blend each row, and its label, with the next row of the batch."""
        if not self.settings.mixup:
            return tokens, targets
        share = self.noise.uniform(len(tokens), tokens.shape[2], 1).square() * self.mixup
        mixed = tokens + (tokens.roll(1, dims=2) - tokens) * share.unsqueeze(1)
        return mixed, targets.lerp(targets.roll(1, dims=1), share)


class GraphedStep:
    """The same step as a CUDA graph, which launches its hundreds of small kernels in one call."""

    WARM_UP = 3

    def __init__(self, step: Step) -> None:
        self.step, self.calls = step, 0
        self.graph, self.stream = torch.cuda.CUDAGraph(), torch.cuda.Stream(step.rows.device)
        self.graph.register_generator_state(step.noise.generator)

    def __call__(self, batch: Tensor) -> None:
        self.calls += 1
        with torch.cuda.device(batch.device):
            if self.calls <= self.WARM_UP:
                self._warm_up(batch)
                return
            if self.calls == self.WARM_UP + 1:
                self.batch = batch.clone()
                with torch.cuda.graph(self.graph, stream=self.stream):
                    self.step(self.batch)
            self.batch.copy_(batch)
            self.graph.replay()

    def _warm_up(self, batch: Tensor) -> None:
        """Capture needs a few real steps first, on the stream that it will use."""
        self.stream.wait_stream(torch.cuda.current_stream())
        with torch.cuda.stream(self.stream):
            self.step(batch)
        torch.cuda.current_stream().wait_stream(self.stream)
