"""A model's answers for the pixels of a window, worked out on all the cores."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import joblib
import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from zayan_core.classifier import ZayanClassifier
from zayan_core.maps.scene import Decoder
from zayan_core.model.devices import choose_device, threads_for

QUALITY = ("confidence", "dissimilarity", "applicable")
_PIECE_WORK = 10**10  # multiply-adds: progress moves, and Stop is heeded, between pieces
_PIECE_CELLS = 2**17  # so that a piece stays in the CPU's cache
_MOST_PIXELS = 2**16


@dataclass(frozen=True, eq=False)
class Answers:
    """`classes` (n,) are positions in the legend, −1 for no data; `quality` (1 or 3, n) is NaN there.
    `partial` counts the pixels left out for lacking some bands, and `unseen` those with a new category."""

    classes: np.ndarray
    quality: np.ndarray
    partial: int
    unseen: int


class PixelModel:
    def __init__(
        self, model: ZayanClassifier, classes: list[str], decode: Decoder, applicability: bool
    ) -> None:
        self.model, self.decode, self.learned = model, decode, model.preprocessor_
        self.area = model.area_ if applicability else None
        self.quality = QUALITY if self.area else QUALITY[:1]
        self.places = pd.Index(classes).get_indexer([str(name) for name in model.classes_]).astype(np.int16)
        self.required = np.setdiff1d(np.arange(len(self.learned.names)), self.learned.gaps)
        self.on_cpu = choose_device(model.device).type == "cpu"
        fitting = min(_PIECE_WORK // model.row_work(), _PIECE_CELLS // len(self.learned.names))
        self.piece = int(np.clip(fitting, 64, _MOST_PIXELS)) if self.on_cpu else _MOST_PIXELS

    @contextmanager
    def threads(self) -> Iterator[int]:
        """How many pieces to work on at once. A small network gains from a core a piece, and not from
        torch's own threads."""
        with threadpool_limits(1, "blas"), threads_for(work=0):
            yield joblib.cpu_count() if self.on_cpu else 1

    def __call__(self, stored: np.ndarray, hidden: np.ndarray) -> Answers:
        """A pixel may lack only those bands that training rows lacked too: where bands end at different
        edges of a scene, typical values in their place would paint a rim of false classes."""
        values = self.decode(stored)
        missing = np.isnan(values)
        present = ~hidden & ~missing.all(axis=0)
        valid = present & ~missing[self.required].any(axis=0)
        classes = np.full(len(valid), -1, np.int16)
        quality, unseen = np.full((len(self.quality), len(valid)), np.nan, np.float32), 0
        if valid.any():
            frame = self.frame(values if valid.all() else values[:, valid])
            proba = self.model.predict_proba(frame)
            classes[valid], quality[0, valid] = self.places[proba.argmax(axis=1)], proba.max(axis=1).round(4)
            if self.area:
                quality[1:, valid] = self.area.assess(frame).to_numpy(np.float32).T.round(3)
            unseen = self._unseen(frame)
        return Answers(classes, quality, int((present & ~valid).sum()), unseen)

    def frame(self, values: np.ndarray) -> pd.DataFrame:
        return pd.DataFrame(values.T, columns=self.learned.names, copy=False)

    def _unseen(self, frame: pd.DataFrame) -> int:
        new = np.zeros(len(frame), bool)
        for name, levels in self.learned.levels.items():
            new |= ~frame[name].isin([np.nan, *pd.to_numeric(levels, errors="coerce")]).to_numpy()
        return int(new.sum())


def join(pieces: list[Answers]) -> Answers:
    return Answers(
        np.concatenate([each.classes for each in pieces]),
        np.concatenate([each.quality for each in pieces], axis=1),
        sum(each.partial for each in pieces),
        sum(each.unseen for each in pieces),
    )
