"""The papers' neural baselines, all trained by one loop."""
