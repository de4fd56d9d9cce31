"""Writers that share a bucket: at once, killed, and overtaken while they sleep."""

import time
from concurrent.futures import ThreadPoolExecutor

import pyarrow as pa
import pytest
from hashing_embedder import HashingEmbedder
from index_contents import contents, found, write
from indexer_process import die_before_committing, editions, index_in_small_steps, start, write_edition
from s3_relay import answering, passed_on

from comboqa.errors import ComboQAError
from comboqa.index import rows
from comboqa.index.home import EMBED_LOCK, WRITE_LOCK, BusyError, locked
from comboqa.index.s3 import lease
from comboqa.index.s3.bucket import Bucket
from comboqa.index.store import Store
from comboqa.index.sync import update
from comboqa.index.writing import writing
from comboqa.records import Passage, Scope


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(Bucket, "lag", 0.02)
    monkeypatch.setattr(lease, "_POLL_SECONDS", 0.02)


@pytest.fixture
def store(bucket, docs):
    write(docs, {"a.txt": "Alpha."})
    update(Store(bucket), [docs], None)
    return Store(bucket)


@pytest.fixture
def asleep(monkeypatch):
    """Leases are short and nobody renews them."""
    monkeypatch.setattr(lease, "LEASE_SECONDS", 0.5)
    monkeypatch.setattr(lease.Lease, "_keep_renewing", lambda self: None)


def stray_row():
    return pa.Table.from_pylist([rows.to_row(Passage("Stray.", source="stray"), 99)], rows.schema())


def test_writers_at_once_lose_nothing_and_a_reader_sees_whole_files(bucket, tmp_path):
    folders = [tmp_path / "first", tmp_path / "second"]
    for edition, folder in enumerate(folders):
        write_edition(folder, edition)
    indexers = [start(index_in_small_steps, bucket, folder) for folder in folders]
    reader, seen = Store(bucket), set()
    while any(indexer.is_alive() for indexer in indexers):
        names = [passage.source for passage in reader.keyword_search("item", 500, Scope())]
        assert {names.count(name) for name in names} <= {25, 26}
        seen.add(len(names))
        time.sleep(0.1)
    assert [indexer.exitcode for indexer in indexers] == [0, 0]
    assert (sorted(editions(reader)), reader.status().embedded) == ([0] * 4 + [1] * 4, 4 * 51)
    assert len(seen) > 2


def test_a_killed_writer_holds_its_lock_for_a_while_and_its_rows_never_count(store, docs, monkeypatch):
    write(docs, {"a.txt": "Gamma."})
    killed = start(die_before_committing, store.location, docs)
    killed.join()
    assert killed.exitcode == -9
    assert found(store, "alpha gamma") == found(store, "alpha") == ["a.txt"]
    with pytest.raises(BusyError), locked(store.home, WRITE_LOCK, 0):
        pass
    monkeypatch.setattr(lease, "LEASE_SECONDS", 1.5)
    update(store, [docs], HashingEmbedder)
    assert contents(store) == {str(docs / "a.txt"): ["Gamma."]}


def test_a_living_writer_keeps_its_lock_past_the_lease(bucket, monkeypatch):
    monkeypatch.setattr(lease, "LEASE_SECONDS", 2)
    with (
        locked(Store(bucket).home, WRITE_LOCK),
        pytest.raises(BusyError),
        locked(Store(bucket).home, WRITE_LOCK, 3),
    ):
        pass


def test_of_many_that_want_the_lock_one_has_it_at_a_time(bucket):
    def take_turn(home):
        with locked(home, WRITE_LOCK):
            inside.append(home)
            time.sleep(0.01)
            together = len(inside)
            inside.remove(home)
        return together

    inside = []
    with ThreadPoolExecutor(6) as pool:
        assert set(pool.map(take_turn, [Store(bucket).home for _ in range(3)] * 3)) == {1}


def test_an_overtaken_writer_can_neither_write_commit_nor_prune(store, docs, asleep):
    other = Store(store.location)
    with writing(store) as sleeper:
        sleeper.add(stray_row())
        write(docs, {"b.txt": "Beta."})
        update(other, [docs], None)
        before = other.home.objects.list().collect()
        for step in (lambda: sleeper.add(stray_row()), lambda: sleeper.commit({}), sleeper.tidy):
            with pytest.raises(ComboQAError, match="took over"):
                step()
        assert other.home.objects.list().collect() == before
    assert sorted(contents(other).values()) == [["Alpha."], ["Beta."]]


def test_one_that_wakes_in_the_midst_of_a_step_changes_nothing_that_is_read(store, asleep, monkeypatch):
    other = Store(store.location)
    with (
        writing(store) as sleeper,
        pytest.raises(ComboQAError, match="lost the lock"),
        writing(other) as writer,
    ):
        # It had already made sure of its lock.
        monkeypatch.setattr(store.home, "confirm_write_lock", lambda: None)
        with pytest.raises(ComboQAError, match="took over"):
            sleeper.commit({})
        sleeper.add(stray_row())
        writer.add(stray_row())
        writer.commit(writer.catalog.files)
    assert list(contents(other).values()) == [["Alpha."]]


def test_one_that_stalls_while_it_prunes_spares_the_next_writers_files(
    store, docs, asleep, s3_server, monkeypatch
):
    def stalling(request, body):
        # It has seen which files the versions name, and now looks for the rest.
        if request.path.endswith("%2Fdata%2F") and store.catalog().version is None:
            write(docs, {"b.txt": "Beta."})
            update(store, [docs], None)
        return passed_on(s3_server, request, body)

    with answering(stalling) as endpoint, monkeypatch.context() as relayed:
        relayed.setenv("AWS_ENDPOINT_URL", endpoint)
        with pytest.raises(ComboQAError, match="took over"), writing(Store(store.location)) as sleeper:
            sleeper.tidy()
    assert sorted(contents(Store(store.location)).values()) == [["Alpha."], ["Beta."]]


def test_an_overtaken_embedder_does_not_count_its_vectors_again(store, docs, asleep, monkeypatch):
    class Overtaken(HashingEmbedder):
        def embed_passages(self, passages):
            with locked(Store(store.location).home, EMBED_LOCK):
                return super().embed_passages(passages)

    with pytest.raises(ComboQAError, match="took over"):
        update(store, [docs], Overtaken)
    assert store.status().embedded == 0
