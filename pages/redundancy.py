"""Which features repeat each other, and what doing without them costs."""

from zayan_core.ui import diagnostics, redundancy
from zayan_core.ui.smaller_set import smaller_set

run = diagnostics.scored_run("Redundancy")
if diagnostics.ready(run, redundancy.TASK):
    views = {
        "A smaller set": smaller_set,
        "Heatmaps": redundancy.heatmaps,
        "Similar pairs": redundancy.pairs,
        "Spectrum": redundancy.spectrum,
    }
    diagnostics.tabs(run, "redundancy-tab", views)
