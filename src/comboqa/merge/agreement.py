"""Scorers that need no training."""

from collections.abc import Callable, Sequence

from comboqa.merge.aliases import find_answer, overlap, same_answer
from comboqa.records import Passage, Reading, Unit
from comboqa.retrieve.bridges import mentions, subjects
from comboqa.retrieve.rerank import sigmoid
from comboqa.retrieve.row_terms import terms

# A text that reaches a chain's answer by another way is a worse partner than one that takes the same steps.
_ASTRAY = 0.85


class AgreementScorer:
    """Evidentiality is the reranker's judgement. Consistency is agreement between the answers read from two
    passages, which takes M + N readings where a discriminator takes M x N."""

    def __init__(self, read: Callable[[Sequence[Sequence[Unit]]], list[Reading]]) -> None:
        self._read = read

    def evidentiality(self, question: str, retrieved: Sequence[Passage]) -> list[float]:
        return [sigmoid(passage.score) for passage in retrieved]

    def consistency(self, question: str, pairs: Sequence[tuple[str, Passage]]) -> list[float]:
        views = [[unit] for text, passage in pairs for unit in (Unit(text), Unit(retrieved=passage))]
        readings = self._read(views)
        return [
            _agreement(text, claim, evidence) * _ASTRAY ** _hops_missed(text, passage)
            for (text, passage), claim, evidence in zip(pairs, readings[::2], readings[1::2], strict=True)
        ]


def _hops_missed(generated: str, chain: Passage) -> int:
    """How many of a chain's passages are about something that the generated text never names."""
    written = terms(generated)
    return sum(not any(mentions(written, name) for name in subjects(hop)) for hop in chain.hops)


def _agreement(generated: str, claim: Reading, evidence: Reading) -> float:
    """Above a half when the passages agree, and the higher the surer the reader is of the evidence."""
    if same_answer(claim.answer, evidence.answer):
        return 0.75 + evidence.probability / 4
    if find_answer(evidence.answer, generated):
        return 0.55 + evidence.probability / 5
    return overlap(claim.answer, evidence.answer) / 2
