"""Making one ranking out of several, and keeping copies of a text from filling it."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace

from comboqa.records import Passage

RANK_OFFSET = 60


def reciprocal_rank_fusion(rankings: Iterable[Sequence[Passage]]) -> list[Passage]:
    """Score each passage by the sum of 1 / (60 + its rank) (Cormack, Clarke and Büttcher, 2009).

    Ties go to the passage that was met first.
    """
    scores: dict[Passage, float] = {}
    for ranking in rankings:
        for rank, passage in enumerate(dict.fromkeys(map(unscored, ranking)), start=1):
            scores[passage] = scores.get(passage, 0.0) + 1 / (RANK_OFFSET + rank)
    best_first = sorted(scores.items(), key=lambda item: -item[1])
    return [replace(passage, score=score) for passage, score in best_first]


def unscored(passage: Passage) -> Passage:
    """The passage as a key: equal whichever stage found it."""
    return replace(passage, score=0.0)


def split_copies(ranking: Iterable[Passage], titles: int = 1) -> tuple[list[Passage], list[Passage]]:
    """The passages that say something new, and the rest, each in order.

    A text is new under each of its first `titles` titles, since "Open 9 to 5" means one thing under "Lyon"
    and another under "Oslo". Entries of a corpus are told apart by their ids, as its judgements are.
    """
    seen: set[tuple[str, str, str]] = set()
    uses: Counter[tuple[str, str]] = Counter()
    new: list[Passage] = []
    copies: list[Passage] = []
    for passage in ranking:
        text = (passage.id, passage.text)
        if (*text, passage.title) in seen or uses[text] >= titles:
            copies.append(passage)
        else:
            new.append(passage)
            seen.add((*text, passage.title))
            uses[text] += 1
    return new, copies
