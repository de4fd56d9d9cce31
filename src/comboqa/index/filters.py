"""SQL filters for the table. Every value is a quoted literal and nothing is a pattern, so text stays text."""

import os
from collections.abc import Collection, Iterable

_MOST_RANGES = 16
"""A long chain of ORs nests deeply in the query planner, while a long list does not."""


def literal(value: str | int) -> str:
    return str(value) if isinstance(value, int) else "'" + value.replace("'", "''") + "'"


def one_of(column: str, values: Iterable[str | int]) -> str:
    return f"{column} IN ({', '.join(map(literal, values))})"


def all_of(*conditions: str) -> str:
    return " AND ".join(f"({condition})" for condition in conditions if condition)


def within(roots: Collection[str], sources: Collection[str]) -> str:
    """The rows of `sources`, which are all that the index holds under `roots`."""
    folders = [root.rstrip(os.sep) for root in roots if root not in sources]
    if len(folders) > _MOST_RANGES or len(sources) <= _MOST_RANGES:
        return one_of("source", sources)
    after_separator = chr(ord(os.sep) + 1)
    ranges = [
        f"(source > {literal(folder + os.sep)} AND source < {literal(folder + after_separator)})"
        for folder in folders
    ]
    return " OR ".join([one_of("source", roots), *ranges])
