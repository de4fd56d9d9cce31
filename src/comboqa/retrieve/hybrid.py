"""The first stage of search: by keyword, by vector, and both at once."""

from dataclasses import dataclass

from comboqa.index.store import Store
from comboqa.index.words import storable
from comboqa.models.kinds import Embedder
from comboqa.parallel import meanwhile
from comboqa.records import Passage, Scope
from comboqa.retrieve.fusion import reciprocal_rank_fusion
from comboqa.retrieve.query2doc import dense_query, sparse_query

_LEAST_DEPTH = 30
"""How far down each ranking is read, at the least, for passages that both of them hold."""


@dataclass(frozen=True, slots=True)
class KeywordRetriever:
    """BM25."""

    store: Store

    def search(self, query: str, k: int, scope: Scope, expansion: str = "") -> list[Passage]:
        return self.store.keyword_search(sparse_query(query, expansion), k, scope)


@dataclass(frozen=True, slots=True)
class DenseRetriever:
    """Cosine similarity, among the passages that are embedded so far."""

    store: Store
    embedder: Embedder

    def search(self, query: str, k: int, scope: Scope, expansion: str = "") -> list[Passage]:
        if not self.store.has_vectors(scope):
            return []
        text = storable(dense_query(query, expansion, self.embedder.separator))
        return self.store.vector_search(self.embedder.embed_queries([text])[0], k, scope)


@dataclass(frozen=True, slots=True)
class HybridRetriever:
    """Both, fused by rank."""

    store: Store
    embedder: Embedder

    def search(self, query: str, k: int, scope: Scope, expansion: str = "") -> list[Passage]:
        return reciprocal_rank_fusion(self.rankings(query, max(k, _LEAST_DEPTH), scope, expansion))[:k]

    def rankings(self, query: str, k: int, scope: Scope, expansion: str = "") -> list[list[Passage]]:
        """The keyword ranking and the dense one, before they are fused. They are sought side by side."""
        with meanwhile(lambda: KeywordRetriever(self.store).search(query, k, scope, expansion)) as by_keyword:
            dense = DenseRetriever(self.store, self.embedder).search(query, k, scope, expansion)
        return [by_keyword.result(), dense]
