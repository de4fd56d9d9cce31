"""UniK-QA's quota: knowledge bases get a share of the places, interleaved with text and tables."""

from collections.abc import Sequence
from heapq import merge

from comboqa.errors import UsageError
from comboqa.records import Passage


def check_quota(quota: float | None) -> None:
    if quota is not None and not 0 <= quota <= 1:
        raise UsageError(f"The quota of facts is {quota}; give a share between 0 and 1, such as 0.3.")


def interleave(
    others: Sequence[Passage], facts: Sequence[Passage], k: int, quota: float | None
) -> list[Passage]:
    """The best `k` of two rankings, `quota` of them facts; with None, whichever score highest.

    Each side keeps its order and is spread evenly over the places. When one runs short, the other fills in.
    """
    if quota is None:
        return list(merge(others, facts, key=lambda passage: -passage.score))[:k]
    fact_count = min(len(facts), max(int(quota * k + 0.5), k - len(others)))
    placed = [
        (rank / len(side), passage)
        for side in (others[: k - fact_count], facts[:fact_count])
        for rank, passage in enumerate(side)
    ]
    return [passage for _, passage in sorted(placed, key=lambda each: (each[0], -each[1].score))]
