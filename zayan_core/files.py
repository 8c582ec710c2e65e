"""Where the app's own files are, and how to write a file so that nobody ever reads half of it."""

import os
import secrets
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

from zayan_core.errors import ZayanError

_PACKAGE = Path(__file__).parent
APP_FOLDER = _PACKAGE / "_app" if (_PACKAGE / "_app").is_dir() else _PACKAGE.parent
"""Holds app.py, the pages and the sample: inside the package in a wheel, beside it in a checkout."""

_PARTIAL = ".zayan-{}.partial"
_ABANDONED_SECONDS = 3600  # no write that is still under way leaves its file untouched for this long


def install_line(extra: str) -> str:
    """The command that adds an extra to the environment that is running, from any folder.

    The project is on no index, so its name is safe only with this interpreter, whose pip finds it installed.
    """
    checkout = (APP_FOLDER / "pyproject.toml").exists()
    project = f'-e "{APP_FOLDER}[{extra}]"' if checkout else f'"zayan-lab[{extra}]"'
    return f"{subprocess.list2cmdline([sys.executable])} -m pip install {project}"


def not_installed(what: str, extra: str) -> str:
    return f"{what} is not installed; to add it, run: {install_line(extra)}"


def write_whole(path: Path, data: bytes, mode: int = 0o666) -> None:
    """Write beside `path`, then rename, so that a crash or a full disk leaves what was there before."""
    partial = path.parent / _PARTIAL.format(secrets.token_hex(8))
    try:
        _clear_abandoned(path.parent)
        with open(partial, "xb", opener=lambda name, flags: os.open(name, flags, mode)) as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could keep the rename and lose the bytes
        partial.replace(path)
    except OSError as error:
        raise ZayanError(f"Could not write {path}: {error.strerror}.") from error
    finally:
        with suppress(OSError):
            partial.unlink()


def _clear_abandoned(folder: Path) -> None:
    """A process that is killed in mid-write cannot remove its partial file, so a later write does."""
    for partial in folder.glob(_PARTIAL.format("*")):
        with suppress(OSError):
            if time.time() - partial.stat().st_mtime > _ABANDONED_SECONDS:
                partial.unlink()
