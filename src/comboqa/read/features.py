"""Candidate answers, and the named numbers by which the verdict weighs each."""

import math
from dataclasses import dataclass

import numpy as np

from comboqa.merge.aliases import find_answer, keys, same_answer
from comboqa.read.citations import cite
from comboqa.read.evidence import Evidence
from comboqa.read.question import analyse, coverage, missing
from comboqa.read.template import with_title
from comboqa.records import Reading

Features = dict[str, float]


@dataclass(frozen=True)
class Candidate:
    text: str
    passages: tuple[int, ...]
    """The retrieved passages that state it, the most convincing first."""
    features: Features


def candidates(evidence: Evidence) -> list[Candidate]:
    readings = (*evidence.readings, evidence.fused, evidence.paired, evidence.merged, *evidence.claims)
    texts = [reading.answer for reading in readings]
    texts += [span for extraction in evidence.extractions for span, _ in extraction.spans[:1]]
    distinct: dict[tuple[str, ...], str] = {}
    for text in texts:
        distinct.setdefault(keys(text), text)
    distinct.pop((), None)
    return [_candidate(text, evidence) for text in distinct.values()]


def _candidate(text: str, evidence: Evidence) -> Candidate:
    stating = [
        position
        for position, passage in enumerate(evidence.retrieved)
        if _states(with_title(passage), text, evidence.readings[position])
    ]
    stating.sort(key=lambda position: -_conviction(text, evidence, position))
    features = _of_wording(text, evidence.question)
    if stating:
        features |= _of_sources(text, evidence, stating) | _of_best_passage(text, evidence, stating[0])
    if evidence.generated:
        features |= _of_model(text, evidence, bool(stating))
    return Candidate(text, tuple(stating), features)


def _states(passage: str, answer: str, reading: Reading) -> bool:
    if answer.lower() in ("yes", "no"):
        return reading.answer.lower() == answer.lower()
    return find_answer(answer, passage) is not None


def _conviction(text: str, evidence: Evidence, position: int) -> float:
    """How convincingly one passage gives this answer."""
    reading = evidence.readings[position]
    return (
        evidence.retrieved[position].score / 4
        + 2 * _alias(text, reading)
        + _extracted(text, evidence, position)
    )


def _exact(text: str, reading: Reading) -> float:
    return math.sqrt(reading.probability) if keys(text) == keys(reading.answer) else 0.0


def _alias(text: str, reading: Reading) -> float:
    return math.sqrt(reading.probability) if same_answer(text, reading.answer) else 0.0


def _extracted(text: str, evidence: Evidence, position: int) -> float:
    return sum(chance for span, chance in evidence.extractions[position].spans if same_answer(text, span))


def _sigmoid(log_odds: float) -> float:
    return (1 + math.tanh(log_odds / 2)) / 2


def _of_wording(text: str, question: str) -> Features:
    asked, own = analyse(question), keys(text)
    echoed = sum(key in keys(question) for key in own) / len(own)
    offers_choice = " or " in question
    return {
        "candidate": 1.0,
        "length": math.log(len(own)),
        "long": float(len(own) > 5),
        "echoes question": 0.0 if offers_choice else echoed,
        "is in question": float(echoed == 1 and not offers_choice),
        "wrong form": float(not asked.suits(text)),
        "lower case": float(text.islower() and not any(key[0].isdigit() for key in own)),
    }


def _of_sources(text: str, evidence: Evidence, stating: list[int]) -> Features:
    """Votes, weighted by relevance. The weights sum to one, so the number of passages matters little."""
    relevance = np.array([passage.score for passage in evidence.retrieved])
    weights = np.exp((relevance - relevance.max()) / 2)
    weights /= weights.sum()
    readings, extractions = evidence.readings, evidence.extractions
    exactly_extracted = [
        sum(chance for span, chance in extraction.spans if keys(span) == keys(text))
        for extraction in extractions
    ]
    answerable = np.array([_sigmoid(extraction.answerable / 2) for extraction in extractions])
    extracted = [_extracted(text, evidence, position) for position in range(len(readings))]
    return {
        "in sources": 1.0,
        "stated": weights[stating].sum(),
        "read": weights @ [_exact(text, reading) for reading in readings],
        "alias read": weights @ [_alias(text, reading) for reading in readings],
        "surest reading": max(_alias(text, reading) for reading in readings),
        "times read": math.log1p(min(3, sum(same_answer(text, reading.answer) for reading in readings))),
        "read together": _exact(text, evidence.fused),
        "alias read together": _alias(text, evidence.fused),
        "extracted": weights @ exactly_extracted,
        "alias extracted": weights @ (answerable * extracted),
    }


def _of_best_passage(text: str, evidence: Evidence, position: int) -> Features:
    passage, reading = evidence.retrieved[position], evidence.readings[position]
    asked, whole = analyse(evidence.question), with_title(passage)
    quote = cite(evidence.question, text, passage).quote
    return {
        "relevance": min(max(passage.score, -6), 10) / 5,
        "relevance gap": min(max(each.score for each in evidence.retrieved) - passage.score, 10) / 5,
        "reader refusal": reading.refusal,
        "reader willingness": -math.log(reading.refusal + 1e-3) / 5,
        "extractor willingness": min(max(evidence.extractions[position].answerable, -12), 12) / 10,
        "question in passage": coverage(asked, whole),
        "question in quote": coverage(asked, f"{passage.title} {quote}"),
        "number missing": float(bool(missing(asked.numbers, whole))),
        "name missing": float(bool(missing(asked.names, whole))),
        "table": float(passage.kind == "table"),
        "fact": float(passage.kind == "fact"),
    }


def _of_model(text: str, evidence: Evidence, in_sources: bool) -> Features:
    claims = evidence.claims
    share = np.mean([same_answer(text, claim.answer) for claim in claims])
    written = np.mean([bool(find_answer(text, passage)) for passage in evidence.generated])
    return {
        "claimed": np.mean([_exact(text, claim) for claim in claims]),
        "alias claimed": np.mean([_alias(text, claim) for claim in claims]),
        "claim agreement": share**2,
        "written": written,
        "written and in sources": written * in_sources,
        "claimed and in sources": share * in_sources,
        "read from pairs": _exact(text, evidence.paired),
        "alias read from pairs": _alias(text, evidence.paired),
        "read merged": _exact(text, evidence.merged),
        "alias read merged": _alias(text, evidence.merged),
    }
