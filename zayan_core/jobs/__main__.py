"""The worker: `python -m zayan_core.jobs JOB_ID`."""

import sys
from contextlib import suppress

from zayan_core.errors import TrainingStopped
from zayan_core.jobs.runner import run_job

with suppress(TrainingStopped):
    run_job(int(sys.argv[1]))
