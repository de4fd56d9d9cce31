"""Prompts on the way out, and cleaning on the way back."""

import pytest

from comboqa.generate.cleaning import as_passage
from comboqa.generate.model import Completion
from comboqa.generate.prompts import ASK, query2doc

PAIRS = [(f"q{number}", f"p{number}") for number in range(50)]


def test_query2doc_has_the_papers_form():
    (request,) = query2doc(PAIRS[:4]).requests("why?", 1, embedded=True)
    shots = "".join(f"Query: q{number}\nPassage: p{number}\n\n" for number in range(4))
    expected = f"Write a passage that answers the given query:\n\n{shots}Query: why?\nPassage:"
    assert (request.chat[-1][1], request.max_tokens, request.temperature) == (expected, 128, 1.0)


def test_each_query_draws_four_examples_and_never_itself():
    drawn = set()
    for query, passage in PAIRS:
        text = query2doc(PAIRS).chat(query)[-1][1]
        assert text == query2doc(PAIRS).chat(query)[-1][1]
        assert text.count("Query:") == 5
        assert f"Passage: {passage}\n" not in text
        drawn.add(text.rpartition("Query:")[0])
    assert len(drawn) == len(PAIRS)


def test_ask_is_short_when_embedded_and_starts_with_the_likeliest_text():
    assert [(one.max_tokens, one.temperature) for one in ASK.requests("q", 2, True)] == [(48, 0), (48, 0.7)]
    assert ASK.requests("q", 1, False)[0].max_tokens > 48


@pytest.mark.parametrize(
    ("cut", "kept"),
    [
        ("It opened in 1869. It links the", "It opened in 1869."),
        ('He sang "Help!" It was by J. R. Smith and Dr. Jones of the U.S. and', 'He sang "Help!"'),
        ("It is old. It weighs 3.", "It is old."),
        ("It weighs 3.5 tonnes, e.g. as much as", "It weighs 3.5 tonnes, e.g. as much as"),
        ("首都是北京。它位于", "首都是北京。"),
        ("Passage: It is Paris\n\nQuery: what", "It is Paris"),
    ],
)
def test_truncated_text_keeps_its_whole_sentences(cut, kept):
    assert as_passage(Completion(cut, truncated=True)) == kept


@pytest.mark.parametrize(
    "text",
    [
        "I don’t know.",
        "I'm sorry, but I can't help with that.",
        "I'm sorry for the confusion, but as an AI, I don't have access to your files.",
        "As an AI language model, I do not have real-time information.",
        "I'm not aware of a company of that name.",
        "Could you please clarify which plant you mean?",
        "Unknown.",
        " ... ",
    ],
)
def test_a_refusal_is_no_passage(text):
    assert as_passage(Completion(text)) is None


@pytest.mark.parametrize(
    "text",
    [
        '"I Don\'t Know How to Love Him" is a song by Andrew Lloyd Webber.',
        "I Don't Know Why was recorded by Stevie Wonder.",
        "I Can't Help Myself was a hit for the Four Tops.",
        "Sorry is a song by Justin Bieber.",
        "Unfortunately, the ship sank in 1912.",
        "Unknown Pleasures came out in 1979.",
    ],
)
def test_a_passage_may_sound_like_a_refusal(text):
    assert as_passage(Completion(text)) == text
