"""How well a scorer agrees with silver labels."""

from collections import Counter
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any

from comboqa.merge.discriminators import JOBS
from comboqa.merge.matching import CUTOFF, Scores
from comboqa.parallel import side_by_side
from comboqa.records import Question, Relation
from comboqa.train.labels import Labelled

Outcome = tuple[bool, bool]
"""The label, and the prediction."""


def binary_figures(outcomes: Sequence[Outcome]) -> dict[str, float]:
    """Macro-F1 is the mean of both classes' F1. Unlike F1, it cannot be won by always saying yes."""
    count = Counter(outcomes)
    hits, rejections = count[True, True], count[False, False]
    errors = count[True, False] + count[False, True]
    return {
        "labels": len(outcomes),
        "precision": _ratio(hits, hits + count[False, True]),
        "recall": _ratio(hits, hits + count[True, False]),
        "macro_f1": fmean(_ratio(2 * right, 2 * right + errors) for right in (hits, rejections)),
    }


def judge_scorer(labelled: Sequence[Labelled], score: Callable[[Question], Scores]) -> dict[str, Any]:
    """Each discriminator alone, and both on the three kinds of pair. `score` must fill every cell."""
    outcomes: dict[str, list[Outcome]] = {job: [] for job in JOBS}
    relations: list[tuple[Relation, Relation]] = []
    for each, scores in zip(labelled, side_by_side(score, [each.question for each in labelled]), strict=True):
        for column, label in each.silver.evidential.items():
            outcomes["evidentiality"].append((label, bool(scores.evidentiality[column] > CUTOFF)))
            if not label:
                rows = range(len(scores.consistency))
                relations += [("non-evidential", scores.relation(row, column)) for row in rows]
        for cell, label in each.silver.consistent.items():
            outcomes["consistency"].append((label, bool(scores.consistency[cell] > CUTOFF)))
            relations.append(("compatible" if label else "conflicting", scores.relation(*cell)))
    commonest = max(Counter(label for label, _ in relations).values(), default=0)
    three_class = {
        "labels": len(relations),
        "accuracy": _ratio(sum(label == predicted for label, predicted in relations), len(relations)),
        "majority": _ratio(commonest, len(relations)),
    }
    return {**{job: binary_figures(outcomes[job]) for job in JOBS}, "three_class": three_class}


def _ratio(part: int, whole: int) -> float:
    return part / whole if whole else 0.0
