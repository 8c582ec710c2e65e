"""Files on their way to becoming a dataset."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from zayan_core.tables.limits import check_size
from zayan_core.tables.options import ReadOptions
from zayan_core.workspace.datasets import Source
from zayan_core.workspace.store import release_files


def read_file(path: Path) -> tuple[bytes, str]:
    """Its contents and name. One that is too large is refused unread."""
    check_size(path.stat().st_size, path.name)
    return path.read_bytes(), path.name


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
