"""Feeds damaged files to the table reader or the model loader, in a process whose memory is capped.

    python -m tests.fuzzing.fuzz tables|models CASES [FIRST_SEED]
    python -m tests.fuzzing.fuzz bombs FOLDER

A file must be read and usable, or be refused in one sentence. Each that is neither is printed.
"""

import os
import random
import resource
import sys
import tempfile
import time
import traceback
import warnings
from collections import Counter
from pathlib import Path

from zayan_core.errors import ZayanError

MEMORY = 2 * 2**30
CPU_SECONDS = 20  # for one small file; more is a hang


def attempt(name, use, *arguments):
    began = time.process_time()
    try:
        use(*arguments)
        outcome = "read"
    except ZayanError as refusal:
        outcome = "refused"
        if isinstance(refusal.__cause__, MemoryError) or "allocate" in str(refusal.__cause__):
            outcome = f"was stopped only by the memory cap: {refusal.__cause__}"
    except Exception:
        outcome = traceback.format_exc(-2)
    if time.process_time() - began > CPU_SECONDS:
        outcome = "took too long"
    if outcome in ("read", "refused"):
        return outcome
    print(f"{name}: {outcome}", flush=True)
    return "failed"


def outcomes(kind, cases, first="0"):
    if kind == "models":
        from tests.fuzzing.models import damage, originals, use
    else:
        from tests.fuzzing.tables import damage, originals, use
    if kind == "bombs":
        return [attempt(path.name, use, path) for path in sorted(Path(cases).iterdir())]
    with tempfile.TemporaryDirectory() as folder:
        path, found = Path(folder) / "case", []
        files = originals(path)
        for seed in range(int(first), int(first) + int(cases)):
            damage(files, path, random.Random(seed))
            found.append(attempt(f"seed {seed}", use, path))
        return found


if __name__ == "__main__":
    os.environ["ARROW_DEFAULT_MEMORY_POOL"] = "system"  # the usual one reserves gigabytes that it never uses
    os.environ["OMP_NUM_THREADS"] = "1"  # each thread's stack counts too
    resource.setrlimit(resource.RLIMIT_DATA, (MEMORY, MEMORY))
    warnings.simplefilter("ignore")
    counts = Counter(outcomes(*sys.argv[1:]))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
    print(f"{counts['read']} read, {counts['refused']} refused, {counts['failed']} failed, {peak} MB at most")
    sys.exit(bool(counts["failed"]))
