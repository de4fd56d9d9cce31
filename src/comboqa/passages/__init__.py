"""Blocks to passages, as in UniK-QA. Everything here is a pure function."""
