"""Search for better settings."""

from zayan_core.ui import experiments, tuning

experiments.page("Tuning", "tuning", "New search", tuning.form, tuning.view)
