"""What changes in a large index, with the sizes at which it does so turned down."""

import numpy as np
import pytest
from hashing_embedder import HashingEmbedder
from index_contents import corpus, write

from comboqa.index import snapshot, upkeep
from comboqa.index.catalog import TABLE_NAME, Catalog, FileRecord
from comboqa.index.sync import update
from comboqa.records import Scope


@pytest.mark.parametrize(("dimensions", "index_type"), [(64, "IvfRq"), (60, "IvfSq")])
def test_a_search_of_one_file_looks_in_every_cluster(store, docs, monkeypatch, dimensions, index_type):
    """The 8-bit index is also the one that earlier releases built."""
    monkeypatch.setattr(HashingEmbedder, "dimensions", dimensions)
    monkeypatch.setattr(upkeep, "VECTOR_INDEX_FROM", 500)
    monkeypatch.setattr(upkeep, "APPROXIMATE_FROM", 500)
    monkeypatch.setattr(snapshot, "_PROBES", 1)
    texts = [" ".join(map(str, row)) for row in np.random.default_rng(0).integers(500, size=(1_500, 12))]
    write(docs, {"a.jsonl": corpus(texts[:750]), "b.jsonl": corpus(texts[750:])})
    update(store, [docs], HashingEmbedder)
    table = snapshot.connect(store.home).open_table(TABLE_NAME)
    assert index_type in [index.index_type for index in table.list_indices()]

    vectors = HashingEmbedder().embed_passages(texts)
    for query in vectors[-5:]:
        found = store.vector_search(query, 10, Scope(paths=(str(docs / "a.jsonl"),)))
        exact = np.sort(vectors[:750] @ query)[:-11:-1]
        assert [passage.score for passage in found] == pytest.approx(exact, abs=1e-5)


@pytest.mark.parametrize("total", [200_000, 20_000_000])
def test_a_growing_keyword_index_is_rewritten_a_bounded_number_of_times_for_each_row(total):
    rewritten = loose = 0
    for count in range(10_000, total + 1, 10_000):
        loose += 10_000
        catalog = Catalog(loose_rows=loose, files={"corpus": FileRecord(passages={"text": count})})
        if upkeep.is_due_midway(catalog, new_text=True):
            rewritten, loose = rewritten + count, 0
    assert total / 2 < rewritten < 5 * total


@pytest.mark.parametrize("vector_index_from", [10, 1_000])
def test_many_ties_are_cut_by_file_and_position(store, docs, embedder, monkeypatch, vector_index_from):
    monkeypatch.setattr(upkeep, "VECTOR_INDEX_FROM", vector_index_from)
    for name in ("b.jsonl", "a.jsonl"):
        write(docs, {name: corpus(["same words"] * 40)})
        update(store, [docs], lambda: embedder)
    by_keyword = store.keyword_search("words", 3, Scope())
    by_vector = store.vector_search(embedder.embed_queries(["same words"])[0], 3, Scope())
    for found in (by_keyword, by_vector):
        assert [(each.source, each.id) for each in found] == [(str(docs / "a.jsonl"), n) for n in "012"]
    assert by_vector[0].score == pytest.approx(1)
