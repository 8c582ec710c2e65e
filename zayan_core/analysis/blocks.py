"""Square blocks on the map, for cross-validation that keeps neighbouring samples together."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.tables.phrases import count
from zayan_core.tables.splits import commonest, group_ids

UNITS = ("degrees", "metres")
SMALLEST, LARGEST = 0.001, 2e7  # metres
NOWHERE = -1  # the block of the rows without coordinates, as `commonest` numbers it
_EARTH = 6_371_008.8  # the mean radius, in metres
_BLOCKS_A_FOLD = 5
_ROUND_SIZES = [float(f"{step}e{power}") for power in range(6, -4, -1) for step in (7, 5, 3, 2, 1.5, 1)]


@dataclass(frozen=True, eq=False)
class Places:
    """Where rows lie, NaN if that is not known. Sizes and distances are in metres whatever the `units`."""

    x: np.ndarray
    y: np.ndarray
    units: str
    groups: np.ndarray

    @classmethod
    def of(cls, x: Any, y: Any, groups: Any = None, units: str | None = None) -> Self:
        """Without `units`, coordinates that could be longitudes and latitudes are taken to be."""
        x, y = np.asarray(x, dtype=float), np.asarray(y, dtype=float)
        known, on_earth = np.isfinite(x + y), (np.abs(x) <= 360) & (np.abs(y) <= 90)
        if known.sum() < max(len(x) / 2, 1):
            raise ZayanError("Most rows have no coordinates, so they cannot be put in blocks.")
        fit = on_earth[known].mean() >= 0.95  # a few slips of the keyboard do not make them metres
        if (units := units or UNITS[not fit]) not in UNITS:
            raise ZayanError(f"Coordinates are in degrees or metres, not {units!r}.")
        if units == "degrees":
            if not fit:
                raise ZayanError("These coordinates are not longitudes (x) and latitudes (y) in degrees.")
            x, known = _unwrapped(np.where(on_earth, x, np.nan)), on_earth
        members = np.arange(len(x)) if groups is None else pd.factorize(group_ids(groups))[0]
        return cls(np.where(known, x, np.nan), np.where(known, y, np.nan), units, members)

    @cached_property
    def known(self) -> np.ndarray:
        return ~np.isnan(self.x)

    def blocks(self, size: float) -> np.ndarray:
        """Each row's block. A group stays whole, in the square that holds most of its rows."""
        column, line = (each[self.known].astype(np.int64) for each in self._cells(size))
        squares = pd.factorize(pd.factorize(column)[0] * len(line) + pd.factorize(line)[0])[0]
        return commonest(squares, self.groups[self.known], self.groups.max() + 1)[self.groups]

    def outlines(self, size: float) -> pd.DataFrame:
        """Each `block`'s `west`, `east`, `south` and `north`, in the coordinates' own units."""
        column, line = self._cells(size)
        cells = pd.DataFrame({"block": self.blocks(size), "column": column, "line": line}).dropna()
        cells = cells[cells["block"] == cells.groupby(["column", "line"], sort=False).ngroup()]
        block, column, line = cells.drop_duplicates("block").to_numpy().T
        height, width = self._height(size), self._width(size, line)
        west, south = np.nanmin(self.x) + column * width, np.nanmin(self.y) + line * height
        edges = {"west": west, "east": west + width, "south": south, "north": south + height}
        return pd.DataFrame({"block": block.astype(int), **edges})

    def usual_size(self, folds: int) -> float:
        """The largest round size that gives each fold five blocks, none of which outweighs a fold.

        Larger blocks are the harder test, but with fewer the score is mostly the luck of the draw.
        """
        finest = _sizes(self.blocks(SMALLEST))
        wanted, heaviest = (
            min(_BLOCKS_A_FOLD * folds, len(finest)),
            max(len(self.x) / folds, 2 * finest.max()),
        )
        span = max(np.nanmax(each) - np.nanmin(each) for each in (self.x, self.y)) / self._height(1)
        for size in (each for each in _ROUND_SIZES if each <= span):
            if len(sizes := _sizes(self.blocks(size))) >= wanted and sizes.max() <= heaviest:
                return size
        return SMALLEST

    def checked_blocks(self, size: float, folds: int) -> np.ndarray:
        if not SMALLEST <= size <= LARGEST:
            raise ZayanError(
                f"A block must be from {length(SMALLEST)} to {length(LARGEST)} wide, not {size:g} m."
            )
        if (found := len(_sizes(blocks := self.blocks(size)))) < folds:
            possible = len(_sizes(self.blocks(SMALLEST))) >= folds
            raise ZayanError(
                f"The rows lie in only {count(found, 'block')} of {length(size)}, too few for {folds} folds; "
                + ("choose smaller blocks." if possible else "no size would give enough.")
            )
        return blocks

    def distances(self, folds: np.ndarray) -> np.ndarray:
        """From each row to the nearest row of another fold, in metres."""
        from scipy.spatial import KDTree

        points, found = self._points(), np.full(len(self.x), np.nan)
        for fold in np.unique(folds):
            inside, outside = (self.known & each for each in (folds == fold, folds != fold))
            if inside.any() and outside.any():
                found[inside] = KDTree(np.unique(points[outside], axis=0)).query(points[inside])[0]
        return 2 * _EARTH * np.arcsin(np.minimum(found / 2, 1)) if self.units == "degrees" else found

    def _points(self) -> np.ndarray:
        """In the plane, or on the unit sphere."""
        if self.units != "degrees":
            return np.column_stack([self.x, self.y])
        east, north = np.radians(self.x), np.radians(self.y)
        return np.column_stack([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])

    def _cells(self, size: float) -> tuple[np.ndarray, np.ndarray]:
        line = np.floor((self.y - np.nanmin(self.y)) / self._height(size))
        return np.floor((self.x - np.nanmin(self.x)) / self._width(size, line)), line

    def _height(self, size: float) -> float:
        return float(np.degrees(size / _EARTH)) if self.units == "degrees" else size

    def _width(self, size: float, line: np.ndarray) -> np.ndarray:
        """A block spans more degrees of longitude the nearer it is to a pole."""
        height = self._height(size)
        if self.units != "degrees":
            return np.full(len(line), height)
        middle = np.clip(np.nanmin(self.y) + (line + 0.5) * height, -90, 90)
        return height / np.maximum(np.cos(np.radians(middle)), height / 360)


def spatial_blocks(
    x: Any, y: Any, size: float | None = None, *, groups: Any = None, units: str | None = None, folds: int = 5
) -> np.ndarray:
    """A block number for each row, to give scikit-learn's splitters as `groups`. `size` is in metres."""
    places = Places.of(x, y, groups, units)
    return places.checked_blocks(places.usual_size(folds) if size is None else size, folds)


def length(metres: float) -> str:
    """`30 m`, `1.5 km`, `1,200 km`."""
    value, unit = (metres / 1000, "km") if metres >= 999.5 else (metres, "m")
    return f"{float(f'{value:.3g}'):,g} {unit}"


def _sizes(blocks: np.ndarray) -> np.ndarray:
    return np.unique(blocks[blocks != NOWHERE], return_counts=True)[1]


def _unwrapped(longitudes: np.ndarray) -> np.ndarray:
    """Samples on both sides of the antimeridian become neighbours: the map is cut at its widest gap."""
    ordered = np.unique(longitudes[~np.isnan(longitudes)])
    gaps = np.diff(ordered, prepend=ordered[-1] - 360)
    start = ordered[gaps.argmax()] if gaps.max() > 180 else ordered[0]
    return np.where(longitudes < start, longitudes + 360, longitudes)
