"""Text from a language model that is sent the question and nothing from the index."""
