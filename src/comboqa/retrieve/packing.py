"""Ranked facts packed into passages, since a single fact is too short to be worth a reader's pass."""

import re
from collections.abc import Sequence
from dataclasses import replace

from comboqa.passages.facts import entity_keys, joined_locations
from comboqa.records import Passage

MAX_TOKENS = 100
"""Words and punctuation marks."""
MARGIN = 4.0
"""A fact joins a better one only within this many log-odds of it. Weaker ones distract the reader."""


def pack(ranked: Sequence[Passage]) -> list[Passage]:
    """Each fact, best first, joins the first passage of its file that has room and is not far better.

    It must also share an entity with that passage, so that a passage is about one thing.
    """
    groups: list[list[Passage]] = []
    for fact in ranked:
        group = next((group for group in groups if _may_join(fact, group)), None)
        if group is None:
            groups.append([fact])
        else:
            group.append(fact)
    return [joined(group) for group in groups]


def joined(facts: Sequence[Passage]) -> Passage:
    """One passage with the first fact's source and score, and every fact as a part."""
    return replace(
        facts[0],
        text=" ".join(fact.text for fact in facts),
        location=joined_locations(fact.location for fact in facts),
        parts=tuple(part for fact in facts for part in fact.parts),
    )


def count_tokens(text: str) -> int:
    return len(re.findall(r"\w+|[^\w\s]", text))


def _may_join(fact: Passage, group: Sequence[Passage]) -> bool:
    return (
        fact.source == group[0].source
        and fact.score >= group[0].score - MARGIN
        and not set(entity_keys(fact)).isdisjoint(key for each in group for key in entity_keys(each))
        and sum(count_tokens(each.text) for each in (*group, fact)) <= MAX_TOKENS
    )
