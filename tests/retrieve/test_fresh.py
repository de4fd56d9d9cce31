import shutil
from pathlib import Path

import pytest
from hashing_embedder import HashingEmbedder
from index_contents import contents, write

from comboqa.index import sync
from comboqa.index.home import WRITE_LOCK, locked
from comboqa.index.store import Store
from comboqa.records import Scope
from comboqa.retrieve.fresh import FreshRetriever
from comboqa.retrieve.hybrid import KeywordRetriever


@pytest.fixture
def store(tmp_path):
    return Store(str(tmp_path / ".comboqa"))


@pytest.fixture
def search(store, tmp_path):
    def found(query, k=1, under=()):
        scope = Scope(paths=tuple(str(tmp_path / name) for name in under))
        passages = FreshRetriever(KeywordRetriever(store), store, HashingEmbedder).search(query, k, scope)
        return [(str(Path(each.source).relative_to(tmp_path)), each.text) for each in passages]

    return found


def test_an_edited_file_is_read_again_and_a_deleted_one_is_dropped(store, search, tmp_path, caplog):
    write(tmp_path, {"a.txt": "Lyon opened in 2016.", "b.txt": "Lyon is shut."})
    sync.update(store, [tmp_path], None)
    write(tmp_path, {"a.txt": "Lyon opened in 2019."})
    (tmp_path / "b.txt").unlink()
    assert search("Lyon", 5) == [("a.txt", "Lyon opened in 2019.")]
    assert (store.status().files, caplog.text) == (1, "")


def test_a_folder_that_was_renamed_does_not_hide_its_new_self(store, search, tmp_path, caplog):
    write(tmp_path, {f"docs/{number:02}.txt": "Lyon opened." for number in range(30)})
    sync.update(store, [tmp_path / "docs"], None)
    (tmp_path / "docs").rename(tmp_path / "papers")
    assert search("Lyon") == []
    sync.update(store, [tmp_path / "papers"], None)
    assert search("Lyon") == [("papers/00.txt", "Lyon opened.")]
    assert "comboqa remove" in caplog.text


def test_passing_over_a_file_never_widens_the_scope(store, search, tmp_path):
    write(tmp_path, dict.fromkeys(["a/gone/x.txt", "b/private/x.txt", "b/shared/x.txt"], "Lyon."))
    sync.update(store, [tmp_path], None)
    shutil.rmtree(tmp_path / "a")
    assert search("Lyon", 5, ["a", "b/shared"]) == [("b/shared/x.txt", "Lyon.")]


def test_a_changed_file_gives_way_while_another_process_writes(store, search, tmp_path, monkeypatch):
    monkeypatch.setattr(sync, "_SHORT_WAIT_SECONDS", 0.01)
    write(tmp_path, {"a.txt": "Lyon.", "b.txt": "Lyon is far from here."})
    sync.update(store, [tmp_path], None)
    write(tmp_path, {"a.txt": "Oslo."})
    with locked(store.home, WRITE_LOCK):
        assert search("Lyon") == [("b.txt", "Lyon is far from here.")]


def test_a_file_behind_a_link_is_read_again_under_its_own_name(store, search, tmp_path):
    write(tmp_path, {"drive/a.txt": "Opened in 2016.", "docs/b.txt": "Other."})
    (tmp_path / "docs" / "link").symlink_to(tmp_path / "drive")
    sync.update(store, [tmp_path / "docs"], None)
    write(tmp_path, {"drive/a.txt": "Opened in 2019."})
    assert search("opened", 5) == [("docs/link/a.txt", "Opened in 2019.")]
    assert len(contents(store)) == 2
