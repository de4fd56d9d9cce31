import random

import pytest

from comboqa.passages.facts import entity_keys, fact_passage, whole_name
from comboqa.records import Passage
from comboqa.sources.facts import MAX_FACT_WORDS, Fact, in_pieces


def passage(subject, *clauses):
    return fact_passage(Fact(subject, clauses, "line 1"), "/kb.ttl")


def test_keys_ignore_case_accents_punctuation_and_a_gloss():
    fact = passage("Café O'Neill", ("plays", "Heroes (Bowie album)"), ("in", "東京"))
    assert entity_keys(fact) == ["cafe o neill", "heroes bowie album", "heroes", "東 京"]


@pytest.mark.parametrize("value", ["1984", "2020-05-01", "22 March 1963", "1.96 metres", "yes", "word " * 20])
def test_dates_numbers_and_long_literals_are_no_entities(value):
    assert entity_keys(passage("1984", ("has", value))) == ["1984"]


def test_only_facts_have_keys():
    assert entity_keys(Passage("Ada lives in Lyon.")) == []


@pytest.mark.parametrize(
    ("answer", "expected"),
    [
        ("Okafor", "Ada Okafor"),
        ("It is run by Ada Okafor.", "Ada Okafor"),
        ("Acme", "Acme"),
        ("1963", "1963"),
        ("Ada Okafor and Acme Rail", "Ada Okafor and Acme Rail"),
        ("Oka", "Oka"),
        ("", ""),
    ],
)
def test_an_answer_grows_or_shrinks_to_the_entity_it_names(answer, expected):
    fact = passage("Acme", ("head", "Ada Okafor"), ("since", "22 March 1963"), ("unit", "Acme Rail"))
    assert whole_name(answer, fact.parts[0].fields) == expected


def test_a_subject_is_completed_unless_the_question_gave_it():
    fields = passage("Bo Lind", ("works in", "Research")).parts[0].fields
    assert whole_name("Lind", fields, "Who works in Research?") == "Bo Lind"
    assert whole_name("Lind", fields, "What is Bo Lind's surname?") == "Lind"


@pytest.mark.parametrize("seed", range(20))
def test_pieces_are_short_and_keep_every_word(seed):
    chance = random.Random(seed)
    values = [
        " ".join(chance.choices(["Word", "word", "end.", "J."], k=chance.choice([1, 5, 200])))
        for _ in range(chance.randint(1, 8))
    ]
    main = ("employer", "Acme")
    pieces = list(in_pieces(Fact("Ada", (main, *(("note", value) for value in values)), "line 1")))
    assert all(piece.clauses[0] == main for piece in pieces)
    kept = [" ".join(value for _, value in piece.clauses[1:]) for piece in pieces]
    assert " ".join(kept) == " ".join(values)
    assert max(len(text.split()) for text in kept) <= MAX_FACT_WORDS
