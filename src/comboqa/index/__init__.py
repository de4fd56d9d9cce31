"""The store, and keeping it in step with files."""
