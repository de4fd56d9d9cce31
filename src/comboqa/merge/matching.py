"""Pair generated with retrieved passages, as in COMBO (Zhang et al., 2023, section 3.3)."""

import random
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from comboqa.records import Pair, Relation

Matrix = NDArray[np.float64]
Edge = tuple[int, int]
"""The positions of a generated and a retrieved passage."""

CUTOFF = 0.5


@dataclass(frozen=True)
class Scores:
    evidentiality: Matrix
    """For each retrieved passage, the probability that it holds evidence."""
    consistency: Matrix
    """For each generated (row) and retrieved (column) passage, the probability that they agree."""

    def compatibility(self) -> Matrix:
        """Consistency, where the retrieved passage passes the cutoff; elsewhere nought."""
        return np.where(self.evidentiality > CUTOFF, self.consistency, 0.0)

    def relation(self, generated: int, retrieved: int) -> Relation:
        if self.evidentiality[retrieved] <= CUTOFF:
            return "non-evidential"
        return "compatible" if self.consistency[generated, retrieved] > CUTOFF else "conflicting"

    def pairs(self) -> list[Pair]:
        """COMBO's pairs, the most compatible first."""
        weights = self.compatibility()
        edges = best_first(best_matching(weights), weights)
        return [Pair(*edge, float(weights[edge]), self.relation(*edge)) for edge in edges]


def best_matching(weights: Matrix) -> list[Edge]:
    """The perfect matching with the greatest total weight."""
    # SciPy takes a third of a second to import, which a question settled by the sources need not wait for.
    from scipy.optimize import linear_sum_assignment

    rows, columns = _evened(*weights.shape)
    chosen = linear_sum_assignment(weights[np.ix_(rows, columns)], maximize=True)
    return [(rows[row], columns[column]) for row, column in zip(*chosen, strict=True)]


def greedy_matching(scores: Scores) -> list[Edge]:
    """The paper's ablation: in rank order, take compatible pairs, then conflicting ones, then the rest."""
    rows, columns = _evened(*scores.consistency.shape)
    edges = []
    for wanted in ("compatible", "conflicting", "non-evidential"):
        for row in list(rows):
            partner = next((column for column in columns if scores.relation(row, column) == wanted), None)
            if partner is not None:
                rows.remove(row)
                columns.remove(partner)
                edges.append((row, partner))
    return edges


def random_matching(generated: int, retrieved: int, chance: random.Random) -> list[Edge]:
    rows, columns = _evened(generated, retrieved)
    chance.shuffle(rows)
    chance.shuffle(columns)
    return list(zip(rows, columns, strict=True))


def best_first(edges: Iterable[Edge], weights: Matrix) -> list[Edge]:
    """Ties go to the retrieved passage that was ranked higher."""
    return sorted(edges, key=lambda edge: (-weights[edge], edge[1]))


def _evened(generated: int, retrieved: int) -> tuple[list[int], list[int]]:
    """The positions on each side, with the shorter side repeated until it is as long as the other."""
    places = range(max(generated, retrieved) if generated and retrieved else 0)
    return [place % generated for place in places], [place % retrieved for place in places]
