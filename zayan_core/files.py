"""Writing a file so that nobody ever reads half of it."""

import secrets
from pathlib import Path

from zayan_core.errors import ZayanError


def write_whole(path: Path, data: bytes) -> None:
    """Write beside `path`, then rename, so that a crash or a full disk leaves what was there before."""
    partial = path.parent / f".{secrets.token_hex(8)}.partial"
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise ZayanError(f"Could not write {path}: {error.strerror}.") from error
