"""What can be known of a raster without the optional library that reads it."""

from importlib.util import find_spec
from pathlib import Path

from zayan_core.errors import ZayanError
from zayan_core.files import not_installed

_TIFF = (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+")  # either byte order, classic or big
SUFFIXES = (".tif", ".tiff")


def require_rasterio(purpose: str) -> None:
    if not find_spec("rasterio"):
        raise ZayanError(not_installed(f"{purpose} needs rasterio, which", "raster"))


def is_tiff(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(4) in _TIFF
