"""Real processes that are killed, run out of space or write at once."""

import random
import resource
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hashing_embedder import HashingEmbedder
from index_contents import contents, corpus, found, write
from indexer_process import editions, index_editions, index_in_small_steps, start, write_edition

from comboqa.errors import ComboQAError
from comboqa.index import sync, writer
from comboqa.index.home import EMBED_LOCK, WRITE_LOCK, locked
from comboqa.index.sync import remove, update
from comboqa.records import Scope


def test_a_kill_at_any_moment_leaves_each_file_wholly_old_or_wholly_new(store, docs, tmp_path):
    write_edition(docs, 0)
    timed = start(index_in_small_steps, str(tmp_path / "timed"), docs)
    began = time.monotonic()
    timed.join()
    duration = time.monotonic() - began

    moments = random.Random(0)
    killed = 0
    for edition in range(16):
        write_edition(docs, edition)
        indexer = start(index_in_small_steps, store.location, docs, edition >= 8)
        time.sleep(duration * moments.uniform(0, 0.1 if edition < 2 else 1.2))
        indexer.kill()
        indexer.join()
        assert indexer.exitcode <= 0
        killed += indexer.exitcode < 0
        assert max(editions(store), default=0) <= edition
    assert killed >= 4

    update(store, [docs], HashingEmbedder)
    assert editions(store) == [15] * 4
    assert store.status().embedded == 4 * 26
    remove(store, [docs])
    assert not any(
        b"edition" in path.read_bytes() for path in Path(store.location).rglob("*") if path.is_file()
    )


@pytest.mark.parametrize("failing_write", range(4))
def test_a_failure_at_each_replacement_of_the_catalog_is_made_good(store, docs, monkeypatch, failing_write):
    write_edition(docs, 0)
    update(store, [docs], HashingEmbedder)
    write_edition(docs, 1)
    write_catalog, writes = writer.write_catalog, iter(range(99))

    def failing(folder, catalog):
        if next(writes) == failing_write:
            raise OSError(28, "No space left on device")
        write_catalog(folder, catalog)

    with monkeypatch.context() as full:
        full.setattr(writer, "write_catalog", failing)
        with pytest.raises(ComboQAError, match="No space left"):
            update(store, [docs], HashingEmbedder)
    assert editions(store) == [0 if failing_write == 0 else 1] * 4
    update(store, [docs], HashingEmbedder)
    assert (editions(store), store.status().embedded) == ([1] * 4, 4 * 26)


@pytest.mark.parametrize("largest_file", [0, 2_000, 12_000])
def test_a_full_disk_is_reported_and_leaves_a_working_index(store, docs, largest_file):
    write_edition(docs, 0)
    update(store, [docs], HashingEmbedder)
    write_edition(docs, 1)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (largest_file, limits[1]))
    try:
        with pytest.raises(ComboQAError, match=r"could not be written.*disk has room"):
            update(store, [docs], HashingEmbedder)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert len(editions(store)) == 4
    update(store, [docs], HashingEmbedder)
    assert editions(store) == [1] * 4


def test_an_interrupted_removal_is_purged_by_the_next_update(store, docs, monkeypatch):
    write(docs, {"secret/a.txt": "qzxwvjk", "open/b.txt": "Beta."})
    update(store, [docs], None)
    with monkeypatch.context() as interrupted:
        interrupted.setattr(writer.Writer, "tidy", None)
        with pytest.raises(TypeError):
            remove(store, [docs / "secret"])
    update(store, [docs / "open"], None)
    assert not any(
        b"qzxwvjk" in path.read_bytes() for path in Path(store.location).rglob("*") if path.is_file()
    )


def test_writers_at_once_take_turns(store, docs):
    write_edition(docs, 0)
    indexers = [start(index_in_small_steps, store.location, docs) for _ in range(3)]
    for indexer in indexers:
        indexer.join()
    assert [indexer.exitcode for indexer in indexers] == [0] * 3
    assert (editions(store), store.status().embedded) == ([0] * 4, 100)


def test_searches_during_indexing_see_whole_files(store, docs):
    write_edition(docs, 0)
    update(store, [docs], HashingEmbedder)
    indexer = start(index_editions, store.location, docs, 5)
    vector = HashingEmbedder().embed_queries(["item"])[0]

    def watch(name):
        scope, seen = Scope(paths=(str(docs / name),)), set()
        while not finished.is_set():
            passages = store.keyword_search("item", 99, scope)
            (edition,) = {int(passage.text.split()[1]) for passage in passages}
            assert len(passages) == 25 + edition % 2
            assert len({passage.text.split()[1] for passage in store.vector_search(vector, 99, scope)}) <= 1
            seen.add(edition)
        return seen

    finished = threading.Event()
    with ThreadPoolExecutor() as pool:
        watchers = [pool.submit(watch, name) for name in ("0.jsonl", "3.jsonl")]
        indexer.join()
        finished.set()
    assert indexer.exitcode == 0
    assert all(len(watcher.result()) > 1 for watcher in watchers)


def test_a_file_replaced_while_it_is_embedded_gets_no_stale_rows(store, docs):
    class Overtaken(HashingEmbedder):
        def embed_passages(self, passages):
            if not self.passages:
                write(docs, {"a.jsonl": corpus(["new"])})
                update(store, [docs], None)
            return super().embed_passages(passages)

    write(docs, {"a.jsonl": corpus(["old", "older"]), "b.jsonl": corpus(["kept"])})
    update(store, [docs], Overtaken)
    assert (sorted(contents(store).values()), store.status().embedded) == ([["kept"], ["new"]], 2)


def test_a_caller_that_will_not_wait_goes_on_with_what_is_there(store, docs, monkeypatch, caplog):
    monkeypatch.setattr(sync, "_SHORT_WAIT_SECONDS", 0.01)
    write(docs, {"a.txt": "Alpha."})
    update(store, [docs], None)
    with locked(store.home, WRITE_LOCK):
        assert update(store, [docs], None).unchanged == 1
        write(docs, {"b.txt": "Beta."})
        assert update(store, [docs], None, wait=False).added == 0
    with locked(store.home, EMBED_LOCK):
        assert update(store, [docs], HashingEmbedder, wait=False).added == 1
    assert (found(store, "beta"), store.status().embedded) == (["b.txt"], 0)
    assert caplog.text.count("Another process is updating") == 2
