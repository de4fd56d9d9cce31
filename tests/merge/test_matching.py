import random
from collections import Counter
from itertools import permutations

import numpy as np
import pytest

from comboqa.merge.arrange import ABLATIONS, PAPER_METHODS, arrange
from comboqa.merge.matching import Scores, best_matching, greedy_matching
from comboqa.merge.scorer import score_all
from comboqa.records import Passage, Unit

GENERATED = ["g0", "g1"]
RETRIEVED = [Passage("r0"), Passage("r1"), Passage("r2")]
SCORES = Scores(np.array([0.5, 0.9, 0.6]), np.array([[1.0, 0.6, 0.2], [0.9, 0.7, 0.95]]))


def arranged(arrangement, **options):
    units = arrange(arrangement, GENERATED, RETRIEVED, lambda: SCORES, **options)
    return [(unit.generated, unit.retrieved and unit.retrieved.text) for unit in units]


@pytest.mark.parametrize("seed", range(60))
def test_no_matching_is_heavier(seed):
    chance = np.random.default_rng(seed)
    weights = chance.random(chance.integers(1, 7, 2)).round(1)
    size = max(weights.shape)
    rows, columns = (np.arange(size) % count for count in weights.shape)
    heaviest = max(weights[rows, list(order)].sum() for order in permutations(columns))

    edges = best_matching(weights)

    assert sum(weights[edge] for edge in edges) == pytest.approx(heaviest)
    assert Counter(row for row, _ in edges) == Counter(rows.tolist())
    assert Counter(column for _, column in edges) == Counter(columns.tolist())


def test_combo_sorts_its_pairs_and_counts_nothing_at_or_below_the_cutoff():
    assert arranged("combo") == [("g1", "r2"), ("g0", "r1"), ("g0", "r0")]
    assert [(pair.compatibility, pair.relation) for pair in SCORES.pairs()] == [
        (0.95, "compatible"),
        (0.6, "compatible"),
        (0.0, "non-evidential"),
    ]
    assert arranged("combo", max_pairs=1) == [("g1", "r2")]


def test_the_ablations_each_remove_one_thing():
    assert arranged("no-evidentiality")[0] == ("g0", "r0")
    assert arranged("no-cutoff") == [("g1", "r2"), ("g0", "r1"), ("g0", "r0")]
    assert arranged("no-pairs")[:2] == [("g1", None), (None, "r2")]
    shuffled = {tuple(arranged("no-sorting", seed=str(seed))) for seed in range(20)}
    assert len(shuffled) > 1
    assert {frozenset(order) for order in shuffled} == {frozenset(arranged("combo"))}
    units = [arrange("no-fixed-order", GENERATED, RETRIEVED, lambda: SCORES, str(n))[0] for n in range(20)]
    assert {unit.retrieved_first for unit in units} == {True, False}


def test_greedy_matching_takes_the_first_compatible_partner_not_the_best():
    scores = Scores(np.ones(2), np.array([[0.6, 0.9], [0.9, 0.1]]))
    assert greedy_matching(scores) == [(0, 0), (1, 1)]
    assert sorted(best_matching(scores.compatibility())) == [(0, 1), (1, 0)]


def test_random_pairs_follow_the_seed():
    assert arranged("random", seed="a") == arranged("random", seed="a")
    assert len({tuple(arranged("random", seed=str(seed))) for seed in range(20)}) > 3


@pytest.mark.parametrize("arrangement", PAPER_METHODS[2:] + ABLATIONS)
def test_one_side_alone_is_read_alone(arrangement):
    assert arrange(arrangement, [], RETRIEVED[:1], lambda: SCORES) == [Unit(retrieved=RETRIEVED[0])]
    assert arrange(arrangement, ["g0"], [], lambda: SCORES) == [Unit("g0")]
    assert arrange(arrangement, [], [], lambda: SCORES) == []


def test_consistency_is_scored_only_against_evidential_passages():
    class Recording:
        def evidentiality(self, question, retrieved):
            return [0.2, 0.9, 0.5]

        def consistency(self, question, pairs):
            self.asked = {passage.text for _, passage in pairs}
            return [random.Random(0).random() for _ in pairs]

    scorer = Recording()
    scores = score_all(scorer, "Who?", GENERATED, RETRIEVED)
    assert scorer.asked == {"r1"}
    assert (scores.consistency > 0).tolist() == [[False, True, False]] * 2
