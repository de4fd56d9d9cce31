"""Ordering passages by a cross-encoder's judgement."""

import math
from collections.abc import Sequence
from dataclasses import replace

from comboqa.models.kinds import PairScorer
from comboqa.records import Passage


def rerank(query: str, passages: Sequence[Passage], scorer: PairScorer) -> list[Passage]:
    """The passages, best first, each with its log-odds for the query as `score`. Ties keep their order."""
    if not passages:
        return []
    scores = scorer.score([(query, f"{passage.title}\n{passage.text}".strip()) for passage in passages])
    scored = [replace(passage, score=float(score)) for passage, score in zip(passages, scores, strict=True)]
    return sorted(scored, key=lambda passage: -passage.score)


def sigmoid(log_odds: float) -> float:
    """The probability. Written with tanh, which cannot overflow."""
    return (1 + math.tanh(log_odds / 2)) / 2
