"""Which features repeat each other, and what doing without them costs."""

from zayan_core.ui import diagnostics, redundancy

run = diagnostics.scored_run("Redundancy")
if diagnostics.ready(run, redundancy.TASK):
    views = {
        "A smaller set": redundancy.smaller_set,
        "Heatmaps": redundancy.heatmaps,
        "Similar pairs": redundancy.pairs,
        "Spectrum": redundancy.spectrum,
    }
    diagnostics.tabs(run, "redundancy-tab", views)
