"""Writing a map's files, so that either all of them appear whole or none does."""

import secrets
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import numpy as np
import rasterio
from rasterio.errors import RasterioError
from rasterio.windows import Window

from zayan_core.errors import ZayanError
from zayan_core.files import write_whole
from zayan_core.maps.legend import Legend
from zayan_core.maps.pixels import Answers
from zayan_core.maps.scene import Scene
from zayan_core.maps.summary import map_files

_OPTIONS = {
    "driver": "GTiff",
    "compress": "deflate",
    "zlevel": 1,
    "bigtiff": "if_safer",
    "interleave": "band",
}


@contextmanager
def staged(out: Path) -> Iterator[list[Path]]:
    """Hidden drafts of the `map_files`, which move into place if all goes well. They are named as
    `write_whole` names its own, so that it clears those that a killed process leaves."""
    classes, _, quality = files = map_files(out)
    drafts = [out.parent.resolve() / f".zayan-{secrets.token_hex(8)}.partial" for _ in files]
    try:
        drafts[0].touch()  # the system says why a folder cannot be written to, and GDAL does not
        yield drafts
        for stale in (f"{classes}.ovr", f"{quality}.ovr", f"{quality}.aux.xml"):
            Path(stale).unlink(missing_ok=True)  # a GIS would show an earlier map's overviews
        for draft, file in zip(drafts[::-1], files[::-1], strict=True):
            draft.replace(file)
    except (OSError, RasterioError) as error:
        reason = getattr(error, "strerror", None) or "the disk may be full"
        raise ZayanError(f"Could not write {out}: {reason}.") from error
    finally:
        for draft in drafts:
            with suppress(OSError):
                draft.unlink()


class MapWriter(ExitStack):
    def __init__(
        self, files: list[Path], scene: Scene, legend: Legend, quality: Sequence[str], notes: Sequence[str]
    ) -> None:
        super().__init__()
        self.files, self.scene, self.legend = files, scene, legend
        self.codes = np.array([*legend.codes, legend.nodata], legend.dtype)
        self.classes = self._create(self.files[0], ["class"], legend.dtype, legend.nodata, notes)
        self.quality = self._create(self.files[2], quality, "float32", np.nan, notes)
        names = zip(legend.codes, legend.names, strict=True)
        self.classes.update_tags(1, **{f"CLASS_{code}": name for code, name in names})
        if legend.dtype != "int32":
            self.classes.write_colormap(1, legend.colour_table())

    def _create(
        self, path: Path, bands: Sequence[str], dtype: str, nodata: float, notes: Sequence[str]
    ) -> Any:
        options = _OPTIONS | self.scene.place | self.scene.layout
        raster = self.enter_context(
            rasterio.open(path, "w", count=len(bands), dtype=dtype, nodata=nodata, **options)
        )
        raster.descriptions = tuple(bands)
        raster.update_tags(TIFFTAG_SOFTWARE="ZAYAN Lab", **({"MODEL": " ".join(notes)} if notes else {}))
        return raster

    def write(self, window: Window, answers: Answers) -> None:
        self.classes.write(self.codes[answers.classes].reshape(1, window.height, -1), window=window)
        self.quality.write(answers.quality.reshape(-1, window.height, window.width), window=window)

    def finish(self, counts: np.ndarray) -> None:
        """GDAL can lose its last blocks to a full disk without a word, so both files are read back."""
        self.close()
        write_whole(self.files[1], self.legend.sidecar(counts))
        for path in self.files[::2]:
            with rasterio.open(path, driver="GTiff") as raster:
                found = sum(np.count_nonzero(raster.read_masks(window=each)) for each in self.scene.windows())
                if found != counts.sum() * raster.count:
                    raise RasterioError("blocks are missing")
