"""How good a run's model is, on rows that it never saw."""

from zayan_core.ui import confidence, diagnostics, report, results, shell

run = diagnostics.scored_run("Results", verdict=True)
by_confidence = {
    "Rows to check": confidence.coverage,
    "Reliability": confidence.reliability,
    "Margins": confidence.margins,
    "Triage": confidence.triage,
}
views = {
    "Scores": results.overview,
    "Error matrix": results.error_matrix,
    "Each class": results.classes,
    "Confidence": results.one_of("Look at", by_confidence),
    "Importance": results.importance,
    "Details": results.one_of("Show", {"Scores and settings": results.details, "Speed": results.speed}),
    "Report": report.report,
}
diagnostics.tabs(run, "results-tab", views)
shell.link("predict", "Predict new rows", run=run.id)
