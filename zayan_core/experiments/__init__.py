"""Cross-validation, ablation, tuning and comparison: each is a list of fits, made by one runner."""
