"""Whether the model holds up away from its samples."""

from zayan_core.ui import experiments, spatial

experiments.page("Spatial", "spatial", "New spatial check", spatial.form, spatial.view)
