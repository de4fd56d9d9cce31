"""Every item of a relation, from the whole index."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from comboqa.index.store import Store
from comboqa.passages.facts import words
from comboqa.read.relation_wording import Relation, Wanted
from comboqa.records import Passage, Scope
from comboqa.sources.facts import Clause

MAX_FACTS = 100_000
"""A list that would take this many facts is not gathered."""
MAX_FACTS_UNASKED = 5_000
"""The same for a question that may want one item, so that a look-up about a hub stays quick."""
MAX_DESCRIBED = 5_000
"""The most items whose own facts are fetched, to decide a condition on them."""


class IncompleteError(Exception):
    """The index cannot vouch for the whole relation. The message says why."""


class Item(NamedTuple):
    name: str
    fact: Passage
    qualifiers: tuple[Clause, ...]
    """The fact's other clauses."""


class Gatherer:
    """One question's look-ups. Each set of names is fetched once."""

    def __init__(self, store: Store, scope: Scope, wanted: Wanted) -> None:
        self._store, self._scope = store, scope
        self._limit = MAX_FACTS_UNASKED if wanted == "any" else MAX_FACTS
        self._fetched: dict[tuple[str, ...], list[Passage]] = {}

    def items(self, relation: Relation) -> list[Item]:
        anchor, predicate = words(relation.anchor), _singular(relation.predicate)
        items = []
        for fact in self._facts_about((relation.anchor,)):
            subject, (main, target), *qualifiers = fact.parts[0].fields
            if _singular(main) != predicate:
                continue
            fields = [subject, (relation.predicate, target), *qualifiers]
            if any(role == relation.anchor_role and words(value) == anchor for role, value in fields):
                rest = tuple(field for field in fields[1:] if field[0] not in relation[2:])
                items += [Item(value, fact, rest) for role, value in fields if role == relation.item_role]
        return items

    def describe(self, names: Iterable[str]) -> dict[str, list[Clause]]:
        """The main clause of each fact that has one of the names as its subject."""
        about: dict[str, list[Clause]] = {name: [] for name in names}
        if len(about) > MAX_DESCRIBED:
            raise IncompleteError(f"the condition would have to be tried on over {MAX_DESCRIBED:,} items")
        for fact in self._facts_about(tuple(about)):
            (_, subject), clause = fact.parts[0].fields[:2]
            if subject in about:
                about[subject].append(clause)
        return about

    def _facts_about(self, names: tuple[str, ...]) -> list[Passage]:
        if names not in self._fetched:
            keys = [" ".join(words(name)) for name in names]
            self._fetched[names] = self._store.facts_about(keys, self._limit, self._scope)
        facts = self._fetched[names]
        if len(facts) == self._limit:
            raise IncompleteError(f"there are {self._limit:,} facts or more to gather")
        if self._store.changed(fact.source for fact in facts):
            raise IncompleteError("a file with some of the facts has changed since it was indexed")
        return facts


def count_items(items: Sequence[Item]) -> int:
    """A name counts once, unless one file says the very same of several things that bear it."""
    counts: dict[tuple[str, ...], int] = {}
    for (name, _, _), times in Counter(
        (each.name, each.fact.source, each.fact.text) for each in items
    ).items():
        key = tuple(words(name))
        counts[key] = max(times, counts.get(key, 0))
    return sum(counts.values())


def _singular(predicate: str) -> list[str]:
    """One file may say "member" where another says "members"."""
    return [word.removesuffix("s") for word in words(predicate)]
