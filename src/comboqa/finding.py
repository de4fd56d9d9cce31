"""The passages that a question is read from: single ones, and chains of two."""

from collections.abc import Sequence

from comboqa.options import Options
from comboqa.records import Passage, Question, Scope
from comboqa.retrieve.chains import best_chains
from comboqa.retrieve.narrow import narrow, narrow_by_words
from comboqa.retrieve.rerank import rerank
from comboqa.stages import Stages

_CHAINS_ADDED = 2


class Finder:
    def __init__(self, stages: Stages, options: Options, scope: Scope) -> None:
        self._stages, self._options, self._scope = stages, options, scope

    def passages(self, question: Question, expansion: str = "") -> tuple[Passage, ...]:
        """The best of the index, or of the passages that came with the question."""
        count, reranker = self._options.passages, self._stages.reranker()
        if question.retrieved is None:
            hits = self._stages.retriever().search(question.text, count, self._scope, expansion)
            found = [narrow(question.text, each, reranker) for each in hits]
        else:
            given = [
                narrow(question.text, each, reranker) for each in question.retrieved if each.text.strip()
            ]
            found = rerank(question.text, given, reranker)
        if self._options.hops == 2:
            return self._chains(question, found, count, strict=False) or tuple(found[:1])
        return tuple(found[:count])

    def second_hops(self, question: Question, found: Sequence[Passage]) -> tuple[Passage, ...]:
        return self._chains(question, found, _CHAINS_ADDED, strict=True)

    def _chains(
        self, question: Question, found: Sequence[Passage], k: int, strict: bool
    ) -> tuple[Passage, ...]:
        search = self._onward if question.retrieved is None else lambda query, k: []
        return tuple(best_chains(question.text, found, search, self._stages.reranker(), k, strict))

    def _onward(self, query: str, k: int) -> list[Passage]:
        """A bridge is a name, which keywords find best. Files that have changed since are passed over."""
        store = self._stages.store()
        hits = store.keyword_search(query, k, self._scope)
        stale = store.changed(hit.source for hit in hits)
        return [narrow_by_words(query, hit) for hit in hits if hit.source not in stale]
