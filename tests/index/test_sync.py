import os
import shutil
import stat
import subprocess
import sys
import time
from pathlib import Path

import pytest
from index_contents import contents, corpus, found, write

from comboqa.errors import UnreadableFileError, UsageError
from comboqa.index import freshness, ingest, upkeep
from comboqa.index.store import Store
from comboqa.index.sync import Report, remove, update
from comboqa.records import Passage, Scope


def never():
    raise AssertionError("the embedder was loaded")


def on_disk(store, content):
    return [
        path for path in Path(store.location).rglob("*") if path.is_file() and content in path.read_bytes()
    ]


def test_edited_shortened_and_deleted_files_leave_nothing_stale(store, docs):
    write(
        docs,
        {"a.txt": "Alpha.", "b.jsonl": corpus(["beta one", "beta two"]), "c.txt": "Gamma.", "d.txt": "D."},
    )
    assert update(store, [docs], None) == Report(added=4, passages=5)
    write(docs, {"a.txt": "Omega.", "b.jsonl": corpus(["beta one"])})
    (docs / "c.txt").unlink()

    assert update(store, [docs], None) == Report(updated=2, removed=1, unchanged=1, passages=3)
    assert sorted(contents(store).values()) == [["D."], ["Omega."], ["beta one"]]
    assert found(store, "alpha gamma two") == []


def test_only_changed_files_are_read(store, docs, embedder, monkeypatch):
    write(docs, {"a.txt": "Alpha.", "b.txt": "Beta."})
    update(store, [docs], lambda: embedder)
    monkeypatch.setattr(ingest, "passages_of", None)
    (docs / "a.txt").touch()
    time.sleep(0.1)
    assert update(store, [docs], never) == Report(unchanged=2, passages=2)

    monkeypatch.setattr(freshness, "digest_of", None)
    settled = store.catalog()
    assert update(store, [docs], never) == Report(unchanged=2, passages=2)
    assert store.catalog() is settled


def test_status_and_an_idle_update_do_not_import_lancedb(store, docs, embedder):
    write(docs, {"a.txt": "Alpha."})
    update(store, [docs], lambda: embedder)
    program = """
import sys, pathlib
from comboqa.index.store import Store
from comboqa.index.sync import update
store = Store(sys.argv[1])
report = update(store, [pathlib.Path(sys.argv[2])], print)
print(report.unchanged, store.status().files, "lancedb" in sys.modules)
"""
    output = subprocess.check_output([sys.executable, "-c", program, store.location, docs], text=True)
    assert output == "1 1 False\n"


def test_an_edit_that_keeps_size_and_modification_time_is_noticed(store, docs):
    path = docs / "a.txt"
    path.write_text("Opened in 2016.")
    time.sleep(0.1)
    update(store, [docs], None)
    old = path.stat()
    path.write_text("Opened in 2019.")
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    time.sleep(0.1)

    assert store.changed([str(path)]) == [str(path)]
    assert update(store, [docs], None).updated == 1


@pytest.mark.parametrize(("age", "trusted"), [(1, False), (5, True)])
def test_whole_second_times_are_trusted_only_after_their_tick(age, trusted):
    moment = (int(time.time()) - age + 1) * 10**9
    status = os.stat_result((0,) * 10, {"st_mtime_ns": moment, "st_ctime_ns": moment})
    assert bool(freshness.stamp_of(status)) == trusted


def test_changed_names_edited_deleted_and_unknown_files_but_not_touched_ones(store, docs):
    write(docs, dict.fromkeys(["edited.txt", "deleted.txt", "touched.txt"], "Alpha."))
    update(store, [docs], None)
    write(docs, {"edited.txt": "Gamma.", "touched.txt": "Alpha.", "new.txt": "Alpha."})
    (docs / "deleted.txt").unlink()
    sources = [str(docs / f"{name}.txt") for name in ("edited", "deleted", "new", "touched", "edited")]
    assert store.changed(sources) == sources[:3]


def test_moved_and_unedited_text_keeps_its_vectors(store, docs, embedder):
    write(docs, {"a.txt": "Alpha.", "b.jsonl": corpus(["one", "two"])})
    update(store, [docs], lambda: embedder)
    embedder.passages.clear()
    (docs / "sub").mkdir()
    (docs / "a.txt").rename(docs / "sub" / "a.txt")
    write(docs, {"b.jsonl": corpus(["three", "two"])})

    assert update(store, [docs], lambda: embedder) == Report(added=1, updated=1, removed=1, passages=3)
    assert embedder.passages == ["three"]
    assert len(contents(store)) == 2
    best = store.vector_search(embedder.embed_queries(["a alpha"])[0], 1, Scope())[0]
    assert (best.source, best.score) == (str(docs / "sub" / "a.txt"), pytest.approx(1))


def test_keywords_work_before_embedding_which_resumes_where_it_stopped(store, docs, embedder):
    write(docs, {"c.jsonl": corpus(f"item {number}" for number in range(1_300))})
    update(store, [docs], None)
    assert found(store, "77") == ["c.jsonl"]
    assert store.vector_search(embedder.embed_queries(["item"])[0], 5, Scope()) == []

    class Interrupted(type(embedder)):
        def embed_passages(self, passages):
            if store.status().embedded:
                raise KeyboardInterrupt
            return super().embed_passages(passages)

    with pytest.raises(KeyboardInterrupt):
        update(store, [docs], Interrupted)
    done = store.status().embedded
    update(store, [docs], lambda: embedder)
    assert 0 < done == 1_300 - len(embedder.passages)
    assert store.status().embedded == len(contents(store)[str(docs / "c.jsonl")]) == 1_300


def test_an_update_touches_only_its_own_paths(store, docs, embedder):
    write(docs, {"plan/a.txt": "Alpha.", "plans/b.txt": "Beta.", "plans/c.txt": "Gamma."})
    update(store, [docs], None)
    (docs / "plans" / "b.txt").unlink()
    assert update(store, [docs / "plan"], lambda: embedder) == Report(unchanged=1, passages=1)
    assert embedder.passages == ["a\nAlpha."]
    assert update(store, [docs / "plans" / "b.txt"], None) == Report(removed=1)


def test_a_file_keeps_its_layout_until_another_is_asked_for(store, docs):
    write(docs, {"t.csv": "site,opened\nLyon,2019\n"})
    update(store, [docs], None)
    assert update(store, [docs], None, "paper").updated == 1
    assert update(store, [docs], None).unchanged == 1
    write(docs, {"t.csv": "site,opened\nOslo,2011\n"})
    update(store, [docs], None)
    assert store.keyword_search("Oslo", 1, Scope())[0].parts == ()


def test_a_path_that_never_existed_is_refused_before_anything_is_made(store, docs):
    with pytest.raises(UsageError, match="nothing does not exist"):
        update(store, [docs, docs / "nothing"], None)
    with pytest.raises(UsageError, match="not in the index"):
        remove(store, [docs / "nothing"])
    assert not Path(store.location).exists()


def test_a_renamed_folder_leaves_its_old_name_when_its_new_one_is_indexed(store, docs, embedder):
    write(docs, {"old/a.txt": "Alpha.", "copy/a.txt": "Alpha.", "away/b.txt": "Beta."})
    update(store, [docs], lambda: embedder)
    (docs / "old").rename(docs / "new")
    (docs / "away").rename(docs.parent / "elsewhere")
    embedder.passages.clear()
    report = update(store, [docs / "new"], lambda: embedder)
    assert (report.added, report.removed, embedder.passages) == (1, 1, [])
    assert sorted(Path(source).parent.name for source in contents(store)) == ["away", "copy", "new"]


def test_a_missing_folder_is_not_a_deletion(store, docs):
    write(docs, {"a.txt": "Alpha."})
    update(store, [docs], None)
    shutil.rmtree(docs)

    report = update(store, [docs], None)
    assert (report.removed, [each.source for each in report.left_out]) == (0, [str(docs)])
    assert update(store, [docs / "a.txt"], None).removed == 0
    assert found(store, "alpha") == ["a.txt"]
    assert remove(store, [docs]).removed == 1


def test_the_empty_mount_point_of_an_unplugged_drive_is_not_a_deletion(store, docs, monkeypatch):
    write(docs, {"usb/a.txt": "Alpha.", "plain/b.txt": "Beta."})
    with monkeypatch.context() as plugged_in:
        plugged_in.setattr(ingest, "mount_of", lambda path: docs / "usb" if "usb" in path.parts else "/")
        update(store, [docs / "usb"], None)
        update(store, [docs / "plain"], None)
    (docs / "usb" / "a.txt").unlink()
    (docs / "plain" / "b.txt").unlink()

    assert [each.source for each in update(store, [docs], None).left_out] == [str(docs / "usb")]
    assert found(store, "alpha beta") == ["a.txt"]


def test_a_link_to_a_folder_that_has_gone_is_not_a_deletion(store, docs, tmp_path):
    write(tmp_path, {"drive/a.txt": "Alpha."})
    (docs / "link").symlink_to(tmp_path / "drive")
    update(store, [docs], None)
    shutil.rmtree(tmp_path / "drive")
    assert update(store, [docs], None).removed == 0
    (docs / "link").unlink()
    assert update(store, [docs], None).removed == 1


def test_an_unreadable_folder_is_not_a_deletion(store, docs, monkeypatch):
    write(docs, {"locked/a.txt": "Alpha.", "b.txt": "Beta."})
    update(store, [docs], None)
    scandir = os.scandir

    # File modes would not stop a test that runs as root.
    def refusing(path):
        if Path(path).name == "locked":
            raise PermissionError(13, "Permission denied")
        return scandir(path)

    with monkeypatch.context() as locked:
        locked.setattr(os, "scandir", refusing)
        for _ in range(2):
            (left_out,) = update(store, [docs], None).left_out
            assert "Permission denied" in left_out.cause
            assert store.status().left_out == (left_out,)
    assert found(store, "alpha") == ["a.txt"]
    assert update(store, [docs], None) == Report(unchanged=2, passages=2)


def test_files_that_are_left_out_are_named_with_their_cause(store, docs):
    write(docs, {"good.txt": "Alpha.", "sub/photo.png": "", "broken.txt": "Beta."})
    update(store, [docs], None)
    (docs / "broken.txt").write_bytes(bytes(range(256)) * 9)
    os.mkfifo(docs / "pipe.txt")
    (docs / os.fsdecode(b"caf\xe9.txt")).write_text("Gamma.")

    report = update(store, [docs], None)
    assert [(Path(each.source).name, each.supported) for each in report.left_out] == [
        ("broken.txt", True),
        ("caf\\xe9.txt", True),
        ("pipe.txt", True),
        ("photo.png", False),
    ]
    assert store.status().left_out == update(store, [docs], None).left_out == report.left_out
    assert (store.count_left_out(), store.count_left_out(Scope(paths=(str(docs / "sub"),)))) == (3, 0)
    assert found(store, "alpha beta gamma") == ["good.txt"]

    write(docs, {"broken.txt": "Mended.", "sub/lease.doc": "", "sub/Clip.MP4": ""})
    (docs / "sub" / "photo.png").unlink()
    assert (update(store, [docs], None).added, len(store.status().left_out)) == (1, 4)
    assert (store.count_left_out(), store.count_left_out(Scope(paths=(str(docs / "sub"),)))) == (3, 1)


@pytest.mark.parametrize("rows_before_failing", [1, 7])
def test_a_file_that_fails_midway_leaves_no_rows(store, docs, monkeypatch, rows_before_failing):
    def failing(path, layout):
        count = rows_before_failing if path.name == "b.txt" else 1
        yield from (Passage(f"row {number}", source=str(path)) for number in range(count))
        if path.name == "b.txt":
            raise UnreadableFileError("it ends too soon")

    write(docs, dict.fromkeys(["a.txt", "b.txt", "c.txt"], "x"))
    monkeypatch.setattr(ingest, "passages_of", failing)
    monkeypatch.setattr(ingest, "_ROWS_IN_MEMORY", 3)
    assert [each.cause for each in update(store, [docs], None).left_out] == ["it ends too soon"]
    assert contents(store) == {str(docs / "a.txt"): ["row 0"], str(docs / "c.txt"): ["row 0"]}


@pytest.mark.parametrize("filter_indexes_from", [1, upkeep.FILTER_INDEXES_FROM])
def test_remove_erases_text_and_path_from_the_disk(store, docs, embedder, monkeypatch, filter_indexes_from):
    monkeypatch.setattr(upkeep, "FILTER_INDEXES_FROM", filter_indexes_from)
    monkeypatch.setattr(upkeep, "SMALL_ROWS", 0)
    write(docs, {"payroll.txt": "qzxwvjk", "keep.jsonl": corpus(["stays"] * 30)})
    update(store, [docs], lambda: embedder)
    write(docs, {"payroll.txt": "kjvwxzq"})
    update(store, [docs], lambda: embedder)
    assert on_disk(store, b"qzxwvjk")
    assert on_disk(store, b"kjvwxzq")

    assert remove(store, [docs / "payroll.txt"]) == Report(removed=1)
    assert on_disk(store, b"qzxwvjk") == on_disk(store, b"kjvwxzq") == on_disk(store, b"payroll") == []
    assert len(found(store, "stays")) == 30


def test_remove_erases_vectors_from_the_vector_index(store, docs, embedder, monkeypatch):
    monkeypatch.setattr(upkeep, "VECTOR_INDEX_FROM", 10)
    write(docs, {"secret.jsonl": corpus(["qzxwvjk"]), "keep.jsonl": corpus(f"item {n}" for n in range(30))})
    update(store, [docs], lambda: embedder)
    vector = embedder.embed_passages(["qzxwvjk"]).tobytes()
    assert any("_indices" in path.parts for path in on_disk(store, vector))
    remove(store, [docs / "secret.jsonl"])
    assert on_disk(store, vector) == []


def test_a_large_file_can_be_rewritten_from_end_to_end(store, docs, embedder, monkeypatch):
    monkeypatch.setattr(upkeep, "VECTOR_INDEX_FROM", 10)
    monkeypatch.setattr(upkeep, "_LOOSE_AT_WORK", 50)
    for edition in ("first", "second"):
        write(docs, {"c.jsonl": corpus(f"{edition} {n}" for n in range(60))})
        update(store, [docs], lambda: embedder)
    assert (found(store, "first"), store.status().embedded, store.catalog().vectors_trained) == ([], 60, 60)


def test_everything_can_be_removed_and_indexed_again(store, docs, embedder):
    write(docs, {"c.jsonl": corpus(f"item {n}" for n in range(upkeep.VECTOR_INDEX_FROM))})
    update(store, [docs], lambda: embedder)
    remove(store, [docs])
    assert (store.kinds(), found(store, "item"), store.status().files) == (set(), [], 0)
    write(docs, {"c.jsonl": corpus(["again"])})
    update(store, [docs], lambda: embedder)
    assert len(store.vector_search(embedder.embed_queries(["again"])[0], 5, Scope())) == 1


@pytest.mark.parametrize("small_rows", [upkeep.SMALL_ROWS, 0])
def test_disk_use_stays_bounded_over_many_edits(store, docs, embedder, monkeypatch, small_rows):
    monkeypatch.setattr(upkeep, "SMALL_ROWS", small_rows)
    sizes = []
    for edit in range(14):
        write(docs, {"a.jsonl": corpus(f"edit {edit} item {number}" for number in range(60))})
        update(store, [docs], lambda: embedder)
        sizes.append(store.status().disk_bytes)
    assert max(sizes[7:]) < 1.5 * max(sizes[:4])


def test_the_folder_is_private_and_hidden_from_git(store, docs):
    write(docs, {"a.txt": "Alpha."})
    Path(store.location).mkdir(mode=0o755)
    update(store, [docs], None)
    assert stat.S_IMODE(Path(store.location).stat().st_mode) == 0o700
    assert (Path(store.location) / ".gitignore").read_text() == "*\n"


def test_a_folder_with_other_files_is_not_taken_over(docs):
    write(docs, {"a.txt": "Alpha."})
    mode = docs.stat().st_mode
    with pytest.raises(UsageError, match="is not an index"):
        update(Store(str(docs)), [docs], None)
    assert (list(docs.iterdir()), docs.stat().st_mode) == ([docs / "a.txt"], mode)
