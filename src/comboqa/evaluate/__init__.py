"""Data set formats, metrics and the papers' experiments."""
