"""An index of any released format must go on opening. If this fails, the format needs a new number."""

import json
import shutil
import tarfile
from pathlib import Path

import pytest
from hashing_embedder import HashingEmbedder
from index_contents import contents, found, write

from comboqa.index import snapshot
from comboqa.index.catalog import CATALOG_NAME, TABLE_NAME, FileWarning
from comboqa.index.store import Store
from comboqa.index.sync import remove, update
from comboqa.passages.facts import name_keys
from comboqa.records import Part, Passage, Scope


@pytest.fixture(params=[1, 2])
def version(request):
    return request.param


@pytest.fixture
def stored(tmp_path, version):
    """The formats differ in the catalog alone."""
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path / "stored", filter="data")
    folder = tmp_path / "stored" / "index"
    if version == 2:
        shutil.copyfile(Path(__file__).with_name("format-2.jsonl"), folder / CATALOG_NAME)
    return Store(str(folder))


def added_in_format_2(store):
    status = store.status()
    return status.format_version, store.catalog().files["/example/notes.txt"].machine, status.warnings


ADDED = {1: (1, "", ()), 2: (2, "build-1", (FileWarning("/example/notes.txt", "a part was left out"),))}


def test_it_opens_whole(stored, version):
    status = stored.status()
    assert added_in_format_2(stored) == ADDED[version]
    assert (status.files, status.embedded, status.embedder) == (3, 3, "hashing")
    assert status.passages == {"text": 1, "table": 1, "fact": 1}
    assert [file.source for file in status.left_out] == ["/example/photo.png"]
    assert found(stored, "cafe") == ["notes.txt"]
    nearest = stored.vector_search(HashingEmbedder().embed_queries(["café opened"])[0], 5, Scope())
    assert (len(nearest), nearest[0].text) == (3, "The café opened in 2019.")
    (fact,) = stored.facts_about(name_keys("Ada Roy"), 5, Scope())
    assert fact.parts[0].fields == (("", "Lyon Works"), ("founder", "Ada Roy"))
    source = "/example/plants.csv"
    row = Part("site: Lyon; staff: 140", "line 2", (("site", "Lyon"), ("staff", "140")))
    assert list(stored.table_passages(source, "line 1")) == [
        Passage("site, staff\nLyon, 140", "plants", source, "line 2", "table", parts=(row,), table="line 1")
    ]


def test_it_can_be_changed(stored, version, docs, embedder):
    write(docs, {"notes.txt": "The café opened in 2019.\n", "new.txt": "It has a terrace."})
    remove(stored, [Path("/example/plants.csv")])
    update(stored, [docs], lambda: embedder)
    assert embedder.passages == ["new\nIt has a terrace."]
    assert {str(docs / "notes.txt"), str(docs / "new.txt"), "/example/people.triples.tsv"} <= set(
        contents(stored)
    )
    assert found(stored, "staff") == []
    assert added_in_format_2(stored) == ADDED[version]


def layout(store):
    header, files = map(json.loads, (Path(store.location) / CATALOG_NAME).read_text().splitlines())
    table = snapshot.connect(store.home).open_table(TABLE_NAME)
    indexes = {index.name: index.index_details for index in table.list_indices()}
    return header["format"], list(header), {tuple(record) for record in files.values()}, table.schema, indexes


def test_a_new_index_is_laid_out_alike(stored, version, store, docs):
    write(docs, {"a.txt": "Alpha."})
    if version == 2:
        store.home.machine = "build-2"
        write(docs, {"b.jsonld": json.dumps({"@context": "unfetched.jsonld", "@id": "Ada", "age": 36})})
    update(store, [docs], HashingEmbedder)
    assert layout(store) == layout(stored)
