"""Arrays and JSON to and from one safetensors file. Nothing in it is ever executed."""

import hashlib
import json
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from zayan_core.errors import ZayanError
from zayan_core.files import write_whole

FORMAT_VERSION = 1
_KEY = "zayan_lab"


def write_model(path: Path, arrays: dict[str, np.ndarray], content: dict[str, Any]) -> None:
    arrays = {name: np.asarray(array, order="C") for name, array in arrays.items()}
    header = {"format_version": FORMAT_VERSION, "checksum": _checksum(arrays, content), "content": content}
    write_whole(path, save(arrays, metadata={_KEY: json.dumps(header)}))


def read_model(path: Path) -> tuple[dict[str, np.ndarray], dict[str, Any]]:
    if not path.is_file():
        raise ZayanError(f"There is no model file at {path}.")
    try:
        with safe_open(path, framework="numpy") as file:
            header = json.loads(file.metadata()[_KEY])
            newer = header["format_version"] > FORMAT_VERSION
            arrays = {} if newer else {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        intact = newer or header["checksum"] == _checksum(arrays, header["content"])
    except (SafetensorError, KeyError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise ZayanError("This is not a ZAYAN Lab model file, or it was cut short.") from error
    except OSError as error:
        raise ZayanError(f"The model file at {path} cannot be opened.") from error
    if newer:
        raise ZayanError("This model was saved by a newer ZAYAN Lab; upgrade to open it.")
    if not intact:
        raise ZayanError("This model file is damaged: its contents have changed since it was saved.")
    return arrays, header["content"]


def _checksum(arrays: dict[str, np.ndarray], content: dict[str, Any]) -> str:
    """safetensors notices a file that is cut short, but not a changed weight."""
    digest = hashlib.sha256(json.dumps(content).encode())
    for name in sorted(arrays):
        digest.update(name.encode() + arrays[name].tobytes())
    return digest.hexdigest()
