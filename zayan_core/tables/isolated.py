"""Unpacking a binary table in a process of its own, whose memory is capped.

A few bytes of a workbook or a Parquet file can declare a billion rows, or repeat one long text in every
cell. Their libraries allocate what is declared, and on some damage they abort the process, app and all.
"""

import json
import os
import re
import subprocess
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from zayan_core.errors import ZayanError
from zayan_core.tables import limits

_REFUSED = 65  # the exit code that goes with a sentence for the user
_LEAST_MEMORY = 2**30
_OUT_OF_MEMORY = re.compile(rb"MemoryError|memory allocation|bad_alloc|capacity overflow|CapacityError")
# Arrow's own allocator and each thread reserve much that they never use, and the cap would count it.
_FRUGAL = {"ARROW_DEFAULT_MEMORY_POOL": "system", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}


def unpack(worker: str, data: bytes, name: str, memory: int, *arguments: Any) -> bytes | None:
    """What the module `worker` writes, given `memory` more bytes than the least; None if it fails."""
    order = json.dumps([_LEAST_MEMORY + memory, name, *arguments])
    done = subprocess.run(
        [sys.executable, "-m", f"zayan_core.tables.{worker}", order],
        input=data,
        capture_output=True,
        cwd=Path(__file__).parents[2],  # so that a checkout works without being installed
        env=os.environ | _FRUGAL,
    )
    if done.returncode == _REFUSED:
        raise ZayanError(json.loads(done.stderr.splitlines()[-1]))
    if done.returncode and _OUT_OF_MEMORY.search(done.stderr):
        raise limits.too_large(name)
    return None if done.returncode else done.stdout


def serve(work: Callable[..., None]) -> None:
    """The worker's side: call `work(data, name, *arguments)`, which writes to stdout."""
    memory, *arguments = json.loads(sys.argv[1])
    with suppress(ImportError, ValueError, OSError):  # Windows has no cap, and a lower one may be in force
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        resource.setrlimit(resource.RLIMIT_DATA, (memory, memory))
    try:
        work(sys.stdin.buffer.read(), *arguments)
    except ZayanError as refusal:
        print(json.dumps(str(refusal)), file=sys.stderr)
        sys.exit(_REFUSED)
