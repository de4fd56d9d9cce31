"""UniK-QA's quota: knowledge bases get a share of the places, interleaved with text and tables."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from heapq import merge

from comboqa.errors import UsageError
from comboqa.records import Passage


@dataclass(frozen=True, slots=True)
class Retrieved:
    """A development question's answers, and its two rankings before they are merged."""

    answers: Sequence[str]
    others: Sequence[Passage]
    facts: Sequence[Passage]


@dataclass(frozen=True, slots=True)
class Tuning:
    quota: float | None
    """The one with the best recall."""
    recalls: dict[float | None, float]
    """Answer recall at k for every quota tried."""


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


def tune_quota(
    questions: Sequence[Retrieved], k: int, has_answer: Callable[[Passage, Sequence[str]], bool]
) -> Tuning:
    """Try merging by score, and each number of facts among `k` places. Ties go to the earliest of these."""
    if not questions or k < 1:
        raise UsageError("Tuning the quota needs at least one question with answers, and k of at least 1.")
    found: dict[float | None, int] = dict.fromkeys([None, *(count / k for count in range(k + 1))], 0)
    for question in questions:
        candidates = (*question.others[:k], *question.facts[:k])
        answering = {id(passage) for passage in candidates if has_answer(passage, question.answers)}
        for quota in found:
            merged = interleave(question.others, question.facts, k, quota)
            found[quota] += any(id(passage) in answering for passage in merged)
    recalls = {quota: count / len(questions) for quota, count in found.items()}
    return Tuning(max(recalls, key=lambda quota: recalls[quota]), recalls)
