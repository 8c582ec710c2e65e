"""From a model and a multi-band GeoTIFF to a map of classes."""

import time
import warnings
from collections import deque
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from zayan_core.analysis.predictions import model_nodata, model_notes, trust_warnings
from zayan_core.errors import UnseenCategoryWarning, ZayanError
from zayan_core.maps.bands import Choices, check_mappable, match_bands
from zayan_core.maps.extra import SUFFIXES, require_rasterio
from zayan_core.maps.legend import Legend
from zayan_core.maps.summary import SceneMap, Tally, map_files
from zayan_core.progress import Watcher
from zayan_core.tables.phrases import count, quoted
from zayan_core.tables.preprocess import Preprocessor

if TYPE_CHECKING:
    from rasterio.windows import Window

    from zayan_core.classifier import ZayanClassifier
    from zayan_core.maps.pixels import Answers, PixelModel
    from zayan_core.maps.scene import Scene

_REPORT_SECONDS = 0.2
_FAR = 5  # spreads between a band's median and the training rows'


def classify_scene(
    model: "ZayanClassifier",
    scene: Path | str,
    out: Path | str,
    *,
    bands: Choices | None = None,
    codes: Mapping[str, int] | None = None,
    colours: Mapping[str, str] | None = None,
    nodata: Sequence[float | str] = (),
    raw: bool = False,
    applicability: bool = True,
    watcher: Watcher | None = None,
    name: str | None = None,
) -> SceneMap:
    """Write `out` with the classes, `out`.aux.xml with their names, and `out`-quality with the confidence.

    Parameters:
        bands: A band's number or name for each feature that no band is named after.
        codes, colours: An integer, and a name or #RRGGBB, for each class whose usual one will not do.
        nodata: Stored values that mean missing, besides the scene's own and the training table's.
        raw: Take the numbers as stored, without the scene's scale and offset.
        applicability: If the model has an area of applicability, add its two bands to the quality.
        watcher: Hears of progress, and may raise `TrainingStopped`.
        name: What messages call the scene.
    """
    require_rasterio("Classifying a scene")
    from zayan_core.maps.geotiff import MapWriter, staged
    from zayan_core.maps.pixels import PixelModel
    from zayan_core.maps.scene import open_scene

    path, out, legend = Path(scene), Path(out), Legend.of(model, codes, colours)
    check_mappable(model.preprocessor_)
    with (
        open_scene(path, name) as source,
        warnings.catch_warnings(action="ignore", category=UnseenCategoryWarning),
    ):
        _check_output(out, path)
        matched = match_bands(model.preprocessor_.names, source.bands, bands or {})
        numbers = list(matched.values())
        decode = source.decoder(numbers, [*map(str, nodata), *model_nodata(model)], raw)
        pixels = PixelModel(model, legend.classes, decode, applicability)
        tally = Tally(source.height, source.width, len(legend.classes), len(pixels.quality))
        with (
            staged(out) as drafts,
            MapWriter(drafts, source, legend, pixels.quality, model_notes(model)) as writer,
            closing(_answers(source, numbers, pixels, _pace(watcher, tally.size))) as windows,
        ):
            for window, stored, answers in windows:
                writer.write(window, answers)
                tally.add(window, stored, answers)
            if not tally.counts.any():
                raise ZayanError(f"No pixel of {source.name} has values in the model's bands.")
            writer.finish(tally.counts)
            return _summary(source, path, pixels, legend, matched, tally)


def _check_output(out: Path, scene: Path) -> None:
    if out.suffix.lower() not in SUFFIXES:
        raise ZayanError(f"A map is written as .tif, not as '{out.suffix}'.")
    for file in map_files(out):
        if file.is_dir() or (file.exists() and file.samefile(scene)):
            raise ZayanError(
                f"{file} is {'a folder' if file.is_dir() else 'the scene'}; give the map another name."
            )


def _answers(
    scene: "Scene", bands: list[int], pixels: "PixelModel", advance: Callable[[int], None]
) -> Generator[tuple["Window", np.ndarray, "Answers"], None, None]:
    """Each window in turn. The next ones are being worked out while the caller writes it."""
    from zayan_core.maps.pixels import join

    def collect() -> tuple["Window", np.ndarray, "Answers"]:
        window, stored, futures = waiting.popleft()
        for future in futures:
            advance(len(future.result().classes))
        return window, stored, join([future.result() for future in futures])

    waiting: deque[tuple[Window, np.ndarray, list[Future[Answers]]]] = deque()
    with pixels.threads() as threads, ThreadPoolExecutor(threads) as pool:
        try:
            for window in scene.windows():
                stored, hidden = scene.read(bands, window)
                parts = [slice(start, start + pixels.piece) for start in range(0, len(hidden), pixels.piece)]
                waiting.append(
                    (window, stored, [pool.submit(pixels, stored[:, at], hidden[at]) for at in parts])
                )
                while sum(len(futures) for *_, futures in list(waiting)[1:]) >= 2 * threads:
                    yield collect()
            while waiting:
                yield collect()
        finally:
            pool.shutdown(cancel_futures=True)


def _pace(watcher: Watcher | None, total: int) -> Callable[[int], None]:
    """The time left goes by the pace since the first piece, which also waits for the libraries to warm up."""
    done, first, began, reported = 0, 0, 0.0, 0.0

    def advance(pixels: int) -> None:
        nonlocal done, first, began, reported
        done, now = done + pixels, time.monotonic()
        if not first:
            first, began = done, now
        if watcher and now - reported > _REPORT_SECONDS:
            reported = now
            watcher(
                "Classifying",
                done / total,
                (now - began) / (done - first) * (total - done) if now - began > 1 else None,
            )

    return advance


def _summary(
    scene: "Scene", path: Path, pixels: "PixelModel", legend: Legend, bands: dict[str, int], tally: Tally
) -> SceneMap:
    columns = {"class": legend.classes, "name": legend.names, "code": legend.codes, "colour": legend.colours}
    classes, total = pd.DataFrame(columns | {"pixels": tally.counts}), int(tally.counts.sum())
    if scene.pixel_hectares:
        classes["hectares"] = tally.counts * scene.pixel_hectares
    sample = pixels.frame(pixels.decode(np.concatenate(tally.samples, axis=1)))
    shifts, outside = (pixels.model.feature_shifts(sample), tally.outside) if pixels.area else (None, None)
    sentences = _units(pixels.learned, sample) + trust_warnings(outside, total, shifts, "pixel")
    sentences += _doubts(scene, path, tally)
    blank, confidence = tally.size - total, tally.confidence / total
    return SceneMap(
        classes, bands, legend.nodata, blank, confidence, outside, sentences, shifts, tally.preview
    )


def _units(learned: Preprocessor, sample: pd.DataFrame) -> list[str]:
    """The commonest mistake shows even without training rows: reflectance against counts, or a wrong band."""
    apart = ((sample.median() - learned.centres) / learned.spreads).abs().iloc[learned.quantities]
    if not len(far := apart[apart > _FAR].sort_values(ascending=False)):
        return []
    name = far.index[0]
    return [
        f"The scene is far from the training rows in {quoted(far.index)}: {quoted([name])} is typically "
        f"{sample[name].median():.4g} here and {learned.centres[learned.names.index(name)]:.4g} there. "
        "Check the bands, their units and the scene's nodata value."
    ]


def _doubts(scene: "Scene", path: Path, tally: Tally) -> Iterator[str]:
    if tally.partial:
        yield f"No class was given to {count(tally.partial, 'pixel')} missing a band that training had."
    if tally.unseen:
        pixels = count(tally.unseen, "pixel")
        yield f"A category that training never saw is in {pixels}, classified by the other bands."
    if not scene.located:
        yield f"{scene.name} holds no coordinate system, so neither does the map."
    if beside := [each.name for each in (Path(f"{path}.msk"), Path(f"{path}.aux.xml")) if each.exists()]:
        yield f"Only the scene was read, not {quoted(beside)}: any mask, nodata or scale there had no effect."
