"""Files on their way to becoming a dataset."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from zayan_core.tables.options import ReadOptions
from zayan_core.workspace.datasets import Source
from zayan_core.workspace.store import release_files


@contextmanager
def incoming(
    files: Iterable[tuple[bytes, str]], options: ReadOptions | None = None
) -> Iterator[list[Source]]:
    """Store these contents under their names. Those that nothing has taken up by the end are removed."""
    sources: list[Source] = []
    try:
        for data, name in files:
            sources.append(Source.store(data, name, options))
        yield sources
    finally:
        release_files(*(source.digest for source in sources))
