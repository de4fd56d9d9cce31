"""Makes Haystack's stored index of a DPR passage file: `python -m benchmarks.speed.peer.store TSV FOLDER`."""

import csv
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
from haystack import Document
from haystack.components.preprocessors import DocumentSplitter
from haystack.document_stores.in_memory import InMemoryDocumentStore

from .embedding import document, document_embedder

_PASSAGES_AT_ONCE = 1_000


def read_documents(passages: Path) -> list[Document]:
    """A few passages are pages long, and unsplit they would cost the reader many seconds each."""
    splitter = DocumentSplitter(split_by="word", split_length=200, split_overlap=20)
    with passages.open(newline="", encoding="utf-8") as file:
        return [
            document(f"{row['id']}-{number}", row["title"], part.content)
            for row in csv.DictReader(file, delimiter="\t")
            for number, part in enumerate(splitter.run([Document(content=row["text"])])["documents"])
        ]


def main(passages: Path, folder: Path) -> None:
    """Vectors are kept as they come, so that a run that was stopped goes on from there."""
    documents = read_documents(passages)
    embed, store = document_embedder(), InMemoryDocumentStore()
    folder.mkdir(exist_ok=True)
    for start in range(0, len(documents), _PASSAGES_AT_ONCE):
        some, vectors = documents[start : start + _PASSAGES_AT_ONCE], folder / f"{start}.npy"
        if not vectors.exists():
            print(f"The peer has embedded {start:,} of {len(documents):,} passages.", file=sys.stderr)
            np.save(folder / "unfinished.npy", np.array([each.embedding for each in embed(some)], np.float32))
            (folder / "unfinished.npy").replace(vectors)
        pairs = zip(some, np.load(vectors).tolist(), strict=True)
        store.write_documents([replace(each, embedding=vector) for each, vector in pairs])
    store.save_to_disk(str(folder / "unfinished.json"))
    (folder / "unfinished.json").replace(folder / "store.json")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
