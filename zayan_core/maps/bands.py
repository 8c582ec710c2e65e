"""Which band of a scene is which feature of a model. Position alone never decides."""

from collections.abc import Mapping, Sequence

from zayan_core.errors import ZayanError
from zayan_core.tables.phrases import count, quote, quoted
from zayan_core.tables.preprocess import Preprocessor
from zayan_core.tables.spelling import is_number, name_key

Choices = Mapping[str, int | str]
"""A band's number, from 1, or its name, for each feature that names do not settle."""


def by_name(features: Sequence[str], bands: Sequence[str]) -> dict[str, int]:
    """The features that exactly one band is named after, if need be apart from case and spaces."""
    exact, loose = (
        _numbered(bands),
        _numbered([name_key(name) if name not in features else "" for name in bands]),
    )
    found = {name: exact.get(name) or loose.get(name_key(name), []) for name in features}
    return {name: numbers[0] for name, numbers in found.items() if len(numbers) == 1}


def in_order(features: Sequence[str], bands: Sequence[str]) -> dict[str, int]:
    """For a user who says that the bands follow the training table's columns."""
    if len(bands) != len(features):
        raise ZayanError(
            f"The scene has {count(len(bands), 'band')} and the model {count(len(features), 'feature')}, "
            "so they cannot be paired in order."
        )
    order = {name: number for number, name in enumerate(features, start=1)}
    if crossed := [name for name, number in by_name(features, bands).items() if number != order[name]]:
        raise ZayanError(
            f"The scene's bands are not in the features' order: their names put {quoted(crossed)} elsewhere."
        )
    return order


def match_bands(features: Sequence[str], bands: Sequence[str], choices: Choices) -> dict[str, int]:
    """A band of its own for every feature, in the features' order."""
    if unknown := [name for name in choices if name not in features]:
        raise ZayanError(f"The model has no feature {quoted(map(str, unknown))}; it has {quoted(features)}.")
    found = by_name(features, bands) | {name: _number(band, bands) for name, band in choices.items()}
    if missing := [name for name in features if name not in found]:
        named = f"its bands are {quoted(filter(None, bands))}" if any(bands) else "its bands have no names"
        raise UnmatchedBands(f"The scene has no single band called {quoted(missing)}: {named}.")
    for number, sharing in _numbered([str(found[name]) for name in features]).items():
        if len(sharing) > 1:
            raise ZayanError(f"Band {number} cannot be both {quoted(features[at - 1] for at in sharing)}.")
    return {name: found[name] for name in features}


class UnmatchedBands(ZayanError):
    """Callers add how their user can say which band is which."""


def check_mappable(learned: Preprocessor) -> None:
    for name, levels in learned.levels.items():
        if levels and not any(map(is_number, levels)):
            raise ZayanError(
                f"The model's feature {quote(name)} holds words ({quoted(levels)}), and a band holds "
                "numbers; train on the codes that the raster uses."
            )


def _numbered(names: Sequence[str]) -> dict[str, list[int]]:
    numbers: dict[str, list[int]] = {}
    for number, name in enumerate(names, start=1):
        if name:
            numbers.setdefault(name, []).append(number)
    return numbers


def _number(band: int | str, bands: Sequence[str]) -> int:
    text = str(band)
    number = (
        int(text)
        if text.isascii() and text.isdigit() and len(text) < 9
        else by_name([text], bands).get(text, 0)
    )
    if not 1 <= number <= len(bands):
        raise ZayanError(
            f"The scene has no band {quote(text)}; give a name, or a number from 1 to {len(bands)}."
        )
    return number
