"""The blind study of people against a model: set-up, sheets out and in, and scoring. No torch."""
