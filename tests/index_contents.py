"""Writing small folders, and looking at what an index holds."""

import json
from pathlib import Path

from comboqa.index import snapshot
from comboqa.index.catalog import TABLE_NAME
from comboqa.records import Scope


def write(folder, files):
    for name, text in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")


def corpus(texts):
    """The content of a BEIR file: exactly one passage for each text."""
    records = ({"_id": str(number), "title": "", "text": text} for number, text in enumerate(texts))
    return "".join(json.dumps(record) + "\n" for record in records)


def found(store, query, scope=None, k=100):
    """The names of the files that a keyword search finds, best first."""
    return [Path(passage.source).name for passage in store.keyword_search(query, k, scope or Scope())]


def contents(store):
    """The texts of each file, read from the table and checked against what the catalog says of them."""
    catalog = store.catalog()
    texts, vectors = {}, {}
    if catalog.files:
        table = snapshot.connect(store.home).open_table(TABLE_NAME, version=catalog.version)
        for row in table.to_arrow().sort_by("key").to_pylist():
            assert row["embedded"] == (row.get("vector") is not None)
            texts.setdefault(row["source"], []).append(row["text"])
            vectors[row["source"]] = vectors.get(row["source"], 0) + row["embedded"]
    counted = {source: (len(texts[source]), vectors[source]) for source in texts}
    assert counted == {
        source: (file.rows, file.embedded) for source, file in catalog.files.items() if file.rows
    }
    return texts
