"""What annotators are shown. Nothing here is given a test row's label, prediction, id or position."""

import numpy as np
import pandas as pd

from zayan_core.tables.labels import class_order
from zayan_core.tables.profile import PERCENTILES
from zayan_core.tables.spelling import plain_code
from zayan_core.workspace.partition import Rows
from zayan_core.workspace.studies import Deck

EXAMPLES = 5  # of each class
PRACTICE_ROWS = 10  # or one of each class, if that is more
_RANKING_ROWS = 300  # of each class, so that a rare one counts
_VARIED = 24  # how many of the first features are chosen to differ from each other


def build_deck(train: Rows, rows: pd.DataFrame, seed: int, practice: bool) -> Deck:
    """`rows` holds the features of the rows to label, indexed by their random ids."""
    known, spellings = train.features().set_axis(pd.Index(train.labels, name="class")), _spellings(train)
    classes, rng = class_order(set(train.labels)), np.random.default_rng(seed)
    known = _as_typed(known, spellings).sample(frac=1, random_state=rng)
    turn = known.groupby(level=0).cumcount().to_numpy()
    order = rank_features(known[turn < _RANKING_ROWS])
    known, rows = known[order], _as_typed(rows, spellings)[order].sort_index()
    # Rows that are no examples come first, a class at a time; a small class has to lend its examples.
    spare = np.argsort(np.where(turn < EXAMPLES, len(known) + turn, turn), kind="stable")
    trial = known.iloc[rng.permutation(spare[: max(PRACTICE_ROWS, len(classes)) if practice else 0])]
    shares = _shares(known, classes, pd.concat([rows, trial]))
    return Deck(classes, rows, _ranges(known, classes), shares, known[turn < EXAMPLES].loc[classes], trial)


def _spellings(train: Rows) -> dict[str, dict[str, str]]:
    """Categories are read in lower case. This has each as a training row spells it."""
    table, spellings = train.source.load(), {}
    for name, keys in train.features().select_dtypes("category").items():
        typed = table.text(name).iloc[train.positions].groupby(keys, observed=True).first()
        spellings[name] = {key: plain_code(text, table.decimal) for key, text in typed.items()}
    return spellings


def _as_typed(features: pd.DataFrame, spellings: dict[str, dict[str, str]]) -> pd.DataFrame:
    features = features.copy()
    for name, typed in spellings.items():
        features[name] = features[name].astype(object).replace(typed).fillna("").astype(str)
    return features


def rank_features(known: pd.DataFrame) -> list[str]:
    """By what each says about the class, which is the index. The first ones are marked down for
    repeating an earlier one, or a card would open with the same index at seven scales."""
    labels = pd.factorize(known.index)[0]
    worth = pd.Series({name: _information(values, labels) for name, values in known.items()})
    ranks = known.select_dtypes("number").rank()
    ranks = ((ranks - ranks.mean()) / ranks.std(ddof=0)).reindex(columns=known.columns).fillna(0)
    standard, fresh = ranks.to_numpy(dtype=float), np.ones(len(worth))
    first: list[str] = []
    for _ in range(min(_VARIED, len(worth))):
        first.append((worth * fresh).drop(first).idxmax())
        correlation = ranks[first[-1]].to_numpy(dtype=float) @ standard / len(known)
        fresh = np.minimum(fresh, 1 - correlation**2)
    return first + list(worth.drop(first).sort_values(ascending=False, kind="stable").index)


def _information(values: pd.Series, labels: np.ndarray) -> float:
    """Mutual information with equally likely classes, less what shuffled labels give by chance."""
    if values.dtype.kind in "if":
        values = np.ceil(values.rank(pct=True) * np.clip(np.sqrt(len(values)) // 2, 2, 10))
    bins, rng = pd.factorize(values, use_na_sentinel=False)[0], np.random.default_rng(0)

    def against(labels: np.ndarray) -> float:
        joint = np.zeros((labels.max() + 1, bins.max() + 1))
        np.add.at(joint, (labels, bins), 1)
        given = joint / joint.sum(axis=1, keepdims=True)
        return (given * np.log(np.where(given > 0, given / given.mean(axis=0), 1))).sum(axis=1).mean()

    return max(against(labels) - np.mean([against(rng.permutation(labels)) for _ in range(3)]), 0)


def _ranges(known: pd.DataFrame, classes: list[str]) -> pd.DataFrame:
    """Not `class_profiles`, which describes a whole table, test rows included."""
    numbers, columns = known.select_dtypes("number"), [f"p{each}" for each in PERCENTILES]
    parts = [numbers.loc[[name]].quantile(np.divide(PERCENTILES, 100)).to_numpy().T for name in classes]
    index = pd.MultiIndex.from_product([numbers.columns, classes], names=["feature", "class"])
    return pd.DataFrame(np.stack(parts, axis=1).reshape(-1, len(columns)), index, columns).reset_index()


def _shares(known: pd.DataFrame, classes: list[str], shown: pd.DataFrame) -> pd.DataFrame:
    lines = []
    for feature, values in known.select_dtypes(exclude="number").items():
        shares = values.groupby(level=0).value_counts(normalize=True).to_dict()
        levels = class_order(set(shown[feature]))
        lines += [
            (feature, name, level, shares.get((name, level), 0.0)) for level in levels for name in classes
        ]
    return pd.DataFrame(lines, columns=["feature", "class", "value", "share"])
