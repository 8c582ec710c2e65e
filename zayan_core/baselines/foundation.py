"""Pretrained models, which take the training rows as their context. Their weights come from Hugging Face."""

from pathlib import Path
from typing import Any

from zayan_core.baselines.base import Baseline
from zayan_core.baselines.registry import MODELS
from zayan_core.errors import ZayanError
from zayan_core.model.devices import choose_device


class _Pretrained(Baseline):
    repository: str
    file: str

    def _weights(self) -> Path:
        """The cached file, downloaded if need be. The libraries' own downloads print, and try other hosts."""
        from huggingface_hub import hf_hub_download
        from huggingface_hub.utils import disable_progress_bars

        disable_progress_bars()
        try:
            return Path(hf_hub_download(self.repository, self.file))
        except OSError as error:
            raise ZayanError(
                f"{MODELS[self.name].label} needs its pretrained weights, and they could not be downloaded "
                f"from huggingface.co/{self.repository}; try again on a network that reaches it."
            ) from error

    def _shared(self) -> dict[str, Any]:
        device = str(choose_device(self.device))
        return {"model_path": self._weights(), "device": device, "random_state": self._seed}


class TabIcl(_Pretrained):
    name, repository, file = "tabicl", "jingang/TabICL", "tabicl-classifier-v2-20260212.ckpt"

    def _estimator(self, rows: int, classes: int) -> Any:
        from tabicl import TabICLClassifier

        return TabICLClassifier(**self._shared(), allow_auto_download=False)


class TabPfn(_Pretrained):
    """The v2 weights. The library would default to later ones, which are not licensed for commercial use."""

    name, repository = "tabpfn", "Prior-Labs/TabPFN-v2-clf"
    file = "tabpfn-v2-classifier-finetuned-zk73skhh.ckpt"

    def _estimator(self, rows: int, classes: int) -> Any:
        from tabpfn import TabPFNClassifier

        # The registry holds the limits. The library's would count flags as features, and refuse a CPU early.
        return TabPFNClassifier(**self._shared(), ignore_pretraining_limits=True)
