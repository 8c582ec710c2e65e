"""The models that ZAYAN is set beside."""
