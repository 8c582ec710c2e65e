"""Training labels that may be wrong, and the rows most worth labelling next."""

from zayan_core.ui import corrections, diagnostics, doubts

run = diagnostics.scored_run("Doubts")
views = {
    "Labels to check": doubts.labels_to_check,
    "Rows to label": doubts.rows_to_label,
    "Your changes": corrections.changes,
}
diagnostics.tabs(run, "doubts-tab", views)
