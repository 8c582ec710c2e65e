"""How good a run's model is, on rows that it never saw."""

from zayan_core.ui import confidence, diagnostics, results, shell

run = diagnostics.scored_run("Results", verdict=True)
views = {
    "Scores": results.overview,
    "Confusions": results.confusions,
    "Each class": results.classes,
    "Confidence": confidence.coverage,
    "Reliability": confidence.reliability,
    "Margins": confidence.margins,
    "Triage": confidence.triage,
    "Importance": results.importance,
    "Speed": results.speed,
    "Details": results.details,
}
diagnostics.tabs(run, "results-tab", views)
shell.link("predict", "Predict new rows", run=run.id)
