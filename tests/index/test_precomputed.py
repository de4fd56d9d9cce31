import pickle
from pathlib import Path

import numpy as np
import pytest
from hashing_embedder import HashingEmbedder
from index_contents import contents, corpus, write

from comboqa.errors import ComboQAError, UsageError
from comboqa.index import ingest, precomputed
from comboqa.index.precomputed import import_vectors, save_vectors
from comboqa.index.sync import Report, update
from comboqa.records import Scope

COUNT = 120
TEXTS = [" ".join(f"w{n}" for n in row) for row in np.random.default_rng(0).integers(999, size=(COUNT, 8))]
VECTORS = HashingEmbedder().embed_passages([f"Title\n{text}" for text in TEXTS])


@pytest.fixture
def passages(docs):
    lines = "".join(f"{number}\t{text}\tTitle\n" for number, text in enumerate(TEXTS))
    write(docs, {"psgs.tsv": "id\ttext\ttitle\n" + lines})
    return docs / "psgs.tsv"


def saved(store, path):
    save_vectors(store, path, Path("out.npy"))
    return np.load("out.npy")


def with_value(row, value):
    changed = VECTORS.copy()
    changed[row] = value
    return changed


def test_shards_of_half_precision_stand_in_for_embedding(store, passages, embedder, tmp_path, monkeypatch):
    monkeypatch.setattr(ingest, "_ROWS_IN_MEMORY", 50)
    for number, shard in enumerate(np.array_split(VECTORS * 7, 11)):
        np.save(tmp_path / f"part-{number}.npy", np.asfortranarray(shard, np.float16))
    assert import_vectors(store, passages, tmp_path, lambda: embedder) == Report(added=1, passages=COUNT)
    assert len(embedder.passages) < COUNT / 2
    assert contents(store) == {str(passages): TEXTS}
    assert store.catalog().embedder == store.embedder
    assert store.vector_search(VECTORS[77], 1, Scope())[0].id == "77"
    np.testing.assert_allclose(saved(store, passages), VECTORS, atol=1e-3)

    embedder.passages.clear()
    assert import_vectors(store, passages, tmp_path, lambda: embedder) == Report(unchanged=1, passages=COUNT)
    passages.write_text(passages.read_text() + "120\tOne more.\tTitle\n")
    update(store, [passages], lambda: embedder)
    assert embedder.passages == ["Title\nOne more."]


def test_a_file_that_was_indexed_without_vectors_takes_them(store, passages, docs, embedder):
    write(docs, {"other.jsonl": corpus(["Stays as it is."])})
    update(store, [docs], None)
    with pytest.raises(UsageError, match="indexed and embedded"):
        saved(store, passages)
    assert import_vectors(store, passages, VECTORS, lambda: embedder) == Report(updated=1, passages=COUNT)
    assert contents(store) == {str(passages): TEXTS, str(docs / "other.jsonl"): ["Stays as it is."]}
    assert store.status().embedded == COUNT
    np.testing.assert_allclose(saved(store, passages), VECTORS, atol=1e-6)


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (VECTORS[1:], "119 vectors in given.npy, and 120 passages"),
        (np.tile(VECTORS, (2, 1)), "240 vectors in given.npy, and 120 passages"),
        (VECTORS[:, :48], "48 dimensions, and those of .* have 64"),
        (VECTORS.ravel(), "one row for each passage"),
        (VECTORS.astype(np.int8), "floating-point"),
        (VECTORS.astype(object), "not a whole .npy file of numbers"),
        (with_value(5, np.nan), "Vector 6 of given.npy"),
        (with_value(5, np.inf), "Vector 6 of given.npy"),
        (with_value(5, 0), "Vector 6 of given.npy"),
        (VECTORS[:, ::-1], "32 of the 32 passages .* --embedder"),
        (np.roll(VECTORS, 1, axis=0), r"passage 1 \(line 2\). They are shifted by one"),
        (np.concatenate([VECTORS[:60], VECTORS[90:], VECTORS[60:90]]), "shards in their own order"),
    ],
)
def test_vectors_that_do_not_fit_are_refused_before_anything_is_written(store, passages, vectors, message):
    np.save("given.npy", vectors)
    with pytest.raises(UsageError, match=message):
        import_vectors(store, passages, "given.npy", HashingEmbedder)
    assert not store.catalog().created


def test_files_that_are_not_vectors_are_refused(store, passages, docs):
    Path("pickled.npy").write_bytes(pickle.dumps(VECTORS))
    Path("empty.npy").touch()
    np.savez("archive.npz", VECTORS)
    np.save("whole.npy", VECTORS)
    np.save("narrow.npy", VECTORS[:, :8])
    Path("cut.npy").write_bytes(Path("whole.npy").read_bytes()[:-4])
    refusals = [(name, "not a whole .npy") for name in ("pickled.npy", "empty.npy", "archive.npz", "cut.npy")]
    refusals += [("missing.npy", "cannot be opened"), (docs, "holds no .npy"), ([[0.5]], "nor paths")]
    for vectors, message in [*refusals, (["whole.npy", "narrow.npy"], "files of one embedder")]:
        with pytest.raises(UsageError, match=message):
            import_vectors(store, passages, vectors, HashingEmbedder)
    with pytest.raises(UsageError, match="is not a file"):
        import_vectors(store, docs, VECTORS, HashingEmbedder)
    with pytest.raises(UsageError, match=r"ends in \.npy"):
        save_vectors(store, passages, passages)


def test_a_file_that_changes_after_the_checks_is_not_committed(store, passages, monkeypatch):
    def edit_first(*arguments, **options):
        passages.write_text(passages.read_text().replace(f"0\t{TEXTS[0]}\tTitle\n", ""))
        ingest.ingest(*arguments, **options)

    monkeypatch.setattr(precomputed, "ingest", edit_first)
    with pytest.raises(ComboQAError, match="changed while"):
        import_vectors(store, passages, VECTORS, HashingEmbedder)
    assert contents(store) == {}


def test_the_real_embedder_accepts_another_joining_of_titles_and_notices_a_shift(sharing_models, docs):
    texts = [f"The Lyon plant made {count} pumps in {year}." for count, year in ((40, 2019), (900, 1987))]
    texts.append("The Lyon plant has a canteen and a car park.")
    write(docs, {"p.tsv": "id\ttext\ttitle\n" + "".join(f"1\t{text}\tLyon\n" for text in texts)})
    qa = sharing_models(docs.parent / "real")
    vectors = qa.stages.embedder().embed_passages([f'"Lyon". {text}' for text in texts])
    with pytest.raises(UsageError, match="shifted by one"):
        qa.index(docs / "p.tsv", vectors=np.roll(vectors, 1, axis=0))
    assert qa.index(docs / "p.tsv", vectors=vectors).passages == 3
    qa.save_vectors(docs / "p.tsv", "out.npy")
    np.testing.assert_allclose(np.load("out.npy"), vectors, atol=1e-6)
