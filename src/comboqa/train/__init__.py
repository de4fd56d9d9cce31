"""Silver labels, and training for the discriminators, the reader and the retriever."""
