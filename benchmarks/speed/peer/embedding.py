"""Haystack's sentence-transformers embedders, with e5's prefixes."""

from collections.abc import Callable

from haystack import Document
from haystack_integrations.components.embedders.sentence_transformers import (
    SentenceTransformersDocumentEmbedder,
    SentenceTransformersTextEmbedder,
)

_MODEL = "intfloat/e5-small-v2"
_BATCH = 8


def document(key: str, title: str, text: str) -> Document:
    """The title is part of the content, since Haystack's BM25 and its reader see nothing else."""
    return Document(id=key, content=f"{title}\n{text}".strip())


def document_embedder() -> Callable[[list[Document]], list[Document]]:
    embedder = SentenceTransformersDocumentEmbedder(
        model=_MODEL, prefix="passage: ", normalize_embeddings=True, progress_bar=False, batch_size=_BATCH
    )
    embedder.warm_up()
    return lambda documents: embedder.run(documents)["documents"]


def query_embedder() -> Callable[[str], list[float]]:
    embedder = SentenceTransformersTextEmbedder(
        model=_MODEL, prefix="query: ", normalize_embeddings=True, progress_bar=False
    )
    embedder.warm_up()
    return lambda query: embedder.run(query)["embedding"]
