"""What a knowledge base is made of, whatever its format."""

from dataclasses import dataclass

Clause = tuple[str, str]
"""A predicate and its object, both in words."""


@dataclass(frozen=True, slots=True)
class Fact:
    """A triple has one clause. An n-ary fact has one for each of its predicates, the main one first."""

    subject: str
    clauses: tuple[Clause, ...]
    location: str
    """Such as "line 12", "triple 40" or "Q42, P69 statement 2"."""
