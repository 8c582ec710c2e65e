"""What a column's values say of it."""

import re
from functools import cached_property

import numpy as np
import pandas as pd

from zayan_core.tables.grid import spread
from zayan_core.tables.table import Table

MAX_CATEGORIES = 100
PROSE = re.compile(r"(\S+\s+){3}.*", re.S)
DECORATED = re.compile(r"[<>~($€£-]* ?\d[\d.,]*( ?[^\d_]{1,8})?")  # numbers with something added
GEOMETRY = re.compile(
    r"((SRID=\d+;)?(MULTI)?(POINT|LINESTRING|POLYGON)\s*[ZM]*\s*\("  # WKT
    r'|\{\s*"(type|geodesic)"'  # GeoJSON
    r"|0[01]0[0-7]0000[0-9a-f]{30}).*",  # WKB
    re.I | re.S,
)
_MONTH = "(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*"
DATE = re.compile(
    r"((19|20)\d\d[-/.]\d\d?[-/.]\d\d?|\d\d?[-/.]\d\d?[-/.](19|20)\d\d|\d\d?/\d\d?/\d\d|(19|20)\d\d-[01]\d"
    rf"|\d\d?[- ]{_MONTH}[- ]\d{{2,4}}|{_MONTH} \d\d?,? \d{{4}})([T ]\d.*)?"
    r"|\d\d?:\d\d(:\d\d)?( ?[AP]M| UTC)?",
    re.I,
)


class Evidence:
    """Facts about one column, each worked out when first asked for. Most columns need very few.

    `labels` holds each row's class as a number from 0, and -1 where it has none.
    """

    def __init__(self, table: Table, name: str, labels: np.ndarray | None = None) -> None:
        self.table, self.name, self.labels = table, name, labels
        self.numeric = table.is_numeric(name)
        self.series = table.frame[name]

    @cached_property
    def sample(self) -> np.ndarray:
        values = self.series.to_numpy()[spread(len(self.series), 2000)]
        return values[~pd.isna(values)]

    @cached_property
    def filled(self) -> int:
        return int(self.series.count())

    @property
    def distinct(self) -> int:
        return self.table.distinct(self.name)

    def at_most(self, values: int) -> bool:
        """Whether there are no more different values than this; a sample usually says no at once."""
        if self.numeric and len(pd.unique(self.sample)) > values:
            return False
        return self.distinct <= values

    @cached_property
    def discrete(self) -> bool:
        """Text or whole numbers: what ids, groups and codes are made of."""
        if self.series.dtype.kind != "f":
            return True
        return not any((part > np.floor(part)).any() for part in (self.sample, self.series.to_numpy()))

    @property
    def unique(self) -> bool:
        return len(pd.unique(self.sample)) == len(self.sample) and self.distinct == self.filled

    @cached_property
    def codes(self) -> np.ndarray:
        """Each row's value as its rank among the values, and -1 where it has none."""
        if self.numeric:
            return pd.factorize(self.series, sort=True)[0]
        return np.asarray(self.table.categories(self.name).codes, dtype=int)

    def mostly(self, pattern: re.Pattern[str]) -> bool:
        """Whether the column is text, and most of it matches."""
        if self.numeric or not len(self.sample):
            return False
        texts = self.sample[spread(len(self.sample), 100)]
        return sum(bool(pattern.fullmatch(text)) for text in texts) >= 0.8 * len(texts)

    @property
    def counts_rows(self) -> bool:
        """Whether the values are 1 to n, or 0 to n − 1."""
        if self.series.dtype.kind != "i" or len(self.series) < 20 or not self.unique:
            return False
        return self.series.min() in (0, 1) and self.series.max() - self.series.min() == len(self.series) - 1

    @cached_property
    def pairs(self) -> pd.Series:
        """The number of labelled rows for each value and class that occur together."""
        labels = np.full(len(self.series), -1) if self.labels is None else self.labels
        both = (self.codes >= 0) & (labels >= 0)
        return (
            pd.DataFrame({"value": self.codes[both], "label": labels[both]})
            .value_counts(sort=False)
            .sort_index()
        )

    @property
    def copies_labels(self) -> bool:
        """Whether values and classes go one to one, over enough rows for that to be no accident."""
        if self.labels is None or not self.discrete or not self.at_most(int(self.labels.max()) + 6):
            return False
        values, classes = (self.pairs.index.get_level_values(level).nunique() for level in (0, 1))
        enough = self.pairs.sum() >= max(2 * classes, (self.labels >= 0).sum() / 2)
        return bool(1 < classes == values == len(self.pairs) and enough)

    @property
    def one_class_each(self) -> bool:
        """Whether rows that share a value nearly always share a class, as the pixels of a field do."""
        if self.pairs.empty:
            return False
        wrong = self.pairs.sum() - self.pairs.groupby(level="value").max().sum()
        by_chance = self.pairs.sum() - self.pairs.groupby(level="label").sum().max()
        return bool(by_chance and wrong <= 0.02 * by_chance)

    @property
    def looks_like_groups(self) -> bool:
        """Many small sets of rows, each of one class, with no sign that the value is a measurement."""
        if self.labels is None or not self.discrete or (self.numeric and not self._numbers_in_runs()):
            return False
        classes = int(self.labels.max()) + 1
        if not max(20, 3 * classes) <= self.distinct <= self.filled / 3 or not self.one_class_each:
            return False
        # Along a sorted measurement the class changes a few times; along field numbers, all the time.
        changes = np.count_nonzero(np.diff(self.pairs.index.get_level_values("label")))
        return not self.numeric or bool(changes > max(3 * classes, self.distinct / 4))

    def _numbers_in_runs(self) -> bool:
        """Whether equal values are on neighbouring rows, and the values are nearly consecutive."""
        values = self.series.to_numpy()
        runs = np.count_nonzero(values[1:] != values[:-1]) + 1
        if runs > len(values) / 3 or runs > 1.1 * self.distinct:
            return False
        return bool(self.series.max() - self.series.min() < 1.25 * self.distinct)
