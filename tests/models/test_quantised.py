"""Stock int8 quantisation halves T5's accuracy without an error, so each model is held to its float self."""

import numpy as np
import pytest
from invented_articles import ARTICLES, CASES

from comboqa.models import hub
from comboqa.models.encoders import CrossEncoder, SpanExtractor, TextEmbedder
from comboqa.models.kinds import DEFAULT_EMBEDDER, DEFAULT_EXTRACTOR, DEFAULT_READER, DEFAULT_RERANKER
from comboqa.models.pretrained import load_pretrained
from comboqa.models.torch_encoder import TorchEncoder
from comboqa.models.torch_t5 import TorchT5
from comboqa.read.fid import FidReader
from comboqa.records import Passage, Unit

QUESTIONS, TEXTS = [question for question, _ in CASES], list(ARTICLES)


def in_float(name, task):
    folder = hub.fetch(name)
    return TorchEncoder(load_pretrained(folder, task), task, "cpu"), folder


def test_the_reader_gives_the_float_answers(qa):
    fast = qa.stages.reader()
    network = TorchT5(load_pretrained(hub.fetch(DEFAULT_READER), "seq2seq"), "cpu")
    exact = FidReader(network, fast.tokenizer, fast.template)
    ours, theirs = (
        [reader.open(question).read([[Unit(retrieved=Passage(text))]])[0] for question, text in CASES]
        for reader in (fast, exact)
    )
    same = [(a, b) for a, b in zip(ours, theirs, strict=True) if a.answer == b.answer]
    assert len(same) >= len(CASES) - 1
    assert np.mean([abs(a.probability - b.probability) for a, b in same]) < 0.05
    assert theirs[0].answer == "Petra Lindgren"


def test_the_embedder_gives_the_float_vectors(qa):
    fast, exact = (
        qa.stages.embedder(),
        TextEmbedder(*in_float(DEFAULT_EMBEDDER, "embedding"), DEFAULT_EMBEDDER),
    )
    assert (fast.embed_passages(TEXTS) * exact.embed_passages(TEXTS)).sum(axis=1).min() > 0.995
    nearest = [
        (each.embed_queries(QUESTIONS) @ each.embed_passages(TEXTS).T).argmax(1) for each in (fast, exact)
    ]
    assert nearest[0].tolist() == nearest[1].tolist()


def test_the_reranker_gives_the_float_scores(qa):
    pairs = [(question, text) for question in QUESTIONS[::2] for text in TEXTS]
    exact = CrossEncoder(*in_float(DEFAULT_RERANKER, "classification")).score(pairs)
    assert qa.stages.reranker().score(pairs) == pytest.approx(exact, abs=0.5)
    assert np.ptp(exact) > 10


def test_the_extractor_gives_the_float_spans(qa):
    ours, theirs = (
        [extractor.extract(question, [text])[0].spans[0][0] for question, text in CASES]
        for extractor in (qa.stages.extractor(), SpanExtractor(*in_float(DEFAULT_EXTRACTOR, "extraction")))
    )
    assert sum(a == b for a, b in zip(ours, theirs, strict=True)) >= len(CASES) - 1


def test_no_result_depends_on_its_neighbours_in_a_batch(qa):
    embedder, reranker = qa.stages.embedder(), qa.stages.reranker()
    assert np.array_equal(embedder.embed_passages(TEXTS)[3], embedder.embed_passages(TEXTS[3:])[0])
    assert reranker.score(CASES)[7] == reranker.score(CASES[7:8])[0]
    views = [[Unit(retrieved=Passage(text))] for text in TEXTS]
    together, alone = (qa.stages.reader().open(QUESTIONS[1]).read(each)[0] for each in (views, views[:1]))
    assert together.answer == alone.answer
    assert together.probability == pytest.approx(alone.probability, abs=0.02)
