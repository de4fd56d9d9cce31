import random

import pytest

from comboqa.errors import UsageError
from comboqa.evaluate.quota import Retrieved, tune_quota
from comboqa.records import Passage
from comboqa.retrieve.quota import check_quota, interleave


def ranking(letter, scores):
    kind = "fact" if letter == "f" else "text"
    return [Passage(f"{letter}{rank}", kind=kind, score=score) for rank, score in enumerate(scores)]


def has_answer(passage, answers):
    return passage.text in answers


TEXTS, FACTS = ranking("t", [9, 8, 7, 6, 5, 4]), ranking("f", [7.5, 1, 0, -1])


@pytest.mark.parametrize(
    ("quota", "expected"),
    [
        (None, "t0 t1 f0 t2 t3 t4"),
        (0, "t0 t1 t2 t3 t4 t5"),
        (1 / 3, "t0 f0 t1 t2 f1 t3"),
        (0.5, "t0 f0 t1 f1 t2 f2"),
        (1, "t0 f0 f1 t1 f2 f3"),
    ],
)
def test_facts_are_spread_over_their_share(quota, expected):
    assert " ".join(passage.text for passage in interleave(TEXTS, FACTS, 6, quota)) == expected


def test_no_place_stays_empty_and_each_side_keeps_its_order():
    chance = random.Random(0)
    for _ in range(500):
        others, facts = (ranking(x, [chance.random() for _ in range(chance.randrange(9))]) for x in "tf")
        k, quota = chance.randrange(12), chance.choice([None, chance.random()])
        merged = interleave(others, facts, k, quota)
        assert len(merged) == min(k, len(others) + len(facts))
        for side in (others, facts):
            kept = [passage for passage in merged if passage in side]
            assert kept == side[: len(kept)]


def test_a_quota_that_is_no_share_is_refused():
    with pytest.raises(UsageError, match="between 0 and 1"):
        check_quota(30)


def test_tuning_finds_the_only_quota_that_answers_everything():
    tuning = tune_quota([Retrieved([answer], TEXTS, FACTS) for answer in ("f2", "t0")], 4, has_answer)
    assert tuning.quota == 0.75
    assert tuning.recalls == {None: 0.5, 0: 0.5, 0.25: 0.5, 0.5: 0.5, 0.75: 1, 1: 0.5}


def test_tuning_keeps_to_scores_unless_a_quota_does_better():
    assert tune_quota([Retrieved(["t0"], TEXTS, FACTS)], 4, has_answer).quota is None


def test_tuning_needs_questions():
    with pytest.raises(UsageError):
        tune_quota([], 4, has_answer)
