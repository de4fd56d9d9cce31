"""How the index grows: time, peak memory, disk, search latency and vector recall, on synthetic passages.

    python benchmarks/scale.py PASSAGES

The words follow Zipf's law and the vectors lie in clusters. No model runs, so the times are the store's own.
"""

import argparse
import json
import resource
import sys
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from time import perf_counter, process_time

import numpy as np

from comboqa.index import snapshot
from comboqa.index.catalog import TABLE_NAME
from comboqa.index.store import Store
from comboqa.index.sync import update
from comboqa.models.kinds import Floats
from comboqa.records import Scope
from comboqa.retrieve.hybrid import HybridRetriever

VOCABULARY = 200_000
QUERIES = 40
K = 10


class ClusteredEmbedder:
    """Each text gets a fixed point near one of 200 topics, in a subspace, as real embeddings lie."""

    dimensions = 384
    separator = "[SEP]"

    def __init__(self) -> None:
        random = np.random.default_rng(0)
        self._topics = random.standard_normal((200, 48), dtype=np.float32)
        self._projection = random.standard_normal((48, self.dimensions), dtype=np.float32)

    def embed_passages(self, passages: Sequence[str]) -> Floats:
        vectors = np.stack([self._point(text) for text in passages]) @ self._projection
        return vectors / np.linalg.norm(vectors, axis=1, keepdims=True)

    embed_queries = embed_passages

    def _point(self, text: str) -> Floats:
        random = np.random.default_rng(zlib.crc32(text.encode()))
        topic = self._topics[random.integers(len(self._topics))]
        return topic + random.standard_normal(len(topic), dtype=np.float32)


def texts(count: int, length: int, seed: int) -> Iterator[str]:
    letters = np.random.default_rng(0).choice(list("abcdefghiklmnoprstu"), (VOCABULARY, 6))
    words = np.array(list(map("".join, letters.tolist())), dtype=object)
    random = np.random.default_rng(seed)
    for _ in range(count):
        yield " ".join(words[(VOCABULARY ** random.random(length)).astype(int)])


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


@contextmanager
def measured(step: str) -> Iterator[None]:
    began, used = perf_counter(), process_time()
    yield
    times = f"{perf_counter() - began:.1f} s, {process_time() - used:.1f} s of CPU"
    print(f"{step}: {times}; peak memory so far {peak_megabytes():,.0f} MB", flush=True)


def recall(store: Store, vector: Floats) -> float:
    table = snapshot.connect(store.folder).open_table(TABLE_NAME)
    exact = table.search(vector).distance_type("dot").bypass_vector_index().select(["id", "_distance"])
    found = {passage.id for passage in store.vector_search(vector, K, Scope())}
    return len(found.intersection(exact.limit(K).to_arrow()["id"].to_pylist())) / K


def latency(retriever: HybridRetriever, query: str) -> float:
    began = perf_counter()
    retriever.search(query, K, Scope())
    return perf_counter() - began


def run(count: int, folder: Path) -> None:
    with (folder / "corpus.jsonl").open("w") as corpus:
        for number, text in enumerate(texts(count, 100, seed=1)):
            corpus.write(json.dumps({"_id": str(number), "title": "", "text": text}) + "\n")
    store, embedder = Store(str(folder / ".comboqa")), ClusteredEmbedder()
    with measured("searchable by keyword"):
        update(store, [folder], None)
    with measured("vectors stored and indexed"):
        update(store, [folder], lambda: embedder)
    print(f"disk: {store.status().disk_bytes / 1e6:,.0f} MB")
    queries = list(texts(QUERIES, 6, seed=2))
    retriever = HybridRetriever(store, embedder)
    print(f"hybrid search: {1000 * median(latency(retriever, query) for query in queries):.0f} ms (median)")
    print(f"vector recall@{K}: {mean(recall(store, each) for each in embedder.embed_queries(queries)):.3f}")
    (folder / "note.txt").write_text("The Lyon plant opened in 2019.")
    with measured("one more file"):
        update(store, [folder], lambda: embedder)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("passages", type=int)
    with TemporaryDirectory() as folder:
        run(parser.parse_args().passages, Path(folder))


if __name__ == "__main__":
    main()
