import json
from pathlib import Path

import numpy as np
import pytest
from scripted_llm import ScriptedLLM
from sentence_transformers import SentenceTransformer

from comboqa import ComboQA
from comboqa.evaluate.datasets import Example
from comboqa.models.kinds import DEFAULT_RERANKER
from comboqa.models.load import load_embedder
from comboqa.records import Passage, Question, Scope
from comboqa.retrieve.hybrid import KeywordRetriever
from comboqa.train.negatives import Query, find_positive, hard_negatives, read_queries


def texts_of(records):
    return [each[key][0]["text"] for key in ("positive_ctxs", "hard_negative_ctxs") for each in records]


def similarities(folder, records):
    embedder = load_embedder(str(folder))
    asked = embedder.embed_queries([each["question"] for each in records])
    return asked @ embedder.embed_passages(texts_of(records)).T


@pytest.fixture
def corpus(records):
    """Two answers stand in text, and two in tables."""
    Path("corpus").mkdir()
    for number, text in enumerate(texts_of(records)):
        if number in (2, 3):
            place, keeper = text.split()[1], records[number]["answers"][0]
            Path(f"corpus/{number}.csv").write_text(f"Lighthouse,Keeper\n{place},{keeper}\n")
        else:
            Path(f"corpus/{number}.txt").write_text(text)
    return "corpus"


def test_it_fits_a_tiny_set_and_int8_agrees_with_sentence_transformers(
    succeed, int8, lines, records, tiny_bert
):
    # Each question is taught its neighbour's passage, which shared words would never suggest.
    shifted = [each | {"question": records[number - 1]["question"]} for number, each in enumerate(records)]
    training = ("--model", tiny_bert, "--out", "embedder", "--steps", 50, "--learning-rate", 0.005)
    settings = {"retriever__dropout": 0, "retriever__pooling": "cls", "retriever__temperature": 0.05}
    succeed("train", "retriever", lines("shifted.jsonl", shifted), *training, **settings)
    ours = similarities("embedder", shifted)
    assert ours.argmax(axis=1).tolist() == [0, 1, 2, 3]
    assert list(int8.glob("embedder-embedding-*/encoder.onnx"))
    model = SentenceTransformer("embedder", device="cpu")
    asked = model.encode_query([each["question"] for each in shifted])
    assert ours == pytest.approx(asked @ model.encode_document(texts_of(shifted)).T, abs=0.03)


def test_bm25_finds_positives_and_negatives_in_text_and_tables(corpus, records):
    qa = ComboQA("index")
    qa.index(corpus, embed=False)
    keywords = KeywordRetriever(qa.stages.store())
    for record in records:
        (answer,) = record["answers"]
        query = Query(Example("1", Question(record["question"]), (answer,)), (), ())
        (positive,) = find_positive(query, keywords)
        negatives = hard_negatives(query, keywords.search(record["question"], 10, Scope()))
        assert answer in positive and answer not in " ".join(negatives)
        assert any(record["hard_negative_ctxs"][0]["text"] in text for text in negatives)


def test_a_piece_of_a_positive_is_no_negative():
    query = Query(Example("1", Question("Why?"), ()), ("The dam broke. Nobody was hurt.",), ())
    assert hard_negatives(query, [Passage("Nobody was hurt."), Passage("It rained.")]) == ["It rained."]


def test_later_rounds_add_the_models_own_negatives(succeed, floats, corpus, lines, records, tiny_bert):
    asked = lines("asked.jsonl", [{key: each[key] for key in ("question", "answers")} for each in records])
    training = ("--model", tiny_bert, "--out", "embedder", "--steps", 2, "--corpus", corpus)
    summary = succeed("train", "retriever", asked, *training, retriever__rounds=2)
    assert summary["examples"] == 4
    # BM25 finds the other three lighthouses and the rain at this one; vectors find everything else too.
    assert [each["negatives"] for each in (*summary["rounds"], summary)] == [4 * 4, 4 * 7, 4 * 7]


def test_distilling_follows_the_teacher_against_the_labels(succeed, floats, lines, records, tiny_bert):
    mislabelled = [
        each | {"positive_ctxs": each["hard_negative_ctxs"], "hard_negative_ctxs": each["positive_ctxs"]}
        for each in records
    ]
    training = ("train", "retriever", lines("asked.jsonl", mislabelled), "--model", tiny_bert, "--steps", 15)
    taught = {"retriever__teacher": DEFAULT_RERANKER, "retriever__contrastive_weight": 0}
    for settings, follows_teacher in (({}, False), (taught, True)):
        succeed(*training, "--learning-rate", 0.005, "--out", follows_teacher, **settings)
        scores = similarities(follows_teacher, records)
        assert (np.diag(scores) > np.diag(scores, 4)).tolist() == [follows_teacher] * 4


def test_query2doc_learns_from_expanded_queries(succeed, monkeypatch, tmp_path, lines, records, tiny_bert):
    monkeypatch.setenv("COMBOQA_CACHE", str(tmp_path))

    def loss(name, generated, *more):
        asked = lines(f"{name}.jsonl", [each | {"generated": generated} for each in records])
        training = ("--model", tiny_bert, "--out", name, "--steps", 1, *more)
        return succeed("train", "retriever", asked, *training, retriever__expand="true")["history"][0]["loss"]

    with ScriptedLLM(lambda request: "A keeper tends the lamp.") as server:
        written = loss("written", None, "--llm-url", server.url)
    assert written == loss("given", ["A keeper tends the lamp."]) != loss("other", ["Bread rises."])
    for record in records:
        (prompt,) = [
            each.prompt for each in server.requests if each.prompt.endswith(f"{record['question']}\nPassage:")
        ]
        assert prompt.count("Query:") == 4 and record["answers"][0] not in prompt


@pytest.mark.parametrize("shape", ["beir", "marco"])
def test_positives_come_from_judgements(succeed, monkeypatch, tmp_path, lines, records, tiny_bert, shape):
    monkeypatch.setenv("COMBOQA_CACHE", str(tmp_path))
    texts = dict(enumerate(texts_of(records)))
    beir = lines("corpus.jsonl", [{"_id": f"d{n}", "title": "", "text": text} for n, text in texts.items()])
    Path("collection.tsv").write_text("".join(f"d{n}\t{text}\n" for n, text in texts.items()))
    asked = lines(
        "queries.jsonl", [{"_id": f"q{n}", "text": each["question"]} for n, each in enumerate(records)]
    )
    Path("qrels.txt").write_text("q0 0 d4 0\nq0 0 d0 1\nq1 0 d1 2\n")
    queries = read_queries(Path(asked), [Path("qrels.txt")], [Path(beir)])
    assert [query.positives for query in queries] == [(texts[0],), (texts[1],)]

    judged = ("--qrels", "qrels.txt", "--corpus", beir if shape == "beir" else "collection.tsv")
    succeed("train", "retriever", asked, *judged, "--model", tiny_bert, "--out", "embedder", "--steps", 1)
    summary = json.loads(Path("embedder/comboqa.json").read_text())["training"]["summary"]
    assert (summary["examples"], summary["negatives"]) == (2, 8)
