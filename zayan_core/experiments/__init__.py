"""Fitting and scoring models on folds."""
