"""Haystack indexes BEIR files, and searches them by vector."""

import json
from pathlib import Path

from haystack.document_stores.in_memory import InMemoryDocumentStore

from ..worker import IN_STORE, Task, Work, serve
from .embedding import document, document_embedder, query_embedder


def load() -> Work:
    embed_documents, embed_query, store = document_embedder(), query_embedder(), InMemoryDocumentStore()

    def do(task: Task) -> int | list[str]:
        if "query" in task:
            return [found.id for found in store.embedding_retrieval(embed_query(task["query"]), top_k=10)]
        records = map(json.loads, Path(task["file"]).read_bytes().splitlines())
        embedded = embed_documents([document(each["_id"], each["title"], each["text"]) for each in records])
        with IN_STORE.running():
            store.write_documents(embedded)
        return int(store.count_documents())

    return lambda job: list(map(do, job))


if __name__ == "__main__":
    serve(load)
