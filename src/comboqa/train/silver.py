"""COMBO's silver labels (Zhang et al., 2023, section 3.2): what a reader's mistakes say about passages."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from random import Random

from comboqa.records import Passage, Unit

Judge = Callable[[Sequence[Sequence[Unit]]], list[bool]]
"""Whether the reader answers rightly from each list of units."""


@dataclass(frozen=True)
class Silver:
    """Most passages and pairs have no label."""

    evidential: dict[int, bool]
    """By position among the retrieved passages."""
    consistent: dict[tuple[int, int], bool]
    """By position among the generated and the retrieved passages."""


def mine(retrieved: Sequence[Passage], generated: Sequence[str], judge: Judge) -> Silver:
    """The paper's inputs are I: all retrieved passages; II: all but one; III and IV: I and II plus a
    generated passage. A passage is evidential if I is right and II wrong, and not if the reverse holds.
    Beside an evidential one, a generated passage is consistent if III and IV are both right, and
    conflicting if both are wrong."""
    if len(retrieved) < 2:
        return Silver({}, {})
    everything = [Unit(retrieved=passage) for passage in retrieved]
    all_but = [everything[:column] + everything[column + 1 :] for column in range(len(retrieved))]
    first, *seconds = judge([everything, *all_but])
    evidential = {column: first for column, second in enumerate(seconds) if second != first}
    if not (first and evidential and generated):
        return Silver(evidential, {})

    cells = [(row, column) for row in range(len(generated)) for column in evidential]
    verdicts = judge(
        [[*everything, Unit(text)] for text in generated]
        + [[*all_but[column], Unit(generated[row])] for row, column in cells]
    )
    thirds, fourths = verdicts[: len(generated)], verdicts[len(generated) :]
    consistent = {
        cell: fourth for cell, fourth in zip(cells, fourths, strict=True) if fourth == thirds[cell[0]]
    }
    return Silver(evidential, consistent)


def with_random_negative(silver: Silver, retrieved: int, chance: Random) -> Silver:
    """The paper's rule for HotpotQA: a question's only evidential passage, and another drawn by chance."""
    positives = [column for column, label in silver.evidential.items() if label]
    if len(positives) != 1:
        return Silver({}, silver.consistent)
    negative = chance.choice([column for column in range(retrieved) if column != positives[0]])
    return Silver({positives[0]: True, negative: False}, silver.consistent)
