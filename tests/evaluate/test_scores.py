import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from comboqa.evaluate.answer_scores import CONFLICT_BINS, conflict_bin, coverage_curve, score_answers
from comboqa.evaluate.bootstrap import estimate
from comboqa.evaluate.datasets import Example
from comboqa.evaluate.metrics import exact_match, has_answer, has_pattern, token_f1
from comboqa.evaluate.results import rows_of
from comboqa.evaluate.searching import documents_of
from comboqa.evaluate.tasks import Task
from comboqa.evaluate.variants import Run, Variant
from comboqa.records import Passage, Question


@pytest.mark.parametrize(
    ("prediction", "answer", "matches", "f1"),
    [
        ("The  U.S.", "us", True, 1),
        ("well-known", "well known", False, 0),
        ("Gdansk", "Gdańsk", False, 0),
        ("Ingrid Solberg", "Solberg", False, 2 / 3),
        ("no it is not", "no", False, 0),
        ("", "The The", False, 0),
    ],
)
def test_exact_match_and_f1(prediction, answer, matches, f1):
    assert exact_match(prediction, ["other", answer]) == matches
    assert token_f1(prediction, ["other", answer]) == pytest.approx(f1)


def test_an_answer_is_in_a_text_as_whole_tokens_in_a_row():
    assert has_answer("It opened in LYON, France.", ["Lyon , France"])
    assert not has_answer("It opened in Lyon, France.", ["Lyon France"])
    assert not has_answer("It opened in 20190.", ["2019"])
    assert not has_answer("Anything.", [" "])


def test_a_broken_pattern_is_a_miss_and_spoils_no_other():
    assert not has_pattern("(1999", ["(1999"])
    assert has_pattern("in 1999", ["(1999", r"19\d\d"])


def test_the_interval_agrees_with_scipys_bootstrap():
    values = np.random.default_rng(1).random(400) ** 3
    theirs = stats.bootstrap((values,), np.mean, method="percentile", random_state=2).confidence_interval
    ours = estimate(values)
    assert (ours.low, ours.high) == pytest.approx((100 * theirs.low, 100 * theirs.high), abs=0.25)
    assert estimate(values) == ours


def test_a_steady_gain_is_clear_though_the_two_intervals_overlap():
    old = (np.random.default_rng(0).random((1, 300)) < 0.5).astype(float)
    new = old.copy()
    new[0, np.flatnonzero(old == 0)[:9]] = 1
    scores = {
        Variant("a", (), 5, name="a"): {"EM": old},
        Variant("b", (), 5, name="b", against="a"): {"EM": new},
    }
    first, second = rows_of(scores, "EM")
    assert second.scores["EM"].low < first.scores["EM"].mean
    assert second.difference.mean == pytest.approx(3)
    assert second.difference.low > 0


@pytest.mark.parametrize(
    ("retrieved", "generated", "name"),
    [
        ("1111111111", "1111111111", "0–0.1"),
        ("0000000000", "0000000000", "0–0.1"),
        ("1110000000", "1111111000", "0–0.1"),
        ("1110000000", "0000000000", "0.3–0.4"),
        ("11000", "100", "0.2–0.3"),
        ("11111", "000", "0.5–1"),
    ],
)
def test_conflict_bins(retrieved, generated, name):
    holding = ([mark == "1" for mark in side] for side in (retrieved, generated))
    assert CONFLICT_BINS[conflict_bin(*holding)] == name


def test_equally_confident_answers_are_covered_together():
    curve = coverage_curve(np.array([0.5, 0.9, 0.5, 0.1]), np.array([1.0, 1.0, 0.0, 0.0]))
    assert curve == [(25, 100), (75, pytest.approx(66.667)), (100, 50)]


def test_a_list_from_a_graph_is_a_hit_when_its_first_item_is_right():
    task = Task("graph", Example("1", Question("Where?"), ("Washington, D.C.", "Boston")))
    guesses = [("Washington, D.C., Oslo", "fact"), ("Oslo, Boston", "fact"), ("Boston, Oslo", "text")]
    made = [
        {
            "said": {"answer": guess, "best_guess": guess, "confidence": 1},
            "supplier": kind,
            "retrieved_has_answer": [],
            "generated_has_answer": [],
        }
        for guess, kind in [*guesses, ("Boston", "text")]
    ]
    (row,) = score_answers([task] * 4, {Run(Variant("checked", (), 5)): made}).rows
    assert (row.scores["EM"].mean, row.scores["hits@1"].mean) == (25, 50)


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from([-1.0, 0.0, 1e-9, 1.0, 1 + 1e-12, 20.0]), max_size=8))
def test_sorting_a_run_by_score_keeps_its_order_even_with_ties(scores):
    documents = documents_of([Passage("", id=str(n), score=score) for n, score in enumerate(scores)])
    assert list(documents) == [str(n) for n in range(len(scores))]
    assert (np.diff(np.array(list(documents.values()), np.float32)) < 0).all()
