"""Which entities a question names, and which of their facts deserve the cross-encoder's time."""

import math
from collections import Counter
from collections.abc import Sequence, Set

from comboqa.index.words import keywords
from comboqa.passages.facts import MAX_NAME_WORDS, entity_keys, name_keys, words
from comboqa.records import Passage

_QUESTION_WORDS = 100
_STEM_LETTERS = 5


def stems(text: str) -> set[str]:
    """Word beginnings, by which "Jamaican" meets "Jamaica" and "teams" meets "team"."""
    return {word.removesuffix("s")[:_STEM_LETTERS] for word in words(text)}


def named_keys(question: str) -> set[str]:
    """Each run of the question's words that could be an entity's key."""
    said = words(question)[:_QUESTION_WORDS]
    telling = set(words(keywords(question)))
    runs = (said[at : at + length] for at in range(len(said)) for length in range(1, MAX_NAME_WORDS + 1))
    return {" ".join(run) for run in runs if len(run) > 1 or run[0] in telling}


def resembling_keys(question: str, hits: Sequence[Passage]) -> set[str]:
    """The entities of search hits that the question names in part: "Nixon" for "Richard Nixon"."""
    asked = stems(keywords(question))
    keys = (key for hit in hits for key in entity_keys(hit))
    return {key for key in keys if share_named(key, asked) >= 0.5}


def share_named(key: str, asked: Set[str]) -> float:
    own = stems(key)
    return len(own & asked) / len(own) if own else 0.0


def relation(fact: Passage) -> tuple[str, str]:
    """The fact's subject and its main predicate."""
    (_, subject), (predicate, _) = fact.parts[0].fields[:2]
    return subject, predicate


def promise(asked: Set[str], facts: Sequence[Passage]) -> list[float]:
    """The share of the asked stems that each fact holds. Those that few of the facts hold count more."""
    shared = [stems(fact.text) & asked for fact in facts]
    counts = Counter(stem for found in shared for stem in found)
    weights = {stem: math.log(2 + len(facts) / count) for stem, count in counts.items()}
    total = math.fsum(weights.values()) or 1.0
    return [math.fsum(weights[stem] for stem in found) / total for found in shared]


def varied(facts: Sequence[Passage], merits: Sequence[float], count: int) -> list[int]:
    """The positions of the best facts, each counting for less the more often its relation is already taken.

    Words alone cannot tell that "born" asks for "place of birth", so every relation should get its turn.
    """
    taken: Counter[tuple[str, ...]] = Counter()
    discounted = {}
    for position in sorted(range(len(facts)), key=lambda position: -merits[position]):
        subject, predicate = relation(facts[position])
        discounted[position] = merits[position] / (
            1 + taken[subject, predicate] / 4 + taken[(predicate,)] / 16
        )
        taken.update([(subject, predicate), (predicate,)])
    return sorted(discounted, key=lambda position: -discounted[position])[:count]


def offered_answers(question: str, passage: Passage) -> dict[str, float]:
    """What packed facts say beyond the entities that the question names: 1 for the first fact, 1/2, 1/3..."""
    asked = stems(question)
    offers: dict[str, float] = {}
    for rank, part in enumerate(passage.parts if passage.kind == "fact" else (), 1):
        subject, *objects = (value for _, value in part.fields)
        known = max((subject, *objects), key=lambda value: share_named(value, asked))
        for value in (*objects, subject):
            if value != known and name_keys(value):
                offers.setdefault(value, 1 / rank)
    return offers
