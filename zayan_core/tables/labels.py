"""From labels as typed to classes."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from zayan_core.tables.spelling import code_key, is_missing, plain_code, tidy


def name_classes(
    texts: Sequence[str], counts: Iterable[int], decimal: str, known: Mapping[str, str | None]
) -> dict[str, str | None]:
    """The class of each spelling; None for unlabelled.

    Spellings that differ only in case, spaces or a trailing `.0` are one class, named after the
    commonest of them. What is `known` wins, and draws in its own variants.
    """
    by_tidy = {tidy(text): name for text, name in known.items()}
    by_key: dict[str, str | None] = {code_key(name): name for name in known.values() if name is not None}
    for text, name in known.items():
        # `NA` being unlabelled says nothing about a class `Na`.
        if name is not None or not is_missing(text):
            by_key[code_key(text, decimal)] = name
    classes: dict[str, str | None] = {}
    for text in _commonest_first(texts, counts, decimal):
        if text in known or tidy(text) in by_tidy:
            classes[text] = known[text] if text in known else by_tidy[tidy(text)]
        elif is_missing(text):
            classes[text] = None
        else:
            classes[text] = by_key.setdefault(code_key(text, decimal), plain_code(text, decimal))
    return {text: classes[text] for text in texts}


def _commonest_first(texts: Sequence[str], counts: Iterable[int], decimal: str) -> list[str]:
    plain = {text: plain_code(text, decimal) for text in texts}
    rows: Counter[str] = Counter()
    for text, count in zip(texts, counts, strict=True):
        rows[plain[text]] += count
    return sorted(texts, key=lambda text: (-rows[plain[text]], plain[text]))


def class_order(names: Iterable[str]) -> list[str]:
    """By the alphabet, with numbers by value: 2 before 10, and `species 4` before `species 10`."""

    def key(name: str) -> tuple[str, str]:
        return re.sub(r"[0-9]+", lambda number: number[0].zfill(20), name.casefold()), name

    return sorted(names, key=key)
