"""How the model copes with rows that are damaged or unfamiliar."""

from zayan_core.ui import diagnostics, robustness

views = {
    "Damage": robustness.damage,
    "Sanity checks": robustness.sanity,
    "Test-time augmentation": robustness.votes,
    "Unfamiliar rows": robustness.unfamiliar,
    "Local sensitivity": robustness.sensitivity,
}
diagnostics.tabs(diagnostics.scored_run("Robustness"), "robustness-tab", views)
