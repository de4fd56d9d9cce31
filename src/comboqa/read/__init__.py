"""Read answers out of passages, and decide which one to stand behind."""
