from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from index_contents import corpus, write

from comboqa.index.store import Store
from comboqa.index.sync import update
from comboqa.models.kinds import DEFAULT_EMBEDDER, DEFAULT_RERANKER
from comboqa.models.load import load_cross_encoder, load_embedder
from comboqa.records import Passage, Scope
from comboqa.retrieve.fusion import reciprocal_rank_fusion, split_copies
from comboqa.retrieve.hybrid import DenseRetriever, HybridRetriever, KeywordRetriever
from comboqa.retrieve.query2doc import dense_query, sparse_query
from comboqa.retrieve.remembering import RememberingScorer
from comboqa.retrieve.rerank import rerank
from comboqa.retrieve.search import Search, pool_size

PRIVATE_QUESTION = "Who leads Project Kestrel?"
WRONG_GUESS = (
    "The kestrel is a small falcon, a bird of prey that hovers over fields and hunts voles. "
    "Kestrels nest on cliffs and in trees, and the falcon has brown feathers and sharp talons."
)
BIRD_HABITS = [
    "hovers over fields",
    "hunts voles",
    "nests on cliffs",
    "has brown feathers",
    "has sharp talons",
]
COUNTRIES = ["Spain", "Peru", "Kenya", "India", "Norway", "Chile", "Egypt", "Nepal"]


class Counting:
    """A real model, with a record of what it was given."""

    def __init__(self, model):
        self.model = model
        self.given = []

    def __getattr__(self, name):
        return getattr(self.model, name)

    def score(self, pairs):
        self.given += pairs
        return self.model.score(pairs)

    def embed_queries(self, queries):
        self.given += queries
        return self.model.embed_queries(queries)


@pytest.fixture(scope="module")
def embedder():
    return load_embedder(DEFAULT_EMBEDDER)


@pytest.fixture(scope="module")
def scorer():
    return load_cross_encoder(DEFAULT_RERANKER)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("search").resolve()
    birds = [
        f"In {country} the kestrel, a falcon, {habit}." for country in COUNTRIES for habit in BIRD_HABITS
    ]
    files = {
        "birds.jsonl": corpus(birds),
        "projects.txt": "Project Kestrel is led by Imani Okafor.",
        "fleet.txt": "Our automobiles are serviced each spring.",
        "canteen.txt": "The canteen in Oslo closes at three.",
        "plants.csv": "site,opened\nLyon,2019\nOslo,2011\nPorto,2004\n",
        "people.triples.tsv": "Imani Okafor\tplace of birth\tEnugu\nAda Roy\tplace of birth\tLille\n",
    }
    copies = {f"backup/{number}/hours.txt": "The canteen closes at two." for number in range(80)}
    write(folder, files | copies)
    return folder


@pytest.fixture(scope="module")
def store(folder, embedder):
    store = Store(str(folder / ".comboqa"))
    update(store, [folder], lambda: embedder)
    return store


@pytest.fixture
def search(store, embedder, scorer):
    return Search(store, embedder, scorer).search


def names(passages):
    return [Path(passage.source).name for passage in passages]


def test_query2doc_forms_are_the_papers():
    assert sparse_query("a b", "c d") == "a b a b a b a b a b c d"
    assert dense_query("a b", "c d", "[SEP]") == "a b [SEP] c d"
    assert sparse_query("a b", " ") == dense_query("a b", "", "[SEP]") == "a b"


def test_bm25_counts_each_repeat_of_the_query(store):
    keyword = KeywordRetriever(store)
    (plain,), (expanded,) = (keyword.search("automobiles", 1, Scope(), text) for text in ("", "zzz"))
    assert expanded.score == pytest.approx(5 * plain.score)


def test_dense_search_embeds_the_expanded_query(store, embedder):
    counting = Counting(embedder)
    DenseRetriever(store, counting).search("a", 1, Scope(), "b")
    assert counting.given == [f"a {embedder.separator} b"]


def test_hybrid_search_finds_what_keywords_miss(store, embedder):
    assert KeywordRetriever(store).search("car maintenance", 1, Scope()) == []
    assert names(HybridRetriever(store, embedder).search("car maintenance", 1, Scope())) == ["fleet.txt"]


def test_fusion_sums_reciprocal_ranks_whatever_the_scores():
    a, b, c = (Passage(text, score=9.0) for text in "abc")
    fused = reciprocal_rank_fusion([[a, b], [c, replace(b, score=0.1)]])
    assert [(each.text, each.score) for each in fused] == [("b", 2 / 62), ("a", 1 / 61), ("c", 1 / 61)]


def test_a_text_is_a_copy_unless_its_title_or_id_sets_it_apart():
    lyon, again, oslo, porto = (Passage("Open.", title) for title in ("Lyon", "Lyon", "Oslo", "Porto"))
    entry = Passage("Open.", "Lyon", id="7")
    assert split_copies([lyon, again, oslo, porto, entry], 2) == ([lyon, oslo, entry], [again, porto])


@pytest.mark.parametrize(
    ("question", "kind", "expected"),
    [
        (PRIVATE_QUESTION, "text", "Imani Okafor"),
        ("When did the Porto site open?", "table", "2004"),
        ("Where was Ada Roy born?", "fact", "Lille"),
    ],
)
def test_each_kind_of_source_can_come_first(search, question, kind, expected):
    found = search(question, 5, Scope())
    assert (len(found), found[0].kind) == (5, kind)
    assert expected in found[0].text


def test_scores_are_the_cross_encoders_for_the_plain_query(search, scorer):
    found = search(PRIVATE_QUESTION, 5, Scope(kinds=("text", "table")), WRONG_GUESS)
    again = rerank(PRIVATE_QUESTION, found, scorer)
    assert [each.score for each in found] == pytest.approx([each.score for each in again], abs=1e-3)


def test_a_table_can_fill_a_large_k(tmp_path, embedder, scorer):
    write(tmp_path, {"t.csv": "site,opened\n" + "".join(f"Site {n},{1980 + n}\n" for n in range(30))})
    store = Store(str(tmp_path / ".comboqa"))
    update(store, [tmp_path], None)
    assert len(Search(store, embedder, scorer).search("When was a site opened?", 20, Scope())) == 20


def test_a_search_keeps_to_its_scope(search, folder):
    assert {each.kind for each in search(PRIVATE_QUESTION, 5, Scope(kinds=("fact",)))} == {"fact"}
    assert names(search(PRIVATE_QUESTION, 5, Scope(paths=(str(folder / "fleet.txt"),)))) == ["fleet.txt"]
    assert search(PRIVATE_QUESTION, 5, Scope(kinds=("list",))) == []


def test_a_wrong_expansion_does_not_drown_a_private_name(search, store, embedder):
    expanded_alone = HybridRetriever(store, embedder).search(PRIVATE_QUESTION, 1, Scope(), WRONG_GUESS)
    assert names(expanded_alone) == ["birds.jsonl"]
    plain, expanded = (search(PRIVATE_QUESTION, 5, Scope(), text) for text in ("", WRONG_GUESS))
    assert names(expanded)[0] == "projects.txt"
    assert all(after.score >= before.score for before, after in zip(plain, expanded, strict=True))


def test_the_expanded_search_adds_candidates_and_repeats_no_work(store, embedder, scorer):
    embedder, scorer = Counting(embedder), Counting(scorer)
    search, scope = Search(store, embedder, scorer).search, Scope(kinds=("text",))
    search("What does a kestrel hunt?", 5, scope)
    assert len(scorer.given) == pool_size(5)
    search("What does a kestrel hunt?", 5, scope, "Automobiles that are serviced each spring. " * 9)
    assert any("automobiles" in text for _, text in scorer.given[pool_size(5) :])
    assert len(set(scorer.given)) == len(scorer.given) <= pool_size(5) * 1.5
    assert len(set(embedder.given)) == len(embedder.given) == 2


def test_copies_do_not_crowd_out_other_passages(search, folder):
    found = names(search("When does the canteen close?", 5, Scope()))
    assert sorted(found[:2]) == ["canteen.txt", "hours.txt"]
    assert found.count("hours.txt") == 1
    assert names(search("canteen", 3, Scope(paths=(str(folder / "backup"),)))) == ["hours.txt"] * 3


def test_a_query_of_2000_words_is_answered(search):
    query = "When are the automobiles serviced? " + " ".join(f"w{number}" for number in range(1_995))
    assert names(search(query, 1, Scope(kinds=("text",)))) == ["fleet.txt"]


def test_remembered_scores_are_bounded():
    class Lengths:
        calls = 0

        def score(self, pairs):
            self.calls += len(pairs)
            return np.array([len(text) for _, text in pairs], dtype=np.float32)

    lengths = Lengths()
    scorer = RememberingScorer(lengths)
    assert list(scorer.score([("q", "aa"), ("q", "b"), ("q", "aa")])) == [2, 1, 2]
    scorer.score([("q", str(number)) for number in range(10_000)])
    scorer.score([("q", "9999"), ("q", "aa")])
    assert lengths.calls == 2 + 10_000 + 1
