from pathlib import Path

from index_contents import found, write

from comboqa.index.paths import canonical
from comboqa.index.store import Store
from comboqa.index.sync import update
from comboqa.index.walk import walk
from comboqa.records import Scope


def names(base, *roots):
    files = walk([canonical(root) for root in roots or [base]]).files
    return sorted(str(Path(name).relative_to(base)) for name in files)


def test_hidden_files_are_skipped_unless_named(docs):
    write(docs, dict.fromkeys(["a.txt", ".secret.txt", ".notes/b.txt", "~$report.docx"], "x"))
    assert names(docs) == ["a.txt"]
    assert names(docs, docs / ".secret.txt", docs / ".notes") == [".notes/b.txt", ".secret.txt"]


def test_gitignore_files_nest_and_negate(docs):
    write(
        docs, dict.fromkeys(["a.log", "top.txt", "build/b.txt", "sub/top.txt", "sub/c.log", "sub/d.log"], "x")
    )
    write(docs, {".gitignore": "*.log\r\n/top.txt\r\nbuild/\r\n!\r\nbad\\\r\n", "sub/.gitignore": "!c.log\n"})
    assert names(docs) == ["sub/c.log", "sub/top.txt"]


def test_the_repository_above_a_root_applies_unless_it_ignores_that_root(docs):
    write(docs, dict.fromkeys([".git/HEAD", "sub/a.txt", "sub/key.json", "data/b.txt", "raw/c.txt"], "x"))
    write(docs, {".gitignore": "key.json\ndata/\nraw/*\n"})
    assert names(docs, docs / "sub") == ["sub/a.txt"]
    assert names(docs, docs / "data", docs / "raw") == ["data/b.txt", "raw/c.txt"]


def test_a_file_that_becomes_ignored_leaves_the_index(store, docs):
    write(docs, {"a.txt": "Alpha."})
    update(store, [docs], None)
    write(docs, {".gitignore": "a.txt"})
    assert update(store, [docs], None).removed == 1


def test_an_index_among_the_files_is_skipped(docs):
    write(docs, {"a.txt": "Alpha."})
    update(Store(str(docs / "visible index")), [docs], None)
    assert names(docs) == ["a.txt"]


def test_links_are_followed_once_and_loops_end(docs, tmp_path):
    write(tmp_path, dict.fromkeys(["docs/z/a.txt", "outside/b.txt", "beside.txt"], "x"))
    links = {
        "alias": "z",
        "alias.txt": "z/a.txt",
        "z/loop": "..",
        "up": "..",
        "self": "self",
        "dead": "nowhere",
    }
    for name, target in {**links, "out": "../outside", "out again": "../outside"}.items():
        (docs / name).symlink_to(target)
    assert names(docs) == ["out/b.txt", "z/a.txt"]
    assert names(docs, docs, docs / "z", docs / "alias", docs / "z" / "a.txt") == ["out/b.txt", "z/a.txt"]


def test_a_root_inside_another_hides_nothing(docs):
    write(docs, dict.fromkeys(["sub/a.txt", "sub/b.txt"], "x"))
    assert names(docs, docs, docs / "sub" / "a.txt") == ["sub/a.txt", "sub/b.txt"]


def test_a_folder_is_the_same_by_any_spelling(store, docs, tmp_path, monkeypatch):
    write(tmp_path, {"docs/a.txt": "Alpha.", "other.txt": "Alpha."})
    (tmp_path / "link").symlink_to(docs)
    monkeypatch.chdir(docs)
    update(store, [Path(), Path("../other.txt")], None)
    for spelling in (tmp_path / "link", Path("../docs"), Path("../link/a.txt")):
        assert update(store, [spelling], None).unchanged == 1
        assert found(store, "alpha", Scope(paths=(str(spelling.absolute()),))) == ["a.txt"]
