"""What the reader is given under each of the paper's methods and ablations."""

import random
from collections.abc import Callable, Sequence
from typing import Literal, get_args

from comboqa.merge.matching import (
    Edge,
    Scores,
    best_first,
    best_matching,
    greedy_matching,
    random_matching,
)
from comboqa.options import PaperMethod
from comboqa.records import Passage, Unit

Ablation = Literal["no-evidentiality", "no-pairs", "no-sorting", "no-fixed-order", "no-cutoff", "greedy"]
Arrangement = PaperMethod | Ablation

PAPER_METHODS: tuple[PaperMethod, ...] = get_args(PaperMethod)
ABLATIONS: tuple[Ablation, ...] = get_args(Ablation)


def arrange(
    arrangement: Arrangement,
    generated: Sequence[str],
    retrieved: Sequence[Passage],
    scores: Callable[[], Scores],
    seed: str = "",
    max_pairs: int | None = None,
) -> list[Unit]:
    """The reader's units. `scores` is called only by the arrangements that need them."""
    generated_alone = [Unit(generated=text) for text in generated]
    retrieved_alone = [Unit(retrieved=passage) for passage in retrieved]
    if arrangement == "retrieved":
        return retrieved_alone
    if arrangement == "generated":
        return generated_alone
    if arrangement == "direct" or not generated or not retrieved:
        return generated_alone + retrieved_alone

    chance = random.Random(seed)
    if arrangement == "random":
        edges = random_matching(len(generated), len(retrieved), chance)
    else:
        edges = _scored_edges(arrangement, scores())
    if arrangement == "no-sorting":
        chance.shuffle(edges)
    edges = edges[:max_pairs]
    if arrangement == "no-pairs":
        return [unit for row, column in edges for unit in (generated_alone[row], retrieved_alone[column])]
    return [
        Unit(generated[row], retrieved[column], arrangement == "no-fixed-order" and chance.random() < 0.5)
        for row, column in edges
    ]


def _scored_edges(arrangement: Arrangement, scores: Scores) -> list[Edge]:
    if arrangement == "greedy":
        return greedy_matching(scores)
    if arrangement == "no-evidentiality":
        weights = scores.consistency
    elif arrangement == "no-cutoff":
        weights = scores.consistency * scores.evidentiality
    else:
        weights = scores.compatibility()
    return best_first(best_matching(weights), weights)
