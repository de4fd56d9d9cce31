"""Dated facts. A question in the present tense wants what holds now, not what once did."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from comboqa.passages.facts import is_date_or_number, name_keys
from comboqa.records import Passage
from comboqa.retrieve.linking import named_keys, relation
from comboqa.sources.facts import Clause

Dates = Mapping[str, int]
"""The year under each predicate that has one."""

YEAR = re.compile(r"(?<![\d.,])[12]\d{3}(?![\d.,])")
STARTS = re.compile(r"\b(start\w*|since|from|beg[ia]n\w*|join\w*)\b")
ENDS = re.compile(r"\b(end\w*|until|to|left)\b")

_AS_OF = re.compile(r"point in time|year|date|as of")
_PAST = re.compile(
    rf"{YEAR.pattern}|(['’]|\bfy ?)\d\d\b|\b(when|years?|dates?|was|were|did|had|been|ever|ago|before"
    r"|former(ly)?|previous(ly)?|past|history|all|every|first|last|most|least|peak)\b"
)
_SUPERLATIVE = re.compile(r"\b(?!(arr|cont|for|harv|inter|prot|requ)est)[a-z]{3,}est\b")
_PAST_OR_PASSIVE = re.compile(r"\b(\w{3,}ed|led|ran|won|held|left)\b")


def is_in_the_present(question: str) -> bool:
    """True of "Where is Ada based?", and false of "Who chaired Acme?" and "Which year was the best?"."""
    text = question.casefold()
    is_past = _PAST_OR_PASSIVE.search(text) and not re.search(r"\b(is|are|do|does)\b", text)
    return not (is_past or _PAST.search(text) or _SUPERLATIVE.search(question))


def dates(clauses: Sequence[Clause]) -> dict[str, int]:
    found = ((predicate, YEAR.search(value)) for predicate, value in clauses if is_date_or_number(value))
    return {predicate: int(year[0]) for predicate, year in found if year}


def years(dated: Dates, predicates: re.Pattern[str]) -> list[int]:
    return [year for predicate, year in dated.items() if predicates.search(predicate)]


def has_ended(dated: Dates) -> bool:
    """A period that ends this year may still be running."""
    return any(year < date.today().year for year in years(dated, ENDS))


def without_superseded(question: str, facts: Sequence[Passage]) -> list[Passage]:
    """Drop a predecessor in a post, and the earlier figures of a series, unless the question names them."""
    if not is_in_the_present(question):
        return list(facts)
    ages = [_recency(fact) for fact in facts]
    latest: dict[tuple[str, str], tuple[bool, int]] = {}
    for fact, age in zip(facts, ages, strict=True):
        latest[relation(fact)] = max(age, latest.get(relation(fact), age))
    named = named_keys(question)
    return [
        fact
        for fact, age in zip(facts, ages, strict=True)
        if age in ((True, 0), latest[relation(fact)])
        or named.intersection(name_keys(fact.parts[0].fields[1][1]))
    ]


def _recency(fact: Passage) -> tuple[bool, int]:
    """Whether the fact still holds, and the year of its figure if it is one of a series."""
    _, (_, value), *qualifiers = fact.parts[0].fields
    dated = dates(qualifiers)
    as_of = [year for predicate, year in dated.items() if _AS_OF.fullmatch(predicate)]
    return not has_ended(dated), as_of[0] if as_of and is_date_or_number(value) else 0
