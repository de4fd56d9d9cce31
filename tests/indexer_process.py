"""The child processes of the index's fault tests, and a check of what they leave."""

import multiprocessing
import os
import signal

from hashing_embedder import HashingEmbedder
from index_contents import contents, corpus, found, write

from comboqa.index import embed, ingest, upkeep
from comboqa.index.store import Store
from comboqa.index.sync import update
from comboqa.index.writer import Writer
from comboqa.records import Scope

# Each child is forked from a server that has done the slow imports, and has not started LanceDB's threads.
_PROCESSES = multiprocessing.get_context("forkserver")
_PROCESSES.set_forkserver_preload([f"comboqa.index.{name}" for name in ("embed", "ingest", "sync", "writer")])


def start(target, *arguments):
    started = _PROCESSES.Event()
    process = _PROCESSES.Process(target=_run, args=(dict(os.environ), target, started, *arguments))
    process.start()
    assert started.wait(60)
    return process


def _run(environment, target, *arguments):
    """The server's environment is that of the first test that started it."""
    os.environ.clear()
    os.environ.update(environment)
    target(*arguments)


def editions(store):
    """The edition of each file, every one of which must be whole."""
    result = []
    for texts in contents(store).values():
        edition = int(texts[0].split()[1])
        assert texts == [f"edition {edition} item {number}" for number in range(25 + edition % 2)]
        result.append(edition)
    assert len(found(store, "item", k=500)) == sum(25 + edition % 2 for edition in result)
    nearest = store.vector_search(HashingEmbedder().embed_queries(["item"])[0], 500, Scope())
    assert len(nearest) == store.status().embedded
    return result


def write_edition(folder, edition):
    text = corpus(f"edition {edition} item {number}" for number in range(25 + edition % 2))
    write(folder, {f"{number}.jsonl": text for number in range(4)})


def index_in_small_steps(started, location, folder, as_if_large=False):
    """Each file is written in pieces and committed alone, so that a fault can fall between any two steps."""
    ingest._ROWS_IN_MEMORY, ingest._SECONDS_PER_COMMIT, embed._ROWS_PER_COMMIT = 10, 0, 60
    if as_if_large:
        upkeep.FILTER_INDEXES_FROM, upkeep.VECTOR_INDEX_FROM = 1, 30
    started.set()
    update(Store(location), [folder], HashingEmbedder)


def die_before_committing(started, location, folder):
    Writer.commit = lambda *arguments, **changes: os.kill(os.getpid(), signal.SIGKILL)
    index_in_small_steps(started, location, folder)


def index_editions(started, location, folder, last):
    for edition in range(1, last + 1):
        write_edition(folder, edition)
        index_in_small_steps(started, location, folder)
