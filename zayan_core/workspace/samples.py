"""Published tables to try the app on: one that ships with it, and three that UCI serves."""

import zipfile
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

from zayan_core.errors import ZayanError
from zayan_core.files import APP_FOLDER
from zayan_core.workspace.datasets import Dataset, Source
from zayan_core.workspace.store import folder

UCI = "https://archive.ics.uci.edu/static/public"
_PARTS = ("training.csv", "testing.csv")


@dataclass(frozen=True)
class Download:
    """A zip file that holds the publisher's training and test rows."""

    name: str
    summary: str
    path: str
    credit: str
    sha256: str | None = None


DOWNLOADS = (
    Download(
        "Urban land cover",
        "675 image segments, 147 features, 9 classes",
        "295/urban+land+cover.zip",
        "Brian Johnson, UCI Machine Learning Repository, doi:10.24432/C53S48, CC BY 4.0.",
        "277a27000a4a4b593f655595b92904ccb30ece48b8bb2a35cf5d3854d7204f79",
    ),
    Download(
        "Forest types",
        "523 samples, 27 features, 4 classes",
        "333/forest+type+mapping.zip",
        "Brian Johnson, UCI Machine Learning Repository, doi:10.24432/C5QP56, CC BY 4.0.",
    ),
    Download(
        "Wilt",
        "4,839 image segments, 5 features, 2 classes",
        "285/wilt.zip",
        "Brian Johnson, UCI Machine Learning Repository, doi:10.24432/C5KS4M, CC BY 4.0.",
    ),
)


def landsat() -> Dataset:
    training, testing = (
        Source.store((APP_FOLDER / "data/landsat" / part).read_bytes(), part) for part in _PARTS
    )
    return Dataset(
        "Landsat sample",
        training,
        testing,
        target="classes",
        credit="Statlog (Landsat Satellite), by Ashwin Srinivasan, UCI Machine Learning Repository.",
        caveat=(
            "This sample's test pixels overlap its training pixels, which flatters the score: expect "
            "less on another scene."
        ),
    )


def download(sample: Download) -> Dataset:
    import pooch  # slow to import, and rarely needed

    name = PurePosixPath(sample.path).name
    try:
        downloader = pooch.HTTPDownloader(timeout=15)
        path = pooch.retrieve(
            f"{UCI}/{sample.path}", sample.sha256, name, folder("downloads"), downloader=downloader
        )
        training, testing = _unpack(Path(path))
    except OSError as error:
        raise ZayanError(
            f"Could not download {sample.name} from UCI; check your internet connection, or use the "
            "Landsat sample."
        ) from error
    except (ValueError, KeyError, zipfile.BadZipFile) as error:
        (folder("downloads") / name).unlink(missing_ok=True)
        raise ZayanError(
            f"The file that UCI sent is not the {sample.name} table; try again later."
        ) from error
    return Dataset(sample.name, training, testing, target="class", credit=sample.credit)


def _unpack(path: Path) -> list[Source]:
    with zipfile.ZipFile(path) as archive:
        members = {PurePosixPath(member).name.lower(): member for member in archive.namelist()}
        return [Source.store(archive.read(members[part]), part) for part in _PARTS]
