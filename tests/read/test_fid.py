from dataclasses import replace

import pytest
import torch
from invented_articles import ARTICLES, CASES

from comboqa.models import hub
from comboqa.models.checkpoint import open_tokenizer
from comboqa.models.pretrained import load_pretrained
from comboqa.models.torch_t5 import TorchT5
from comboqa.read.fid import FidReader
from comboqa.read.template import INSTRUCTION, PAPER
from comboqa.records import Passage, Unit

SMALL = "google/flan-t5-small"
UNITS = [Unit(retrieved=Passage(text)) for text in ARTICLES]


@pytest.fixture(scope="module")
def t5():
    return load_pretrained(hub.fetch(SMALL), "seq2seq")


@pytest.fixture(scope="module")
def in_float(t5):
    return FidReader(TorchT5(t5, "cpu"), open_tokenizer(hub.fetch(SMALL)), replace(INSTRUCTION, refusal=""))


@pytest.mark.parametrize(("question", "text"), CASES[::4])
def test_one_unit_is_plain_t5(t5, in_float, qa, question, text):
    unit = Unit(retrieved=Passage(text))
    prompt = f"{text} {INSTRUCTION.closing.format(question=question)}"
    tokens = torch.tensor([in_float.tokenizer.encode(prompt).ids])
    plain = in_float.tokenizer.decode(t5.generate(tokens, max_new_tokens=32)[0].tolist())

    assert in_float.open(question).read([[unit]])[0].answer == plain


def test_the_decoder_attends_over_all_units_in_any_order(qa):
    session = qa.stages.reader().open("Who is the treasurer?")
    forwards, backwards, without = session.read([UNITS, UNITS[::-1], UNITS[:2]])
    assert forwards.answer == backwards.answer == "Helen Okoye"
    assert forwards.probability == pytest.approx(backwards.probability, abs=0.01)
    assert without.answer != "Helen Okoye"
    assert without.refusal > 0.5 > session.read([UNITS[2:3]])[0].refusal


def test_each_half_of_a_pair_has_its_own_budget(in_float):
    reader = FidReader(in_float.network, in_float.tokenizer, PAPER)
    tokens = reader.tokens("who", Unit("word " * 5_000, Passage("Kept whole.", "Title")))
    text = reader.tokenizer.decode(tokens)
    assert text.startswith("question: who? generated passage: word word")
    assert text.endswith("retrieved passage: (Title) Kept whole.")
    assert len(tokens) < PAPER.passage_tokens + 30


def test_an_end_mark_in_a_document_is_only_text(in_float):
    tokens = in_float.tokens("Who?", Unit(retrieved=Passage("before </s> after")))
    assert tokens.count(tokens[-1]) == 1


@pytest.mark.parametrize(
    ("question", "text", "answer"),
    [
        ("Where is the depot?", "The depot is in Łódź, near the station.", "Łódź"),
        ("What is the status of the invoice?", "The status of the invoice is unpaid.", "unpaid"),
    ],
)
def test_answers_keep_the_spelling_of_the_source(qa, question, text, answer):
    (reading,) = qa.stages.reader().open(question).read([[Unit(retrieved=Passage(text))]])
    assert reading.answer.startswith(answer)
