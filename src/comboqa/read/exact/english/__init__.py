"""The English that the calculator knows. Nothing here needs a table."""
