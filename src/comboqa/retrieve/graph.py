"""UniK-QA's retrieval from knowledge bases: link entities, walk two hops, rank the facts and pack them."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from comboqa.index.store import Store
from comboqa.index.words import keywords
from comboqa.models.kinds import PairScorer
from comboqa.passages.facts import entity_keys, name_keys
from comboqa.records import Passage, Scope
from comboqa.retrieve.linking import named_keys, promise, resembling_keys, stems, varied
from comboqa.retrieve.packing import joined, pack
from comboqa.retrieve.rerank import rerank
from comboqa.retrieve.retriever import Retriever

FIRST_STAGE_HITS = 30
LINKING_HITS = 5
"""The first-stage hits in which partly named entities are looked for."""
NEIGHBOURS = 300
"""Facts fetched for a hop. The store gives those of rare entities first, so only hubs are cut short."""
HUB_FACTS = 25
"""An entity that more facts than this point at is a hub, and a walk does not go back along them."""
RERANKED = 24
BRIDGES = 3
"""The best facts of the first hop, from which the second starts."""
CHAINS = 8
CHAIN_GAIN = 1.0
"""The log-odds that a second fact must add to its bridge for the two to count as one answer."""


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
        chained = self._second_hop(query, ranked[:BRIDGES], scope)
        return pack(_distinct(sorted([*chained, *ranked], key=lambda fact: -fact.score)))[:k]

    def _first_hop(self, query: str, count: int, scope: Scope, expansion: str) -> list[Passage]:
        """The most promising of the search hits and of the facts about the question's entities."""
        hits = _distinct(self.first_stage.search(query, max(count, FIRST_STAGE_HITS), scope, expansion))
        named = named_keys(query)
        keys = sorted(named | resembling_keys(query, hits[:LINKING_HITS]))
        facts = _distinct([*hits, *self.store.facts_about(keys, NEIGHBOURS, scope)])
        merits = promise(stems(keywords(query)), facts)
        for position, fact in enumerate(facts):
            merits[position] += 0.5 * (not named.isdisjoint(_subject_keys(fact)))
            merits[position] += 5 / (5 + position) * (position < len(hits))
        return [facts[position] for position in varied(facts, merits, count)]

    def _second_hop(self, query: str, bridges: Sequence[Passage], scope: Scope) -> list[Passage]:
        """Facts that answer better together with a bridge than it does alone. Both get the pair's score."""
        asked = stems(keywords(query))
        unanswered = asked - stems(bridges[0].text) if bridges else set()
        if not unanswered:
            return []
        chains = self._chains(asked, bridges, scope)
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
            if score >= chain[0].score + CHAIN_GAIN
            for fact in chain
        ]

    def _chains(
        self, asked: set[str], bridges: Sequence[Passage], scope: Scope
    ) -> list[tuple[Passage, Passage]]:
        """Each bridge with each fact about an entity that it leads to."""
        leads_to: dict[str, Passage] = {}
        for bridge in bridges:
            for key in entity_keys(bridge):
                if not stems(key) <= asked:
                    leads_to.setdefault(key, bridge)
        facts = _distinct(self.store.facts_about(list(leads_to), NEIGHBOURS, scope))
        links = [(key, fact) for fact in facts for key in entity_keys(fact) if key in leads_to]
        inbound = Counter(key for key, fact in links if key not in _subject_keys(fact))
        chains = (
            (leads_to[key], fact)
            for key, fact in links
            if fact.text != leads_to[key].text and (inbound[key] <= HUB_FACTS or key in _subject_keys(fact))
        )
        return list(dict.fromkeys(chains))


def _subject_keys(fact: Passage) -> list[str]:
    return name_keys(fact.parts[0].fields[0][1])


def _distinct(facts: Iterable[Passage]) -> list[Passage]:
    """The first of each sentence: knowledge bases repeat one another."""
    first: dict[str, Passage] = {}
    for fact in facts:
        first.setdefault(fact.text, fact)
    return list(first.values())
