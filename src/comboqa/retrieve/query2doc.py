"""Query2doc's two ways to join a query and a pseudo-document (Wang, Yang and Wei, 2023)."""

QUERY_REPEATS = 5
"""A pseudo-document is far longer than a query, whose terms would otherwise count for little in BM25."""


def sparse_query(query: str, pseudo_document: str) -> str:
    """The query five times, then the pseudo-document."""
    if not pseudo_document.strip():
        return query
    return " ".join([query] * QUERY_REPEATS + [pseudo_document])


def dense_query(query: str, pseudo_document: str, separator: str) -> str:
    """The query, the tokenizer's separator, then the pseudo-document."""
    if not pseudo_document.strip():
        return query
    return f"{query} {separator} {pseudo_document}"
