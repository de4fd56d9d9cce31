"""Haystack's hybrid retrieval, reranker and reader, with or without Query2doc."""

from typing import Any

from haystack.components.joiners import DocumentJoiner
from haystack.components.retrievers.in_memory import InMemoryBM25Retriever, InMemoryEmbeddingRetriever
from haystack.document_stores.in_memory import InMemoryDocumentStore
from haystack_integrations.components.rankers.sentence_transformers import (
    SentenceTransformersSimilarityRanker,
)

from ..worker import IN_STORE, Work, serve
from .embedding import query_embedder
from .reader import best_guesser

# On a CPU, small batches waste least on padding: this is over twice as fast as the default, 16.
_RANKER_BATCH = 2


def load(
    store: str, reranker: str, candidates: int, passages: int, llm: dict[str, Any] | None = None
) -> Work:
    """The components are called in turn, which spares the peer the copying that a `Pipeline` does."""
    with IN_STORE.running():
        documents = InMemoryDocumentStore.load_from_disk(store)
    by_keyword = InMemoryBM25Retriever(documents, top_k=candidates)
    by_vector = InMemoryEmbeddingRetriever(documents, top_k=candidates)
    joiner = DocumentJoiner("reciprocal_rank_fusion", top_k=candidates)
    ranker = SentenceTransformersSimilarityRanker(model=reranker, top_k=passages, batch_size=_RANKER_BATCH)
    ranker.warm_up()
    embed, guess, expand = query_embedder(), best_guesser(), None
    if llm:
        # Only here, so that the script without an LLM does not pay for the import.
        from .query2doc import expander

        expand = expander(**llm)

    def answer(question: str) -> str:
        sparse, dense = expand(question) if expand else (question, question)
        vector = embed(dense)
        with IN_STORE.running():
            rankings = [by_keyword.run(sparse)["documents"], by_vector.run(vector)["documents"]]
        pool = joiner.run(rankings)["documents"]
        return guess(question, ranker.run(query=question, documents=pool)["documents"])

    return lambda job: [answer(task["question"]) for task in job]


if __name__ == "__main__":
    serve(load)
