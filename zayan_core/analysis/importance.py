"""Which features a model leans on, and how one row's values stand beside its class's."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from zayan_core.analysis.probe import Probe, Watcher, watched


def permutation_importance(
    probe: Probe,
    sets: Mapping[str, Sequence[str]] | None = None,
    *,
    repeats: int = 5,
    seed: int = 0,
    watcher: Watcher | None = None,
) -> pd.DataFrame:
    """What is lost when a `feature` is shuffled among the test rows, the largest loss first: `accuracy`,
    and the `probability` that is given to the true class.

    Each of the named `sets` of features is shuffled as one, so that near copies cannot cover for each other.
    """
    sets = {name: [name] for name in probe.coding.scaling.names} if sets is None else sets
    held, rng, rows = probe.held, np.random.default_rng(seed), np.arange(len(probe.truth))
    donors = np.stack([rng.permutation(rows) for _ in range(repeats)])
    values, lines = np.tile(probe.values, (repeats, 1, 1)), []
    for name in watched(list(sets), watcher):
        features = probe.positions(sets[name])
        values[:, :, features] = probe.values[:, features][donors]
        proba = probe.answers(values)
        values[:, :, features] = probe.values[:, features]
        lost = held.proba[rows, held.truth] - proba[:, rows, held.truth].mean(axis=0)
        # A row's mean over the repeats carries their luck already.
        hits = (proba.argmax(axis=2) == held.truth).mean(axis=0)
        lines.append(
            {"feature": name, "members": ", ".join(map(str, sets[name])), "size": len(features)}
            | held.resampler.difference(held.hits, hits).columns("accuracy")
            | held.resampler.mean(lost).columns("probability")
        )
    return pd.DataFrame(lines).sort_values(["accuracy", "probability"], ascending=False, ignore_index=True)


def row_against_class(row: pd.Series, others: pd.DataFrame) -> pd.DataFrame:
    """Each `feature`'s `value` beside the training rows of a class, the most unusual first.

    A number has the class's `low` (5%), `median` and `high` (95%), and its `percentile` among them. A
    category has the class's `commonest` one, and the `share` of the class that has the row's.
    """
    numbers = others.select_dtypes("number")
    values = row[numbers.columns].astype(float)
    below = (numbers.lt(values).sum() + numbers.eq(values).sum() / 2) / numbers.count()
    found = numbers.quantile([0.05, 0.5, 0.95]).set_axis(["low", "median", "high"]).T
    found = found.assign(percentile=below.where(values.notna())).reindex(others.columns)
    categories = others.drop(columns=numbers.columns)
    shares = {name: column.astype(object).value_counts(normalize=True) for name, column in categories.items()}
    found["commonest"] = pd.Series(
        {name: each.idxmax() for name, each in shares.items() if len(each)}, dtype=object
    )
    found["share"] = pd.Series(
        {name: each.get(row[name], 0) for name, each in shares.items() if pd.notna(row[name])}, dtype=float
    )
    usual = (1 - 2 * (found["percentile"] - 0.5).abs()).fillna(found["share"])
    found.insert(0, "value", row)
    return found.loc[usual.sort_values(kind="stable").index].rename_axis("feature").reset_index()
