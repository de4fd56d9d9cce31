import gzip
import math
from pathlib import Path

import ir_measures
import pytest
from scripted_llm import ScriptedLLM

CORPUS = {
    "d1": "Yeast ferments sugar and gives off carbon dioxide.",
    "d2": "Bread is sold in the bakery on Mondays.",
    "d3": "The Suez Canal opened in 1869.",
    "d4": "The canal in Panama has locks.",
}
QUERIES = {"q1": "why does bread rise", "q2": "canal locks", "q3": "opening of Suez"}
GUESSES = {"q1": "Yeast ferments sugar, making carbon dioxide.", "q2": "It has three."}
# For q1 keywords find nothing relevant, and for q2 they put it second.
PLAIN_NDCG = pytest.approx(100 / math.log2(3) / 2, abs=0.001)


@pytest.fixture
def beir(jsonl):
    jsonl("set/corpus.jsonl", [{"_id": key, "title": "", "text": text} for key, text in CORPUS.items()])
    jsonl("set/queries.jsonl", [{"_id": key, "text": text} for key, text in QUERIES.items()])
    Path("set/qrels").mkdir()
    for split, rows in (("test", "q1\td1\t1\nq2\td3\t1\n"), ("train", "q3\td3\t1\n")):
        Path(f"set/qrels/{split}.tsv").write_text(f"query-id\tcorpus-id\tscore\n{rows}")
    return "set"


def test_each_retriever_with_and_without_released_pseudo_documents(comboqa, jsonl, beir):
    replay = jsonl(
        "docs.jsonl", [{"query": QUERIES[key], "pseudo_doc": text} for key, text in GUESSES.items()]
    )
    retrievers = ["keyword", "dense", "hybrid", "default"]
    results = comboqa.results(beir, "--retriever", ",".join(retrievers), "--replay", replay, "--out", "out")
    rows = {row["name"]: row for row in results["rows"]}
    assert list(rows) == [name + suffix for name in retrievers for suffix in ("", ", expanded")]
    assert results["questions"] == 2
    assert rows["keyword"]["scores"]["nDCG@10"]["mean"] == PLAIN_NDCG
    assert rows["keyword, expanded"]["difference"]["mean"] > 0
    assert not Path(".comboqa").exists()

    judged = {"q1": {"d1": 1}, "q2": {"d3": 1}}
    for name, row in rows.items():
        run = list(ir_measures.read_trec_run(f"out/{name.replace(', ', '-')}.run"))
        for measure, ours in row["scores"].items():
            theirs = ir_measures.parse_measure(measure).calc_aggregate(judged, run)
            assert ours["mean"] == pytest.approx(100 * theirs, abs=0.001)


def test_ms_marcos_files_score_as_the_same_beir_set(comboqa):
    for name, texts in (("collection.tsv.gz", CORPUS), ("queries.tsv.gz", QUERIES)):
        Path(name).write_bytes(gzip.compress("".join(f"{k}\t{v}\n" for k, v in texts.items()).encode()))
    Path("qrels.tsv").write_text("q1\t0\td1\t1\nq2\t0\td3\t1\n")
    files = ("queries.tsv.gz", "--corpus", "collection.tsv.gz", "--qrels", "qrels.tsv")
    assert comboqa.means(*files, "--retriever", "keyword") == {"keyword": PLAIN_NDCG}
    assert comboqa.means(*files, "--retriever", "keyword", "--measure", "RR@10") == {"keyword": 25}


def test_a_query_that_finds_nothing_counts_as_nought(comboqa, jsonl, beir):
    jsonl("set/queries.jsonl", [{"_id": "q1", "text": "zebra"}, {"_id": "q2", "text": "Suez"}])
    assert comboqa.means(beir, "--retriever", "keyword") == {"keyword": 50}


def test_the_prompt_draws_its_examples_from_the_training_split(comboqa, beir):
    with ScriptedLLM(lambda request: GUESSES["q1"]) as server:
        options = ("--retriever", "keyword", "--examples", beir, "--llm-url", server.url, "--limit", 1)
        means = comboqa.means(beir, *options, "--out", "out")
    assert [request.prompt for request in server.requests] == [
        "Write a passage that answers the given query:\n\n"
        f"Query: {QUERIES['q3']}\nPassage: {CORPUS['d3']}\n\nQuery: {QUERIES['q1']}\nPassage:"
    ]
    assert means["keyword"] == 0 < means["keyword, expanded"]
    assert not any(server.url in file.read_text() for file in Path("out").iterdir())


def test_without_judgements_search_is_scored_by_answer_recall(comboqa, jsonl, beir):
    asked = {"question": "canal locks", "answers": ["1869"], "source": "corpus.jsonl"}
    options = ("--corpus", "set/corpus.jsonl", "--retriever", "keyword", "--depth", 5)
    (row,) = comboqa.results(jsonl("asked.jsonl", [asked]), *options)["rows"]
    means = {name: each["mean"] for name, each in row["scores"].items()}
    assert means == {"answer recall@5": 100, "answer recall@1": 0, "source recall@5": 100}


@pytest.mark.parametrize(
    ("options", "advice"),
    [
        ("--measure Magic@10", "not a measure"),
        ("--measure R@100 --depth 10", "looks past the 10 results"),
        ("--split dev", "choose another --split"),
    ],
)
def test_wrong_calls(comboqa, beir, options, advice):
    status, _, err = comboqa("eval", beir, *options.split())
    assert status == 2
    assert advice in err
