"""Where the app's own files are, and how to write a file so that nobody ever reads half of it."""

import secrets
from pathlib import Path

from zayan_core.errors import ZayanError

_PACKAGE = Path(__file__).parent
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
"""Holds app.py, the pages and the sample: inside the package in a wheel, beside it in a checkout."""


def write_whole(path: Path, data: bytes) -> None:
    """Write beside `path`, then rename, so that a crash or a full disk leaves what was there before."""
    partial = path.parent / f".{secrets.token_hex(8)}.partial"
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        raise ZayanError(f"Could not write {path}: {error.strerror}.") from error
