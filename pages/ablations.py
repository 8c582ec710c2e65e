"""What each part of the model, each setting and each label is worth on the user's table."""

from zayan_core.ui import ablations, experiments

experiments.page("Ablations", "ablation", "New ablation", ablations.form, ablations.view)
