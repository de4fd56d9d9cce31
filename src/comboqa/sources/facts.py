"""What a knowledge base is made of, whatever its format."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_FACT_WORDS = 60

Clause = tuple[str, str]
"""A predicate and its object, both in words."""


class Fact(NamedTuple):
    """A triple has one clause. An n-ary fact has one for each of its predicates, the main one first."""

    subject: str
    clauses: tuple[Clause, ...]
    location: str
    """Such as "line 12", "triple 40" or "Q42, P69 statement 2"."""


def in_pieces(fact: Fact) -> Iterator[Fact]:
    """Split a fact that is too long to read at once. A short main clause is repeated in every piece."""
    if _length(*fact.clauses) <= MAX_FACT_WORDS:
        yield fact
        return
    main = fact.clauses[:1] if _length(fact.clauses[0]) <= MAX_FACT_WORDS // 4 else ()
    piece: list[Clause] = []
    for predicate, value in fact.clauses[len(main) :]:
        for run in _runs_of_sentences(value):
            if piece and _length(*piece, (predicate, run)) > MAX_FACT_WORDS:
                yield fact._replace(clauses=(*main, *piece))
                piece = []
            piece.append((predicate, run))
    yield fact._replace(clauses=(*main, *piece))


def _length(*clauses: Clause) -> int:
    return " ".join(map(" ".join, clauses)).count(" ") + 1


def _runs_of_sentences(text: str) -> list[str]:
    """As many whole sentences as fit, or failing that as many words."""
    some_words = rf"(?:\S+ ){{0,{MAX_FACT_WORDS - 1}}}"
    sentence_end = r"""(?:\S+$|\S*[^\sA-Z][.!?]["”)]?(?= [^a-z]))"""
    return re.findall(rf"(?<!\S)(?:{some_words}{sentence_end}|{some_words}\S+)", text)
