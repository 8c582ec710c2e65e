"""Reading a GeoTIFF window by window, as a table's rows would have been read."""

import math
import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import rasterio
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import CRSError, NotGeoreferencedWarning, RasterioError
from rasterio.windows import Window

from zayan_core.errors import ZayanError
from zayan_core.maps.extra import is_tiff
from zayan_core.tables.spelling import is_nodata, is_number

MOST_PIXELS = 10**10
_MOST_BLOCK_BYTES = 2**30
_WINDOW_PIXELS, _WINDOW_CELLS = 2**17, 2**22
# At 60° from the equator, Web Mercator makes areas fourfold.
_STRETCHED = re.compile(r'PROJECTION\["(Mercator|Equirectangular)')
_GDAL = {
    "GDAL_CACHEMAX": 16 * 2**20,  # by default it fills a twentieth of the computer's memory
    # Files beside a scene are opened with any driver, and some of those reach other files and hosts.
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_PAM_ENABLED": "NO",
}


@contextmanager
def open_scene(path: Path, name: str | None = None) -> Iterator["Scene"]:
    """Only a TIFF on this computer is opened, and nothing that it points to."""
    name = name or path.name
    if not path.is_file():
        raise ZayanError(f"There is no scene at {path}.")
    if not is_tiff(path):
        raise ZayanError(f"{name} is not a GeoTIFF; export it as one from your GIS.")
    with ExitStack() as stack:
        stack.enter_context(rasterio.Env(**_GDAL))
        stack.enter_context(warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning))
        with _reading(name):
            scene = Scene(stack.enter_context(rasterio.open(path.resolve(), driver="GTiff")), name)
        yield scene


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (RasterioError, CRSError, UnicodeError) as error:
        raise ZayanError(f"{name} could not be read: it is damaged or cut short.") from error


class Scene:
    def __init__(self, dataset: Any, name: str) -> None:
        self.dataset, self.name = dataset, name
        self._check()
        self.height, self.width = dataset.shape
        self.bands = [text or "" for text in dataset.descriptions]
        self.scales, self.offsets = np.array(dataset.scales), np.array(dataset.offsets)
        self._alphas = [at + 1 for at, kind in enumerate(dataset.colorinterp) if kind == ColorInterp.alpha]
        self._masked = dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]

    def _check(self) -> None:
        dataset, name = self.dataset, self.name
        if dataset.tags(ns="OVERVIEWS"):  # GDAL would open what this names as soon as it looks for a mask
            raise ZayanError(
                f"{name} points to another file for its overviews; export it as a plain GeoTIFF."
            )
        if "complex" in dataset.dtypes[0]:
            raise ZayanError(f"{name} holds complex numbers; convert them to amplitudes first.")
        if math.prod(dataset.shape) > MOST_PIXELS:
            raise ZayanError(f"{name} has more than the limit of {MOST_PIXELS:,} pixels; cut it into parts.")
        pixel = dataset.count * np.dtype(dataset.dtypes[0]).itemsize + 32  # with the answers for it
        if math.prod(dataset.block_shapes[0]) * pixel > _MOST_BLOCK_BYTES:
            raise ZayanError(f"{name} is stored in blocks too large to hold in memory; export it with tiles.")

    def is_scaled(self, bands: Sequence[int]) -> bool:
        at = np.array(bands, dtype=int) - 1
        return bool((self.scales[at] != 1).any() or self.offsets[at].any())

    @property
    def place(self) -> dict[str, Any]:
        """The keywords that put another raster on the same grid."""
        points, crs = self.dataset.gcps
        located = (
            {"gcps": points, "crs": crs}
            if points
            else {"crs": self.dataset.crs, "transform": self.dataset.transform}
        )
        return {"width": self.width, "height": self.height, "rpcs": self.dataset.rpcs} | located

    @property
    def located(self) -> bool:
        return bool(self.place["crs"] or self.dataset.rpcs)

    @property
    def pixel_hectares(self) -> float | None:
        """In the projection's own plane; None where that is far from the ground's, as in degrees."""
        crs = self.dataset.crs
        if not crs or not crs.is_projected or _STRETCHED.search(crs.to_wkt()):
            return None
        return abs(self.dataset.transform.determinant) * crs.linear_units_factor[1] ** 2 / 10_000

    @property
    def layout(self) -> dict[str, Any]:
        """Blocks for a raster that is written in the same windows, so that each is compressed once."""
        rows, columns = self.dataset.block_shapes[0]
        if columns < self.width and not (rows % 16 or columns % 16):
            return {"tiled": True, "blockysize": rows, "blockxsize": columns}
        return {"blockysize": self._window_shape()[0]}

    def _window_shape(self) -> tuple[int, int]:
        rows, columns = self.dataset.block_shapes[0]
        blocks = max(1, min(_WINDOW_PIXELS, _WINDOW_CELLS // len(self.bands)) // (rows * columns))
        across = min(blocks, math.ceil(self.width / columns))
        return min(rows * (blocks // across), self.height), columns * across

    def windows(self) -> Iterator[Window]:
        """Whole blocks, so that none is unpacked twice."""
        rows, columns = self._window_shape()
        for top in range(0, self.height, rows):
            for left in range(0, self.width, columns):
                yield Window(left, top, min(columns, self.width - left), min(rows, self.height - top))

    def read(self, bands: Sequence[int], window: Window) -> tuple[np.ndarray, np.ndarray]:
        """The stored numbers (bands, pixels), and which pixels a mask or an alpha band hides. GDAL calls any
        fourth band of bytes alpha, so one that is a feature hides nothing."""
        with _reading(self.name):
            stored = self.dataset.read(list(bands), window=window).reshape(len(bands), -1)
            masks = [self.dataset.read(band, window=window) for band in self._alphas if band not in bands]
            masks += [self.dataset.read_masks(1, window=window)] if self._masked else []
        return stored, ~np.all(masks, axis=0).ravel() if masks else np.zeros(stored.shape[1], bool)

    def typical_values(self, raw: bool) -> np.ndarray:
        """Each band's median in a few windows, to help a person tell the bands apart."""
        bands, windows, parts = range(1, len(self.bands) + 1), list(self.windows()), []
        for window in windows[len(windows) // 10 :: math.ceil(len(windows) / 5)]:
            stored, hidden = self.read(bands, window)
            parts.append(stored[:, np.flatnonzero(~hidden)[:: math.ceil(len(hidden) / 2000)]])
        return pd.DataFrame(self.decoder(bands, (), raw)(np.concatenate(parts, axis=1)).T).median().to_numpy()

    def decoder(self, bands: Sequence[int], nodata: Sequence[str], raw: bool) -> "Decoder":
        at = np.array(bands) - 1
        declared = [] if self.dataset.nodata is None else [self.dataset.nodata]
        given = [float(text.replace(",", ".")) for text in nodata if is_number(text)]
        scaling = (
            (self.scales[at, None], self.offsets[at, None]) if self.is_scaled(bands) and not raw else None
        )
        return Decoder(declared + given, scaling)


class Decoder:
    """From stored numbers to feature values, with NaN for all that is missing. Threads can share it."""

    def __init__(self, nodata: list[float], scaling: tuple[np.ndarray, np.ndarray] | None) -> None:
        self.nodata, self.scaling = nodata, scaling

    def __call__(self, stored: np.ndarray) -> np.ndarray:
        values = stored.astype(float)
        with np.errstate(over="ignore", invalid="ignore"):
            if stored.dtype.kind != "u":
                values[_usual_nodata(stored)] = np.nan
            for value in self.nodata:
                values[stored == value] = np.nan  # numpy compares at the band's own precision
            return values * self.scaling[0] + self.scaling[1] if self.scaling else values


def _usual_nodata(stored: np.ndarray) -> np.ndarray:
    """Such as −9999 and infinity, which a table would have read as missing too."""
    return is_nodata(stored.astype(float).ravel()).reshape(stored.shape)
