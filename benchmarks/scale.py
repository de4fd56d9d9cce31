"""How the index grows: indexing time, peak memory, disk, search latency, vector recall and updates.

    python benchmarks/scale.py DATA WORK [--passages N ...] [--triples N] [--rows N]

20,000 passages are Wikipedia's, and any other number is synthetic. The inputs are made once and kept in WORK.
Each step runs in a process of its own, so each peak of memory is that step's.
"""

import argparse
import json
import resource
import shutil
import sys
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter, process_time
from typing import TypeVar

import numpy as np
from scale_corpora import REAL, TEXT, VECTORS, common_names, corpus, kept, write_graph, write_table

from comboqa import ComboQA
from comboqa.index.vector_files import VectorTable
from comboqa.records import Scope
from comboqa.retrieve.hybrid import DenseRetriever, HybridRetriever, KeywordRetriever

K = 10
WARM_UP, TIMED, FOR_RECALL = 10, 100, 200
NOTE_PASSAGES = 20

Result = TypeVar("Result")


def alone(step: Callable[..., Result], *arguments: object) -> Result:
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        return process.submit(step, *arguments).result()


def say(label: str, figure: str) -> None:
    print(f"  {label:<44}{figure}", flush=True)


def peak_memory() -> str:
    unit = 1 if sys.platform == "darwin" else 1024
    return f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit / 1e9:.2f} GB"


@contextmanager
def timed(label: str) -> Iterator[None]:
    began, used = perf_counter(), process_time()
    yield
    say(label, f"{perf_counter() - began:,.1f} s ({process_time() - used:,.1f} s of CPU)")


def latency(label: str, search: Callable[[str], Sequence[object]], queries: Iterator[str]) -> None:
    """No query is asked twice, so none finds its own results in a cache."""
    times = []
    for _ in range(WARM_UP + TIMED):
        began, used = perf_counter(), process_time()
        if not search(query := next(queries)):
            raise SystemExit(f"Nothing was found for {query!r}.")
        times.append((perf_counter() - began, process_time() - used))
    wall, cpu = 1000 * np.array(times[WARM_UP:]).T
    median, tail = np.percentile(wall, [50, 95])
    say(label, f"median {median:,.0f} ms, p95 {tail:,.0f} ms (median {np.median(cpu):,.0f} ms of CPU)")


def build(index: Path, file: Path, vectors: Path | None) -> None:
    qa = ComboQA(index)
    with timed("indexing, vectors imported" if vectors else "indexing, without embedding"):
        report = qa.index(file, vectors=vectors, embed=vectors is not None)
    if report.left_out:
        raise SystemExit(f"{file} was left out: {report.left_out[0].cause}")
    say("passages", f"{report.passages:,}")
    say("peak memory, indexing", peak_memory())
    say("disk", f"{qa.status().disk_bytes / 1e9:.2f} GB")


def search(index: Path, questions: Sequence[str]) -> None:
    qa, waiting = ComboQA(index), iter(questions)
    store, embedder = qa.stages.store(), qa.stages.embedder()
    with timed("first hybrid search of a process"):
        HybridRetriever(store, embedder).search(next(waiting), K, Scope())
    for label, retriever in (
        ("hybrid search, query embedding included", HybridRetriever(store, embedder)),
        ("vector search, query embedding included", DenseRetriever(store, embedder)),
        ("keyword search", KeywordRetriever(store)),
    ):
        latency(label, partial(retriever.search, k=K, scope=Scope()), waiting)
    latency("`search`, with reranking too", partial(qa.search, k=K), waiting)
    say("peak memory, searching", peak_memory())


def recall(index: Path, vectors: Path, questions: Sequence[str]) -> None:
    """Against NumPy's exact search of the imported files. A passage's id is its row."""
    stages = ComboQA(index).stages
    queries = stages.embedder().embed_queries(questions[:FOR_RECALL])
    scores, rows, start = np.empty((len(queries), 0)), np.empty((len(queries), 0), int), 0
    for batch in VectorTable(vectors).batches():
        scores = np.hstack([scores, queries @ batch.T])
        rows = np.hstack([rows, np.tile(np.arange(start, start + len(batch)), (len(queries), 1))])
        best = np.argpartition(-scores, K)[:, :K]
        scores, rows = np.take_along_axis(scores, best, 1), np.take_along_axis(rows, best, 1)
        start += len(batch)
    hits = sum(
        int(passage.id) in exact
        for query, exact in zip(queries, rows, strict=True)
        for passage in stages.store().vector_search(query, K, Scope())
    )
    say(f"vector recall@{K}", f"{hits / rows.size:.3f}")


def update(index: Path, real: Path) -> None:
    qa = ComboQA(index)
    header, *lines = (real / TEXT).read_text(encoding="utf-8").splitlines(keepends=True)
    note, second = index.with_name("note.tsv"), index.with_name("second.tsv")
    for label, start in (("adding", 0), ("rewriting", NOTE_PASSAGES)):
        # Reversed words are new text, which has to be embedded.
        texts = (" ".join(line.replace('"', "").split()[100::-1]) for line in lines[start:][:NOTE_PASSAGES])
        note.write_text(header + "".join(f"note\t{text}\tNote\n" for text in texts), encoding="utf-8")
        with timed(f"{label} a file of {NOTE_PASSAGES} passages"):
            qa.index(note)
    shutil.copy(real / TEXT, second)
    with timed(f"importing {REAL:,} more, with compaction"):
        qa.index(second, vectors=real / VECTORS)
    say("peak memory, updating", peak_memory())


def search_names(index: Path) -> None:
    retriever = KeywordRetriever(ComboQA(index).stages.store())
    latency(
        "keyword search", partial(retriever.search, k=K, scope=Scope()), iter(common_names(WARM_UP + TIMED))
    )
    say("peak memory, searching", peak_memory())


def measure_passages(data: Path, work: Path, count: int) -> None:
    print(f"{count:,} passages, {'real' if count == REAL else 'synthetic text and vectors'}", flush=True)
    folder = alone(corpus, data, work, count)
    with (data / "open" / "nq-test.jsonl").open(encoding="utf-8") as lines:
        questions = [json.loads(line)["question"] for line in lines]
    with TemporaryDirectory(dir=work) as scratch:
        index = Path(scratch, "index")
        alone(build, index, folder / TEXT, folder / VECTORS)
        alone(search, index, questions)
        alone(recall, index, folder / VECTORS, questions[::-1])
        alone(update, index, corpus(data, work, REAL))


def measure_records(work: Path, count: int, unit: str, name: str, write: Callable[[Path, int], None]) -> None:
    print(f"{count:,} {unit}, synthetic", flush=True)
    file = kept(work / f"{unit}-{count}", lambda folder: alone(write, folder / name, count)) / name
    with TemporaryDirectory(dir=work) as scratch:
        alone(build, Path(scratch, "index"), file, None)
        alone(search_names, Path(scratch, "index"))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--passages", type=int, nargs="*", default=[REAL, 200_000, 2_000_000])
    parser.add_argument("--triples", type=int, help="also index a graph of this size, without embedding")
    parser.add_argument("--rows", type=int, help="and likewise a CSV file")
    given = parser.parse_args()
    for count in given.passages:
        measure_passages(given.data, given.work, count)
    if given.triples:
        measure_records(given.work, given.triples, "triples", "graph.triples.tsv", write_graph)
    if given.rows:
        measure_records(given.work, given.rows, "rows", "orders.csv", write_table)


if __name__ == "__main__":
    main()
