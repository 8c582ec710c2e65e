"""Pieces of the sentences in notes, reasons and errors."""

from collections.abc import Iterable, Sequence

SHOWN = 5


def count(number: int, noun: str) -> str:
    """`1 cell`, `1,200 cells`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def listing(items: Sequence[str], total: int | None = None) -> str:
    """`a, b and c`, or the first few and how many more there are."""
    shown = list(items[:SHOWN])
    more = (len(items) if total is None else total) - len(shown)
    if more > 0:
        shown.append(f"{more:,} more")
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))


def quote(text: str) -> str:
    return f"'{text}'" if len(text) <= 60 else f"'{text[:57]}...'"


def quoted(texts: Iterable[str]) -> str:
    return listing([quote(text) for text in texts])


def places(unit: str, numbers: Iterable[int]) -> str:
    """`line 7`, `rows 3 and 9`."""
    texts = [str(number) for number in numbers]
    return f"{unit}{'' if len(texts) == 1 else 's'} {listing(texts)}"
