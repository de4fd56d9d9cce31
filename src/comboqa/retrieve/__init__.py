"""From a question to the passages that the reader is shown."""
