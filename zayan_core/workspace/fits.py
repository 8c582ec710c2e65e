"""Where experiments keep their finished fits: with the file whose rows they predict, and for as long."""

from pathlib import Path

from zayan_core.workspace.store import folder


def fits_folder(digest: str) -> Path:
    return folder("fits", digest)
