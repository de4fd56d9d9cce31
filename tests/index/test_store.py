import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from hashing_embedder import HashingEmbedder
from index_contents import corpus, found, write

from comboqa.errors import ComboQAError, UsageError
from comboqa.index import ingest, snapshot, upkeep
from comboqa.index.catalog import CATALOG_NAME, FORMAT_VERSION, TABLE_NAME
from comboqa.index.store import Store
from comboqa.index.sync import remove, update
from comboqa.index.words import keywords
from comboqa.models.kinds import DEFAULT_EMBEDDER
from comboqa.passages.build import passages_of
from comboqa.passages.facts import name_keys
from comboqa.records import Part, Passage, Scope

TEXTS = {
    "accent.txt": "Lunch is at the café.",
    "decomposed.txt": "Send your re\u0301sume\u0301 for ﬁling.",
    "chinese.txt": "这是一个数据库检索系统。",
    "quoted.txt": "Waldo wears stripes.",
    "bracket.txt": "Option b is cheaper.",
    "release.txt": "It shipped in v2026.4.10 at last.",
    "older.txt": "It shipped in 2025.4.9 at last.",
    "band.txt": "The Who played in Leeds.",
}
ODD_NAMES = [
    "a b",
    "a-b",
    "a_b",
    "a%b",
    "a'b",
    "a''b",
    'a"b',
    "a\\b",
    "a\\",
    "a\nb",
    "a`b",
    "ab",
    "Ab",
    "a.b",
]


@pytest.fixture(scope="module")
def library(tmp_path_factory):
    folder = tmp_path_factory.mktemp("library").resolve()
    rows = "".join(f"plant{number},{number} tonnes\n" for number in range(120))
    hub = "".join(f"Shop {number}\tcountry\tFrance\n" for number in range(40))
    write(folder, TEXTS)
    write(
        folder,
        {"plants.csv": f"site,output\n{rows}", "kb.triples.tsv": f"{hub}Lyon Works\tfounder\tAda Roy\n"},
    )
    write(folder, {f"odd/{name}/{name}.txt": "Marmalade." for name in ODD_NAMES})
    write(folder, {f"many/{number}.txt": "Marmalade marmalade jar." for number in range(40)})
    write(folder, {"many more.txt": "Marmalade.", "many0.txt": "Marmalade."})
    store = Store(str(folder / ".index %41 #?'"))
    update(store, [folder], HashingEmbedder)
    return store, folder


@pytest.mark.parametrize(
    ("query", "name"),
    [
        ("cafe", "accent.txt"),
        ("CAFE\u0301", "accent.txt"),
        ("résumé", "decomposed.txt"),
        ("filing", "decomposed.txt"),
        ("数据库", "chinese.txt"),
        ('who is "waldo"?', "quoted.txt"),
        ('"waldo', "quoted.txt"),
        ('"stripes waldo"', "quoted.txt"),
        ("text:waldo AND NOT -stripes* \\ \0 \ud800", "quoted.txt"),
        ("a (cheaper", "bracket.txt"),
        ("2026.4.10", "release.txt"),
        ("The Who", "band.txt"),
        ("the who", "band.txt"),
        ("Who founded The Who?", "band.txt"),
        pytest.param(" ".join(f"word{n}" for n in range(1_999)) + " waldo", "quoted.txt", id="2,000 words"),
    ],
    ids=ascii,
)
def test_awkward_queries_find_their_passage(library, query, name):
    assert found(library[0], query)[0] == name


def test_an_open_bracket_is_text(library):
    assert "bracket.txt" in found(library[0], "a (b")


@pytest.mark.parametrize("query", ["", " ", "?!", '""'])
def test_a_query_without_words_finds_nothing(library, query):
    assert found(library[0], query) == []


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("Who is the head of IT?", "head IT?"),
        ("WHO guidance on vitamin A", "WHO guidance vitamin A"),
        ("WHO IS THE HEAD?", "HEAD?"),
        ("It opened. The plant plant", "opened plant plant"),
    ],
)
def test_common_words_stay_only_as_names(query, expected):
    assert keywords(query).split() == expected.split()


def test_names_that_differ_by_one_character_are_separate_files(library):
    store, folder = library
    for name in ODD_NAMES:
        for path in (folder / "odd" / name, folder / "odd" / name / f"{name}.txt"):
            assert found(store, "marmalade", Scope(paths=(str(path),))) == [f"{name}.txt"]


def test_odd_folder_names_are_text_when_filtering_and_removing(store, docs):
    write(docs, {f"{name}/{number}.txt": "Marmalade." for name in ODD_NAMES for number in range(17)})
    update(store, [docs], None)
    remove(store, [docs / "a%b", docs / "a'b", docs / "a\\"])
    for name in ODD_NAMES:
        passages = store.keyword_search("marmalade", 500, Scope(paths=(str(docs / name),)))
        expected = [] if name in ("a%b", "a'b", "a\\") else [name] * 17
        assert [Path(passage.source).parent.name for passage in passages] == expected


def test_filters_apply_before_the_cut(library, embedder):
    store, folder = library
    vector = embedder.embed_queries(["marmalade"])[0]
    odd = Scope(paths=(str(folder / "odd"),))
    assert all("/many/" in passage.source for passage in store.keyword_search("marmalade jar", 3, Scope()))
    assert ["/odd/" in passage.source for passage in store.keyword_search("marmalade jar", 3, odd)] == [
        True
    ] * 3
    assert [passage.kind for passage in store.vector_search(vector, 3, Scope(kinds=("table",)))] == [
        "table"
    ] * 3
    assert len(store.vector_search(vector, 10**12, Scope(paths=(str(folder / "many"),)))) == 40
    assert store.vector_search(vector, 3, Scope(kinds=("fact",), paths=odd.paths)) == []
    assert found(store, "marmalade", Scope(paths=(str(folder / "man"),))) == []


def test_ties_go_to_the_first_file_however_rows_were_added(store, docs):
    write(docs, {f"{number}/same.txt": "Marmalade." for number in range(20, 60)})
    update(store, [docs], None)
    write(docs, {"10/same.txt": "Marmalade."})
    update(store, [docs], None)
    assert [Path(each.source).parent.name for each in store.keyword_search("marmalade", 2, Scope())] == [
        "10",
        "20",
    ]


def test_a_table_comes_back_whole_and_in_order(library):
    store, folder = library
    chunks = list(passages_of(folder / "plants.csv"))
    assert len(chunks) > 1
    assert list(store.table_passages(chunks[0].source, chunks[0].table)) == chunks


def test_facts_about_a_rare_entity_come_before_a_hub(library):
    store, folder = library
    keys = name_keys("France") + name_keys("Ada Roy")
    facts = store.facts_about(keys, 5, Scope())
    assert ["Lyon Works" in fact.text for fact in facts] == [True] + [False] * 4
    assert store.facts_about(name_keys("Ada"), 5, Scope()) == []
    assert store.facts_about(keys, 5, Scope(paths=(str(folder / "odd"),))) == []
    assert store.facts_about(keys, 5, Scope(kinds=("text",))) == []


def test_status_and_kinds_count_what_is_held(library):
    store, folder = library
    status = store.status()
    assert store.kinds() == set(status.passages) == {"text", "table", "fact"}
    assert store.kinds(Scope(paths=(str(folder / "plants.csv"),))) == {"table"}
    assert (status.files, status.passages["fact"]) == (len(TEXTS) + len(ODD_NAMES) + 44, 41)
    assert status.embedded == sum(status.passages.values())
    assert status.disk_bytes > 0


def test_a_lone_surrogate_in_a_passage_does_not_stop_indexing(store, docs, monkeypatch):
    def passages(path, layout):
        yield Passage(
            "half \ud83d emoji", "\ud83d", str(path), parts=(Part("\ud83d", "", (("a", "\ud83d"),)),)
        )

    write(docs, {"a.txt": "x"})
    monkeypatch.setattr(ingest, "passages_of", passages)
    update(store, [docs], None)
    assert store.keyword_search("emoji", 1, Scope())[0].text == "half ? emoji"


def test_opening_and_searching_create_nothing(store):
    assert (found(store, "alpha"), store.kinds(), store.status().files) == ([], set(), 0)
    assert store.embedder == DEFAULT_EMBEDDER
    assert not Path(store.location).exists()


def test_an_open_store_sees_updates_and_rebuilds(store, docs):
    for text in ("Alpha", "Gamma"):
        shutil.rmtree(store.location, ignore_errors=True)
        write(docs, {"a.txt": text})
        update(Store(store.location), [docs], None)
        assert [passage.text for passage in store.keyword_search("alpha gamma", 5, Scope())] == [text]


def test_another_embedder_is_refused_with_the_way_to_rebuild(store, docs):
    write(docs, {"a.txt": "Alpha."})
    update(Store(store.location, "first"), [docs], HashingEmbedder)
    assert Store(store.location).embedder == "first"
    with pytest.raises(UsageError, match=r"embedded with first, not second.*delete the folder"):
        Store(store.location, "second")
    with pytest.raises(UsageError, match="embedded with first"):
        found(store, "alpha")


def test_an_embedder_that_fails_to_load_is_not_recorded(store, docs):
    def unknown():
        raise ComboQAError("unknown model")

    write(docs, {"a.txt": "Alpha."})
    with pytest.raises(ComboQAError, match="unknown model"):
        update(Store(store.location, "typo"), [docs], unknown)
    assert Store(store.location).embedder == DEFAULT_EMBEDDER


@pytest.mark.parametrize(
    ("content", "message"), [(json.dumps({"format": FORMAT_VERSION + 1}), "Upgrade"), ("[1, 2", "damaged")]
)
def test_a_newer_or_damaged_catalog_is_refused(docs, content, message):
    write(docs, {CATALOG_NAME: content})
    with pytest.raises(ComboQAError, match=f"{message}.*rebuild"):
        Store(str(docs))


def test_a_damaged_table_is_reported_with_the_way_to_rebuild(store, docs):
    write(docs, {"a.txt": "Alpha."})
    update(store, [docs], None)
    shutil.rmtree(Path(store.location) / f"{TABLE_NAME}.lance" / "data")
    with pytest.raises(ComboQAError, match=r"cannot be read.*rebuild"):
        found(store, "alpha")


@pytest.mark.parametrize("location", ["gs://bucket/index", "https://host/bucket", "", __file__])
def test_a_location_must_be_a_folder_or_a_bucket(location):
    with pytest.raises(UsageError, match="path of a folder"):
        Store(location)


@pytest.mark.parametrize(("approximate_from", "index_type"), [(10**6, "IvfFlat"), (2_000, "IvfRq")])
def test_a_large_table_gets_a_vector_index_that_agrees_with_exact_search(
    store, docs, embedder, monkeypatch, approximate_from, index_type
):
    monkeypatch.setattr(upkeep, "APPROXIMATE_FROM", approximate_from)
    random = np.random.default_rng(0)
    texts = [f"topic{n % 20} " * 3 + " ".join(map(str, random.integers(500, size=9))) for n in range(2_100)]
    write(docs, {"c.jsonl": corpus(texts)})
    update(store, [docs], lambda: embedder)
    table = snapshot.connect(store.home).open_table(TABLE_NAME)
    assert index_type in [index.index_type for index in table.list_indices()]

    vectors = embedder.embed_passages(texts)
    hits = 0
    for query in vectors[:20]:
        tenth_best = np.sort(vectors @ query)[-10]
        nearest = store.vector_search(query, 10, Scope())
        hits += sum(vectors[int(passage.id)] @ query >= tenth_best - 1e-6 for passage in nearest)
    assert hits >= (200 if index_type == "IvfFlat" else 190)

    write(docs, {"late.txt": "Arrived late."})
    update(store, [docs], lambda: embedder)
    (late,) = store.vector_search(vectors[0], 10, Scope(paths=(str(docs / "late.txt"),)))
    assert late.text == "Arrived late."


@pytest.mark.parametrize("approximate_from", [1_000_000, 200])
def test_in_a_large_table_embedding_moves_no_row_and_doubles_no_vector(
    store, docs, embedder, monkeypatch, approximate_from
):
    limits = {"FILTER_INDEXES_FROM": 1, "VECTOR_INDEX_FROM": 10, "APPROXIMATE_FROM": approximate_from}
    for name, value in limits.items():
        monkeypatch.setattr(upkeep, name, value)
    write(docs, {f"{name}.jsonl": corpus(f"{name} {n}" for n in range(300)) for name in ("early", "late")})
    update(store, [docs], None)
    update(store, [docs / "early.jsonl"], lambda: embedder)

    def check():
        assert (
            snapshot.connect(store.home).open_table(TABLE_NAME).index_stats("words_idx").num_unindexed_rows
            == 0
        )
        nearest = store.vector_search(embedder.embed_queries(["early"])[0], 1_000, Scope())
        assert len(nearest) == len({passage.text for passage in nearest}) == 600

    with monkeypatch.context() as untidy:
        untidy.setattr(upkeep, "is_due_at_end", lambda catalog: False)
        update(store, [docs], lambda: embedder)
    check()
    update(store, [docs], None)
    check()
