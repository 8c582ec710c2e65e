"""Block cross-validation beside the random kind: how much of a score comes from having near neighbours."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from zayan_core.analysis.blocks import NOWHERE, Places, length
from zayan_core.analysis.intervals import Estimate
from zayan_core.analysis.scores import HeldOut, class_scores
from zayan_core.analysis.wording import percent_range, ranges
from zayan_core.errors import ZayanError
from zayan_core.experiments import cv
from zayan_core.experiments.candidates import FOREST, Candidate, planned
from zayan_core.experiments.rounds import Rounds, first_error
from zayan_core.experiments.runner import Runner
from zayan_core.experiments.samples import check_folds
from zayan_core.tables.phrases import count, quoted
from zayan_core.workspace.findings import Findings
from zayan_core.workspace.partition import Rows
from zayan_core.workspace.runs import Plan

SCHEMES = {"random": "Random folds", "blocks": "Block folds"}
NO_COORDINATES = "Block folds need coordinates: give two columns the roles X coordinate and Y coordinate."


def places_of(coordinates: pd.DataFrame | None, groups: np.ndarray, units: str | None) -> Places:
    if coordinates is None:
        raise ZayanError(NO_COORDINATES)
    return Places.of(coordinates.iloc[:, 0], coordinates.iloc[:, 1], groups, units)


def settle(train: Rows, folds: int, size: float | None, units: str | None) -> dict[str, Any]:
    """The experiment's options, with the defaults filled in. What cannot work is refused before any fit."""
    check_folds(folds, len(train))
    places = places_of(train.places(), train.groups, units)
    size = places.usual_size(folds) if size is None else float(size)
    places.checked_blocks(size, folds)
    return {"folds": folds, "size": size, "units": places.units}


def title(options: dict[str, Any]) -> str:
    size = length(options["size"]) if options.get("size") else "the usual size"
    return f"Blocks of {size}, {options.get('folds', 5)} folds"


def expected_fits(
    shape: tuple[int, int],
    plan: Plan,
    folds: int = 5,
    repeats: int = 1,
    size: float | None = None,
    units: str | None = None,
) -> list[float]:
    return 2 * cv.expected_fits(shape, plan, folds, repeats)


def run(
    runner: Runner,
    plan: Plan,
    folds: int = 5,
    repeats: int = 1,
    size: float | None = None,
    units: str | None = None,
) -> Iterator[Findings]:
    """The tables are `about`, `points` and `outlines` at once, and then `scores`, `classes` and `summary`."""
    samples = runner.samples
    places = places_of(samples.places, samples.groups[: samples.training], units)
    size = places.usual_size(folds) if size is None else size
    blocks = places.checked_blocks(size, folds)
    schemes = {
        "random": Rounds(samples, folds, plan.seed, repeats),
        "blocks": Rounds(samples, folds, plan.seed, repeats, blocks),
    }
    tables = _layout(places, size, schemes)
    yield Findings(tables)
    yield _scored(_answers(runner, plan, schemes), schemes, tables)


def _layout(places: Places, size: float, schemes: dict[str, Rounds]) -> dict[str, pd.DataFrame]:
    """The folds are those of the first round."""
    samples, blocks = schemes["blocks"].samples, schemes["blocks"].folding.groups
    assert samples.places is not None, "the places came from them"
    points = pd.DataFrame({"line": samples.places.index, "x": places.x, "y": places.y, "block": blocks})
    points["class"] = pd.Categorical.from_codes(schemes["blocks"].truth, samples.classes)
    for scheme, rounds in schemes.items():
        points[f"{scheme}_fold"] = rounds.folding.numbers[0] + 1
        points[f"{scheme}_distance"] = places.distances(rounds.folding.numbers[0])
    outlines = places.outlines(size)
    outlines["fold"] = outlines["block"].map(points.groupby("block")["blocks_fold"].first())
    about = dict(zip("xy", samples.places.columns, strict=True)) | {"units": places.units, "size": size}
    return {"about": pd.DataFrame([about]), "points": points, "outlines": outlines}


def _answers(runner: Runner, plan: Plan, schemes: dict[str, Rounds]) -> dict[tuple[str, str], np.ndarray]:
    """Out-of-fold probabilities by model and scheme. The random folds' fits are those of plain `cv`."""
    models = dict(zip(cv.NAMES, (planned(plan, runner.samples.shape), Candidate(FOREST)), strict=True))
    tasks = {
        (name, scheme): schemes[scheme].tasks(each) for name, each in models.items() for scheme in schemes
    }
    outcomes = runner.fit([task for each in tasks.values() for task in each])
    if error := first_error(outcomes):
        raise ZayanError(error)
    fitted = iter(outcomes)
    return {
        (name, scheme): schemes[scheme].in_order([np.asarray(next(fitted).proba) for _ in each])
        for (name, scheme), each in tasks.items()
    }


def _scored(
    answers: dict[tuple[str, str], np.ndarray], schemes: dict[str, Rounds], tables: dict[str, pd.DataFrame]
) -> Findings:
    classes, truth = schemes["blocks"].samples.classes, schemes["blocks"].truth
    points, by_class = tables["points"].copy(), {}
    for scheme, rounds in schemes.items():
        held = HeldOut(classes, truth, answers[cv.NAMES[0], scheme][0], rounds.folding.groups)
        points[f"{scheme}_prediction"] = pd.Categorical.from_codes(held.predicted, classes)
        by_class[scheme] = class_scores(held).assign(scheme=scheme)
    scores = pd.DataFrame(
        _score(name, {scheme: answers[name, scheme].argmax(axis=2) == truth for scheme in schemes}, schemes)
        for name in cv.NAMES
    )
    summary = {"Model": cv.NAMES} | {label: ranges(scores, scheme) for scheme, label in SCHEMES.items()}
    found = {
        "points": points,
        "scores": scores,
        "classes": pd.concat(by_class.values(), ignore_index=True),
        "summary": pd.DataFrame(summary | {"Change, in points": ranges(scores, "change", "points")}),
    }
    sentences = [_verdict(scores.iloc[0], tables["about"].iloc[0]), _reach(points), *_caveats(points)]
    return Findings(tables | found, " ".join(sentences))


def _score(name: str, hits: dict[str, np.ndarray], schemes: dict[str, Rounds]) -> dict[str, Any]:
    line: dict[str, Any] = {"model": name}
    for scheme, rounds in schemes.items():
        line |= rounds.folding.accuracy(hits[scheme]).columns(scheme)
    return line | _change(hits, schemes).columns("change")


def _change(hits: dict[str, np.ndarray], schemes: dict[str, Rounds]) -> Estimate:
    """The two schemes share their rows but no folds, so the change is paired by row.

    Errors bunch in places, so whole blocks are resampled. The usual interval over rows or groups is the
    least that is given, since it keeps a width where the schemes happen to agree.
    """
    blocks, random = (hits[scheme].mean(axis=0) for scheme in ("blocks", "random"))
    by_block = schemes["blocks"].folding.resampler.mean(blocks - random)
    usual = schemes["random"].folding.resampler.difference(blocks, random)
    return Estimate(
        usual.value, max(min(usual.low, by_block.low), -1), min(max(usual.high, by_block.high), 1)
    )


def _verdict(line: pd.Series, about: pd.Series) -> str:
    if line["change_high"] < 0:
        outcome = "The loss is real: expect the lower figure away from your samples."
    elif line["change_low"] > 0:
        outcome = "Blocks score higher, which gives no sign that neighbours flatter the model."
    else:
        outcome = (
            f"That is within noise, though the loss may be up to {-100 * line['change_low']:.1f} points."
        )
    return (
        f"With blocks of {length(about['size'])} held out, the model is right on "
        f"{percent_range(line['blocks'], line['blocks_low'], line['blocks_high'])} of the training rows, "
        f"against {line['random']:.1%} with random folds. {outcome}"
    )


def _reach(points: pd.DataFrame) -> str:
    blocks, random = (length(points[f"{scheme}_distance"].median()) for scheme in ("blocks", "random"))
    return f"A held-out row was typically {blocks} from the nearest training row, against {random}."


def _caveats(points: pd.DataFrame) -> Iterator[str]:
    folds = points.groupby("class", observed=True)["blocks_fold"].nunique()
    if len(alone := folds.index[folds == 1]):
        yield f"These classes lie in one fold only, so all their rows count as errors: {quoted(alone)}."
    if nowhere := int((points["block"] == NOWHERE).sum()):
        yield f"One block holds the {count(nowhere, 'row')} without coordinates."
