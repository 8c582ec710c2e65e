"""Model and data in, DataFrames out."""
