"""The secret in the owner's link. It is kept, so that a restart of the app leaves open tabs working."""

import secrets
from pathlib import Path

from zayan_core.files import write_whole
from zayan_core.workspace.store import folder, lock

_RANDOM_BYTES = 24


def owner_secret() -> str:
    with lock("owner"):
        # An emptied file must not make the empty text a secret.
        if not _path().exists() or len(_path().read_bytes().strip()) < _RANDOM_BYTES:
            write_whole(_path(), secrets.token_urlsafe(_RANDOM_BYTES).encode(), mode=0o600)
        return _path().read_text("ascii").strip()


def forget_owner_secret() -> None:
    _path().unlink(missing_ok=True)


def _path() -> Path:
    return folder() / "owner-secret"
