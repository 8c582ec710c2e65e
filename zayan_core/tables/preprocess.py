"""From a DataFrame of numbers, categories and gaps to the matrix that a model learns from."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
import pandas as pd

from zayan_core.errors import ZayanError
from zayan_core.tables.phrases import count, quote, quoted
from zayan_core.tables.spelling import code_key

MAX_FLAGS = 64  # a category's commonest levels each get a flag; the rest differ only in their value
_SAMPLE = 20_000  # rows enough for a median and quartiles
_CHUNK = 2**21  # cells converted at a time, which bounds the float64 copies
_NUMBERS = {"integer", "floating", "mixed-integer-float", "decimal", "boolean", "empty"}


@dataclass(frozen=True)
class Preprocessor:
    """What was learned of each feature from the training rows.

    `transform` gives one scaled value a feature, and then 0/1 flags for category levels and for missing
    cells. A category's value is its rank by frequency. A missing or unseen value is the centre, 0.
    """

    names: list[str]
    levels: dict[str, list[str]]
    centres: list[float]
    spreads: list[float]
    gaps: list[int]  # the features that had missing cells
    robust: bool

    def __post_init__(self) -> None:
        """It may come from a model file, which may hold anything."""
        texts = [self.names, *self.levels.values()]
        numbers = [self.centres, self.spreads]
        if not (
            all(isinstance(each, list) for each in (*texts, *numbers, self.gaps))
            and all(isinstance(text, str) for each in texts for text in each)
            and all(isinstance(number, float) for each in numbers for number in each)
            and all(type(gap) is int and 0 <= gap < len(self.names) for gap in self.gaps)
            and len(set(self.names)) == len(self.names) == len(self.centres) == len(self.spreads)
            and self.levels.keys() <= set(self.names)
        ):
            raise ZayanError("The stored preprocessing is damaged.")

    @classmethod
    def fit(cls, frame: pd.DataFrame, rows: np.ndarray, *, robust: bool) -> "Preprocessor":
        """Learn from the rows at these positions."""
        names = _names(frame)
        levels = {
            name: _levels(column.iloc[rows])
            for name, (_, column) in zip(names, frame.items(), strict=True)
            if _is_category(column)
        }
        sample = np.random.default_rng(0).permutation(rows)[:_SAMPLE]
        values = _as_numbers(frame.iloc[sample].set_axis(names, axis="columns"), levels)
        centres, spreads = _quartile_scale(values) if robust else _standard_scale(values)
        spreads = np.where(spreads > 0, spreads, np.inf)  # a constant in training counts for nothing later
        gaps = np.flatnonzero(np.isnan(values).any(axis=0))
        return cls(names, levels, centres.tolist(), spreads.tolist(), gaps.tolist(), robust)

    @property
    def flags(self) -> tuple[np.ndarray, np.ndarray]:
        """Each level flag's feature and level. Two levels need none: the value tells them apart."""
        sizes = [len(self.levels.get(name, ())) for name in self.names]
        pairs = [
            (j, level) for j, size in enumerate(sizes) if size > 2 for level in range(min(size, MAX_FLAGS))
        ]
        features, levels = np.array(pairs, dtype=int).reshape(-1, 2).T
        return features, levels

    @property
    def owners(self) -> np.ndarray:
        """The feature that each output column comes from."""
        return np.concatenate([np.arange(len(self.names)), self.flags[0], self.gaps]).astype(np.int64)

    @property
    def quantities(self) -> np.ndarray:
        """The features that are not categories."""
        return np.flatnonzero([name not in self.levels for name in self.names])

    def select(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The features of `frame`, found by name and in the training order."""
        names = [str(name) for name in frame.columns]
        if names != self.names:
            counts = Counter(names)
            if missing := [name for name in self.names if not counts[name]]:
                raise ZayanError(f"The table lacks the column{'s' * (len(missing) > 1)} {quoted(missing)}.")
            _refuse_repeats([name for name in self.names if counts[name] > 1])
            positions = {name: position for position, name in enumerate(names)}
            frame = frame.iloc[:, [positions[name] for name in self.names]]
        return frame.set_axis(self.names, axis="columns")

    def transform(self, frame: pd.DataFrame) -> np.ndarray:
        frame, (features, levels) = self.select(frame), self.flags
        matrix = np.empty((len(frame), len(self.owners)), dtype=np.float32)
        rows = max(1, _CHUNK // matrix.shape[1])
        for start in range(0, len(frame), rows):
            values = _as_numbers(frame.iloc[start : start + rows], self.levels)
            parts = [self._scale(values), values[:, features] == levels, np.isnan(values[:, self.gaps])]
            np.concatenate(parts, axis=1, out=matrix[start : start + rows])
        return matrix

    def _scale(self, values: np.ndarray) -> np.ndarray:
        with np.errstate(over="ignore"):
            z = ((values - self.centres) / self.spreads).clip(-1e4, 1e4).astype(np.float32)
        z[np.isnan(z)] = 0
        return z / np.sqrt(1 + (z / 4) ** 2) if self.robust else z

    def unseen(self, frame: pd.DataFrame) -> list[str]:
        """A sentence for each feature with categories that training never saw."""
        frame, sentences = self.select(frame) if self.levels else frame, []
        for name, levels in self.levels.items():
            codes, keys = _keys(frame[name])
            known = set(levels)
            if new := [code for code, key in enumerate(keys) if key not in known]:
                sentences.append(
                    f"{quote(name)} has categories that training never saw "
                    f"({quoted(keys[code] for code in new)}) "
                    f"in {count(np.isin(codes, new).sum(), 'row')}, classified by the other features."
                )
        return sentences


def _names(frame: pd.DataFrame) -> list[str]:
    names = [str(name) for name in frame.columns]
    _refuse_repeats([name for name, times in Counter(names).items() if times > 1])
    return names


def _refuse_repeats(repeated: list[str]) -> None:
    if repeated:
        raise ZayanError(f"The table has more than one column called {quoted(repeated)}; keep one.")


def _is_category(column: pd.Series) -> bool:
    if column.dtype.kind in "mMc":
        raise ZayanError(f"The column {quote(str(column.name))} holds {column.dtype}; turn it into numbers.")
    return column.dtype.kind not in "biuf" and pd.api.types.infer_dtype(column) not in _NUMBERS


def _keys(column: pd.Series) -> tuple[np.ndarray, list[str]]:
    """Each row's position among the column's distinct values, -1 if missing, and those values' keys."""
    codes, values = pd.factorize(column)
    return codes, [code_key(str(value)) for value in values]


def _levels(column: pd.Series) -> list[str]:
    codes, keys = _keys(column)
    counts = pd.Series(np.bincount(codes[codes >= 0], minlength=len(keys))).groupby(np.array(keys)).sum()
    return counts.sort_values(ascending=False, kind="stable").index.tolist()


def _as_numbers(frame: pd.DataFrame, levels: dict[str, list[str]]) -> np.ndarray:
    """Floats, with ranks for categories and NaN for all that is missing, infinite or unseen."""
    others = [name for name, dtype in frame.dtypes.items() if name in levels or dtype.kind not in "biuf"]
    if others:
        frame = frame.copy(deep=False)
        for name in others:
            frame[name] = _ranks(frame[name], levels[name]) if name in levels else _parse(frame[name])
    values = frame.to_numpy(dtype=float, na_value=np.nan)
    return np.where(np.isinf(values), np.nan, values)


def _ranks(column: pd.Series, levels: list[str]) -> np.ndarray:
    codes, keys = _keys(column)
    ranks = {key: rank for rank, key in enumerate(levels)}
    return np.array([*(ranks.get(key, np.nan) for key in keys), np.nan])[codes]


def _parse(column: pd.Series) -> pd.Series:
    numbers = pd.to_numeric(column.astype(object), errors="coerce")
    if len(words := column[numbers.isna() & column.notna()]):
        raise ZayanError(
            f"The column {quote(column.name)} should hold numbers, not {quote(str(words.iloc[0]))}."
        )
    return numbers


def _standard_scale(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    known = np.ma.masked_invalid(values)
    varies = np.ma.ptp(known, axis=0).filled(0) > 0  # rounding gives a constant a tiny deviation
    return known.mean(axis=0).filled(0), known.std(axis=0).filled(0) * varies


def _quartile_scale(values: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The median and the interquartile range, or half the full range where the quartiles coincide."""
    ordered = np.nan_to_num(np.sort(values.T, axis=1))  # NaN sorts last
    last = np.maximum((~np.isnan(values)).sum(axis=0) - 1, 0)
    positions = np.round(np.outer(last, [0, 0.25, 0.5, 0.75, 1])).astype(int)
    least, lower, median, upper, most = np.take_along_axis(ordered, positions, axis=1).T
    return median, np.where(upper > lower, upper - lower, (most - least) / 2)
