"""UniK-QA's retrieval from knowledge bases: link entities, walk two hops, rank the facts and pack them."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from comboqa.index.store import Store
from comboqa.index.words import keywords
from comboqa.models.kinds import PairScorer
from comboqa.passages.facts import entity_keys, name_keys
from comboqa.records import Passage, Scope
from comboqa.retrieve.linking import (
    named_keys,
    promise,
    relation,
    resembling_keys,
    share_named,
    stems,
    varied,
)
from comboqa.retrieve.packing import joined, pack
from comboqa.retrieve.rerank import rerank
from comboqa.retrieve.retriever import Retriever
from comboqa.retrieve.tense import without_superseded

FIRST_STAGE_HITS = 30
LINKING_HITS = 5
"""The first-stage hits in which partly named entities are looked for."""
NEIGHBOURS = 1_000
"""Facts fetched for a hop. The store gives those of rare entities first, so only hubs are cut short."""
HUB_FACTS = 25
"""An entity that more facts than this point at is a hub, and a walk does not go back along them."""
RERANKED = 24
BRIDGES = 3
"""The best facts of the first hop, from which the second starts."""
CHAINS = 8
CHAIN_GAIN = 1.0
"""The log-odds that a second fact must add to its bridge for the two to count as one answer."""
UNASKED_CHAIN_GAIN = 2.5
"""The same where the question has no word of the bridge's predicate, and so may not mean to cross it."""

_ONE_THING_BY_ANOTHER = re.compile(r"['’]s\b|s['’] |\s(of|whose|that|which|who|where)\s", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class FactRetriever:
    store: Store
    first_stage: Retriever
    scorer: PairScorer

    def search(self, query: str, k: int, scope: Scope, expansion: str = "") -> list[Passage]:
        if k <= 0 or (scope.kinds and "fact" not in scope.kinds):
            return []
        scope = replace(scope, kinds=("fact",))
        ranked = rerank(query, self._first_hop(query, max(k, RERANKED), scope, expansion), self.scorer)
        chained = self._second_hop(query, ranked, scope)
        return pack(_distinct(sorted([*chained, *ranked], key=lambda fact: -fact.score)))[:k]

    def _first_hop(self, query: str, count: int, scope: Scope, expansion: str) -> list[Passage]:
        """The most promising of the search hits and of the facts about the question's entities."""
        hits = _distinct(self.first_stage.search(query, max(count, FIRST_STAGE_HITS), scope, expansion))
        named = named_keys(query)
        keys = sorted(named | resembling_keys(query, hits[:LINKING_HITS]))
        facts = _distinct([*hits, *self.store.facts_about(keys, NEIGHBOURS, scope)])
        facts = without_superseded(query, facts)
        merits = promise(stems(keywords(query)), facts)
        places = {hit.text: place for place, hit in enumerate(hits)}
        for position, fact in enumerate(facts):
            if named.intersection(_subject_keys(fact)):
                merits[position] += 0.5
            if fact.text in places:
                merits[position] += 5 / (5 + places[fact.text])
        return [facts[position] for position in varied(facts, merits, count)]

    def _second_hop(self, query: str, ranked: Sequence[Passage], scope: Scope) -> list[Passage]:
        """Facts that answer better together with a bridge than it does alone. Both get the pair's score."""
        asked, bridges = stems(keywords(query)), ranked[:BRIDGES]
        unanswered = asked - stems(bridges[0].text) if bridges else set()
        if not unanswered:
            return []
        chains = self._chains(query, bridges, scope)
        if not _ONE_THING_BY_ANOTHER.search(query):
            # "When did Ada join?" asks for her own hire date, however well her manager's scores.
            direct = {relation(fact) for fact in ranked}
            chains = [(one, two) for one, two in chains if (relation(one)[0], relation(two)[1]) not in direct]
        ends = [end for _, end in chains]
        merits = [
            share + 0.5 / (1 + bridges.index(bridge))
            for share, (bridge, _) in zip(promise(unanswered, ends), chains, strict=True)
        ]
        chosen = [chains[position] for position in varied(ends, merits, CHAINS)]
        scores = self.scorer.score([(query, joined(chain).text) for chain in chosen]) if chosen else ()
        return [
            replace(fact, score=float(score))
            for chain, score in zip(chosen, scores, strict=True)
            if score >= chain[0].score + _least_gain(chain[0], asked)
            for fact in chain
        ]

    def _chains(self, query: str, bridges: Sequence[Passage], scope: Scope) -> list[tuple[Passage, Passage]]:
        """Each bridge with each fact about its far end: any entity but the one the question names best."""
        asked = stems(keywords(query))
        leads_to: dict[str, Passage] = {}
        for bridge in bridges:
            shares = {key: share_named(key, asked) for key in entity_keys(bridge)}
            for key, share in shares.items():
                if share < max(shares.values()):
                    leads_to.setdefault(key, bridge)
        facts = _distinct(self.store.facts_about(list(leads_to), NEIGHBOURS, scope))
        facts = without_superseded(query, facts)
        links = [(key, fact) for fact in facts for key in entity_keys(fact) if key in leads_to]
        inbound = Counter(key for key, fact in links if key not in _subject_keys(fact))
        chains = (
            (leads_to[key], fact)
            for key, fact in links
            if fact.text != leads_to[key].text and (inbound[key] <= HUB_FACTS or key in _subject_keys(fact))
        )
        return list(dict.fromkeys(chains))


def _least_gain(bridge: Passage, asked: set[str]) -> float:
    predicates = " ".join(predicate for predicate, _ in bridge.parts[0].fields)
    return CHAIN_GAIN if stems(predicates) & asked else UNASKED_CHAIN_GAIN


def _subject_keys(fact: Passage) -> list[str]:
    return name_keys(relation(fact)[0])


def _distinct(facts: Iterable[Passage]) -> list[Passage]:
    """The first of each sentence: knowledge bases repeat one another."""
    first: dict[str, Passage] = {}
    for fact in facts:
        first.setdefault(fact.text, fact)
    return list(first.values())
