"""Files to blocks of text, lists, tables and facts: one module a format."""
