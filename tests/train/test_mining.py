import json
from functools import partial
from pathlib import Path
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from comboqa.evaluate.datasets import Example
from comboqa.read.fid import FidReader
from comboqa.records import Passage, Question, Unit
from comboqa.train.journal import Journal
from comboqa.train.labels import Labelled, count_labels, read_labels
from comboqa.train.mining import mine_example
from comboqa.train.silver import Silver, mine, with_random_negative

ASKED = "Who designed the Karsten Bridge?"
PASSAGES = ("The Karsten Bridge was designed by Petra Lindgren.", "Omar Haddad painted it.", "It is long.")
GENERATED = ("Petra Lindgren designed it.", 4 * "The Karsten Bridge was designed by Karl Moser. ")


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.integers(2, 4), st.integers(0, 3), st.integers())
def test_the_labels_follow_the_papers_rules_and_no_input_is_read_needlessly(columns, rows, seed):
    retrieved, generated = [Passage(f"r{n}") for n in range(columns)], [f"g{n}" for n in range(rows)]
    read = []

    def right(left_out=None, added=None):
        return Random(f"{seed} {left_out} {added}").random() < 0.6

    def judge(views):
        names = [
            (
                next((n for n, each in enumerate(retrieved) if Unit(retrieved=each) not in view), None),
                next((n for n, each in enumerate(generated) if Unit(each) in view), None),
            )
            for view in views
        ]
        read.extend(names)
        return [right(*name) for name in names]

    silver = mine(retrieved, generated, judge)
    for column in range(columns):
        rule = {(True, False): True, (False, True): False}
        assert silver.evidential.get(column) == rule.get((right(), right(column)))
        for row in range(rows):
            rule = {(True, False, True, True): True, (True, False, False, False): False}
            inputs = right(), right(column), right(None, row), right(column, row)
            assert silver.consistent.get((row, column)) == rule.get(inputs)
    pivots = sum(silver.evidential.values())
    assert len(set(read)) == len(read) == 1 + columns + (rows * (1 + pivots) if pivots else 0)


def test_mining_equals_encoding_every_variant_anew_in_float(floats, monkeypatch):
    reader = FidReader.load("google/flan-t5-small")
    question = Question(ASKED, tuple(map(Passage, PASSAGES)), GENERATED)
    examples = [Example("1", question, (answer,)) for answer in ("Petra Lindgren", "Omar Haddad")]

    def judge(example, views):
        return [example.is_right(reader.open(ASKED).read([view])[0].answer) for view in views]

    expected = [mine(question.retrieved, GENERATED, partial(judge, example)) for example in examples]
    assert all(count_labels([Labelled(question, silver) for silver in expected]).values())

    encoded, encode = [], reader.network.encode
    monkeypatch.setattr(reader.network, "encode", lambda units: encoded.extend(units) or encode(units))
    assert [mine_example(reader, example) for example in examples] == expected
    assert len(encoded) == len(PASSAGES + GENERATED) + len(PASSAGES)


def test_the_command_counts_labels_and_stops_with_advice_if_they_are_too_few(command, lines):
    ctxs = [{"text": text} for text in PASSAGES]
    record = {"question": ASKED, "answers": ["Petra Lindgren"], "ctxs": ctxs, "generated": GENERATED[:1]}
    arguments = ("train", "mine", lines("asked.jsonl", [record]), "--json", "--out")
    status, out, err = command(*arguments, "labels.jsonl")
    assert json.loads(out) == {"evidential": 1, "non-evidential": 0, "consistent": 1, "conflicting": 0}
    assert status == 1 and "Too few labels" in err and "--warm-start" in err
    (labelled,) = read_labels(Path("labels.jsonl"))
    assert [label.retrieved.text for label in labelled.labels("evidentiality")] == [PASSAGES[0]]

    assert json.loads(command(*arguments, "labels.jsonl", mining__random_negatives="true")[1])[
        "non-evidential"
    ]
    status, _, err = command(*arguments, "asked.jsonl")
    assert status == 2 and "was not written by mining" in err


def test_a_random_negative_needs_exactly_one_positive():
    assert with_random_negative(Silver({1: True}, {}), 2, Random(0)).evidential == {1: True, 0: False}
    for mined in ({0: True, 1: True}, {0: False}):
        assert not with_random_negative(Silver(mined, {}), 3, Random(0)).evidential


def test_interrupted_work_goes_on_after_the_last_whole_line():
    journal, done = Journal(Path("journal")), []

    def doubled(numbers):
        done.extend(numbers)
        if done.count(30) == 1 and 30 in numbers:
            raise KeyboardInterrupt
        return [2 * number for number in numbers]

    with pytest.raises(KeyboardInterrupt):
        journal.map("Doubling", "context", doubled, range(40))
    (file,) = Path("journal").glob("*.jsonl")
    file.write_text(file.read_text()[:-2])
    assert journal.map("Doubling", "context", doubled, range(40)) == list(range(0, 80, 2))
    assert done[40:] == list(range(23, 40))
    assert journal.map("Doubling", "another context", list, range(3)) == [0, 1, 2]
