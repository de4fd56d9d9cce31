"""Short, cited answers from your documents, tables and knowledge graphs."""
