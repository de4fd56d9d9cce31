"""An index that was written in format 1 must go on opening. If this fails, the format needs a new number."""

import json
import tarfile
from pathlib import Path

import pytest
from hashing_embedder import HashingEmbedder
from index_contents import contents, found, write

from comboqa.index import snapshot
from comboqa.index.catalog import CATALOG_NAME, TABLE_NAME
from comboqa.index.store import Store
from comboqa.index.sync import remove, update
from comboqa.passages.facts import name_keys
from comboqa.records import Part, Passage, Scope


@pytest.fixture
def stored(tmp_path):
    with tarfile.open(Path(__file__).with_name("format-1.tar.xz")) as archive:
        archive.extractall(tmp_path / "stored", filter="data")
    return Store(str(tmp_path / "stored" / "index"))


def test_it_opens_whole(stored):
    status = stored.status()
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


def test_it_can_be_changed(stored, docs, embedder):
    write(docs, {"notes.txt": "The café opened in 2019.\n", "new.txt": "It has a terrace."})
    remove(stored, [Path("/example/plants.csv")])
    update(stored, [docs], lambda: embedder)
    assert embedder.passages == ["new\nIt has a terrace."]
    assert {str(docs / "notes.txt"), str(docs / "new.txt"), "/example/people.triples.tsv"} <= set(
        contents(stored)
    )
    assert found(stored, "staff") == []


def layout(store):
    header, files = map(json.loads, (Path(store.location) / CATALOG_NAME).read_text().splitlines())
    table = snapshot.connect(store.home).open_table(TABLE_NAME)
    indexes = {index.name: index.index_details for index in table.list_indices()}
    return header["format"], list(header), {tuple(record) for record in files.values()}, table.schema, indexes


def test_a_new_index_is_laid_out_alike(stored, store, docs):
    write(docs, {"a.txt": "Alpha."})
    update(store, [docs], HashingEmbedder)
    assert layout(store) == layout(stored)
