"""What a finished map shows, gathered as it is made, in memory that does not grow with the scene."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from rasterio.windows import Window

    from zayan_core.maps.pixels import Answers

_PREVIEW_SIDE = 900
_SAMPLE_PIXELS, _SAMPLE_CELLS = 10_000, 2 * 10**6


def map_files(out: Path) -> list[Path]:
    """The classes, their names, and the quality."""
    return [out, out.with_name(f"{out.name}.aux.xml"), out.with_name(f"{out.stem}-quality{out.suffix}")]


@dataclass(frozen=True, eq=False)
class SceneMap:
    """A map that has been written.

    Attributes:
        classes: One line a class: its `class`, `name`, `code`, `colour`, `pixels` and perhaps `hectares`.
        bands: The band that each feature was read from.
        blank: The pixels that have no class, and hold `nodata`.
        confidence: The mean over the classified pixels.
        outside: How many of those lie outside the area of applicability, if that is known.
        shifts: The table of `ZayanClassifier.feature_shifts` for a sample of them, if that is known.
        preview: Every few pixels, (layers, rows, columns): the line in `classes`, then the quality bands.
    """

    classes: pd.DataFrame
    bands: dict[str, int]
    nodata: int
    blank: int
    confidence: float
    outside: int | None
    warnings: list[str]
    shifts: pd.DataFrame | None
    preview: np.ndarray

    @property
    def pixels(self) -> int:
        return int(self.classes["pixels"].sum())


class Tally:
    def __init__(self, height: int, width: int, classes: int, layers: int) -> None:
        self.size, self.step = height * width, math.ceil(max(height, width) / _PREVIEW_SIDE)
        shape = 1 + layers, math.ceil(height / self.step), math.ceil(width / self.step)
        self.preview, self.counts = np.full(shape, np.nan, np.float32), np.zeros(classes, np.int64)
        self.confidence, self.outside, self.partial, self.unseen = 0.0, 0, 0, 0
        self.samples: list[np.ndarray] = []
        self._rng, self._chance = np.random.default_rng(0), 1.0

    def add(self, window: "Window", stored: np.ndarray, answers: "Answers") -> None:
        valid = np.flatnonzero(answers.classes >= 0)
        self.counts += np.bincount(answers.classes[valid], minlength=len(self.counts))
        self.confidence += float(answers.quality[0, valid].sum(dtype=float))
        self.outside += int((answers.quality[2:] == 0).sum())
        self.partial, self.unseen = self.partial + answers.partial, self.unseen + answers.unseen
        self._draw(window, [np.where(answers.classes < 0, np.nan, answers.classes), *answers.quality])
        self._sample(stored, valid)

    def _draw(self, window: "Window", layers: list[np.ndarray]) -> None:
        step = self.step
        top, left = math.ceil(window.row_off / step), math.ceil(window.col_off / step)
        for target, layer in zip(self.preview, layers, strict=True):
            part = layer.reshape(window.height, -1)[
                -window.row_off % step :: step, -window.col_off % step :: step
            ]
            target[top : top + part.shape[0], left : left + part.shape[1]] = part

    def _sample(self, stored: np.ndarray, valid: np.ndarray) -> None:
        """Every classified pixel has the same chance, which halves whenever the sample is full."""
        chosen = self._rng.choice(valid, self._rng.binomial(len(valid), self._chance), replace=False)
        self.samples.append(stored[:, chosen])
        while sum(each.shape[1] for each in self.samples) > min(_SAMPLE_PIXELS, _SAMPLE_CELLS // len(stored)):
            held, self._chance = np.concatenate(self.samples, axis=1), self._chance / 2
            self.samples = [held[:, self._rng.random(held.shape[1]) < 0.5]]
