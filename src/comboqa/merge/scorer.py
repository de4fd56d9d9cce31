"""The stage that judges evidentiality and consistency."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from comboqa.merge.matching import CUTOFF, Scores
from comboqa.records import Passage


class Scorer(Protocol):
    def evidentiality(self, question: str, retrieved: Sequence[Passage]) -> list[float]:
        """The probability that each passage holds evidence for the question."""
        ...

    def consistency(self, question: str, pairs: Sequence[tuple[str, Passage]]) -> list[float]:
        """The probability that each generated passage agrees with the evidence in the retrieved one."""
        ...


def score_all(
    scorer: Scorer,
    question: str,
    generated: Sequence[str],
    retrieved: Sequence[Passage],
    *,
    evidential_only: bool = True,
) -> Scores:
    """The cutoff discards consistency with a non-evidential passage, so only ablations need that scored."""
    evidentiality = np.array(scorer.evidentiality(question, retrieved))
    cells = [
        (row, column)
        for row in range(len(generated))
        for column in range(len(retrieved))
        if evidentiality[column] > CUTOFF or not evidential_only
    ]
    consistency = np.zeros((len(generated), len(retrieved)))
    pairs = [(generated[row], retrieved[column]) for row, column in cells]
    for cell, probability in zip(cells, scorer.consistency(question, pairs), strict=True):
        consistency[cell] = probability
    return Scores(evidentiality, consistency)
