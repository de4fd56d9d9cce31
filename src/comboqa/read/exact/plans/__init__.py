"""What can be computed from a table, however the question was understood."""
