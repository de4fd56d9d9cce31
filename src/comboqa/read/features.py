"""Candidate answers, and the named numbers by which the verdict weighs each."""

import math
from dataclasses import dataclass
from functools import lru_cache, partial

import numpy as np

from comboqa.merge.aliases import find_answer, keys, same_answer
from comboqa.merge.phrasing import with_title
from comboqa.read.citations import cite
from comboqa.read.completion import completed, offers
from comboqa.read.evidence import Evidence
from comboqa.read.fit import Features, fit_to_question
from comboqa.read.question import analyse
from comboqa.read.roles import misreads
from comboqa.read.wording import wording
from comboqa.records import Passage, Reading
from comboqa.retrieve.rerank import sigmoid


@dataclass(frozen=True)
class Candidate:
    text: str
    passages: tuple[int, ...]
    """The retrieved passages that state it, the most convincing first."""
    features: Features
    claimed: float = 0.0
    """The share of the generated passages from which it was read."""


# The same evidence is weighed before a second hop, before generating, and for the answer.
@lru_cache(maxsize=128)
def candidates(evidence: Evidence) -> tuple[Candidate, ...]:
    texts = evidence.proposals()
    return tuple(_candidate(text, wording(text, evidence.question, texts), evidence) for text in texts)


def _candidate(text: str, features: Features, evidence: Evidence) -> Candidate:
    stating = [position for position in range(len(evidence.retrieved)) if _states(text, evidence, position)]
    stating.sort(key=lambda position: -_conviction(text, evidence, position))
    features["unlikely"] = _unlikeliness(text, evidence)
    if stating:
        features |= _of_votes(text, evidence, stating) | _of_best_passage(text, evidence, stating[0])
    claimed = sum(same_answer(text, claim.answer) for claim in evidence.claims) / max(len(evidence.claims), 1)
    if evidence.generated:
        features |= _of_model(text, evidence, claimed, features)
    whole = completed(evidence.question, text, evidence.retrieved[stating[0]]) if stating else text
    return Candidate(whole, tuple(stating), features, claimed)


def _states(text: str, evidence: Evidence, position: int) -> bool:
    question, passage = evidence.question, evidence.retrieved[position]
    if analyse(question).is_yes_or_no(text):
        holds = keys(evidence.readings[position].answer) == keys(text)
    else:
        holds = find_answer(text, with_title(passage)) is not None
    if not holds or not (passage.parts or passage.hops):
        return holds
    cited = cite(question, text, passage)
    rows = (each for each in evidence.retrieved if each.kind == "table" and each.source == cited.source)
    neighbours = [part.fields for row in rows for part in row.parts]
    return not misreads(question, text, cited.fields, passage.title, neighbours)


def _conviction(text: str, evidence: Evidence, position: int) -> float:
    """How convincingly one passage gives this answer. A chain must do clearly better than its parts."""
    passage, reading = evidence.retrieved[position], evidence.readings[position]
    read = 2 * _alias(text, reading) + _extracted(text, evidence, position) - reading.refusal
    return passage.score / 4 + read - bool(passage.hops)


def _exact(text: str, reading: Reading) -> float:
    return math.sqrt(reading.probability) if keys(text) == keys(reading.answer) else 0.0


def _alias(text: str, reading: Reading) -> float:
    return math.sqrt(reading.probability) if same_answer(text, reading.answer) else 0.0


def _extracted(text: str, evidence: Evidence, position: int) -> float:
    return sum(chance for span, chance in evidence.extractions[position].spans if same_answer(text, span))


def _unlikeliness(text: str, evidence: Evidence) -> float:
    """How far the answer trails the reader's own, when all retrieved passages are read together."""
    if text not in evidence.likelihoods:
        return 0.0
    lead = math.log(max(evidence.fused.probability, 1e-9)) - evidence.likelihoods[text]
    return min(max(lead, 0), 10) / 5


def _of_votes(text: str, evidence: Evidence, stating: list[int]) -> Features:
    """Votes, weighted by relevance. The weights sum to one, so the number of passages matters little."""
    readings, extractions = evidence.readings, evidence.extractions
    is_chain = np.array([bool(passage.hops) for passage in evidence.retrieved])
    # A long question is the likelier to need two passages.
    intricacy = min(max(len(analyse(evidence.question).terms) - 3, 0), 6) / 6
    relevance = np.array([passage.score for passage in evidence.retrieved]) - 4 * is_chain * (1 - intricacy)
    weights = np.exp((relevance - relevance.max()) / 2)
    weights /= weights.sum()
    exactly_extracted = [
        sum(chance for span, chance in extraction.spans if keys(span) == keys(text))
        for extraction in extractions
    ]
    answerable = np.array([sigmoid(extraction.answerable / 2) for extraction in extractions])
    extracted = [_extracted(text, evidence, position) for position in range(len(readings))]
    read = np.array([_alias(text, reading) for reading in readings])
    chained = (read * is_chain).max()
    first = evidence.retrieved[0]
    offered = offers(evidence.question, first).get(completed(evidence.question, text, first), 0.0)
    return {
        "in sources": 1.0,
        "stated": weights[stating].sum(),
        "read": weights @ [_exact(text, reading) for reading in readings],
        "alias read": weights @ read,
        "surest reading": (read * ~is_chain).max(),
        "times read": math.log1p(min(3, int(np.count_nonzero(read * ~is_chain)))),
        "read from chain": chained,
        "read from chain, long question": chained * intricacy,
        "is the bridge": float(any(map(partial(_is_bridge, text), evidence.retrieved, readings))),
        "read together": _exact(text, evidence.fused),
        "alias read together": _alias(text, evidence.fused),
        "extracted": weights @ exactly_extracted,
        "alias extracted": weights @ (answerable * extracted),
        "in the column asked for": offered * (first.kind == "table"),
        "in the first fact": offered * (first.kind == "fact"),
    }


def _is_bridge(text: str, chain: Passage, reading: Reading) -> bool:
    """Whether it only leads from one hop to the other, where the reader finds something else."""
    joins = bool(chain.hops) and all(find_answer(text, with_title(hop)) for hop in chain.hops)
    return joins and reading.refusal < 0.5 and not same_answer(text, reading.answer)


def _of_best_passage(text: str, evidence: Evidence, position: int) -> Features:
    passage, reading = evidence.retrieved[position], evidence.readings[position]
    singles = [each.score for each in evidence.retrieved if not each.hops]
    relevance = min(max(passage.score, -6), 10) / 5
    gap = min(max(max(singles, default=passage.score) - passage.score, 0), 10) / 5
    willingness = min(max(evidence.extractions[position].answerable, -16), 16) / 10
    is_prose = not passage.parts and analyse(evidence.question).form != "yes-no"
    is_table, is_fact = passage.kind == "table", passage.kind == "fact"
    whole = completed(evidence.question, text, passage) in offers(evidence.question, passage)
    return fit_to_question(evidence, text, position) | {
        "relevance": relevance,
        "relevance gap": gap,
        "reader refusal": reading.refusal,
        "reader willingness": -math.log(reading.refusal + 1e-3) / 5,
        # The extractor learnt on prose, and often declines a row or a fact that holds the answer.
        "extractor willingness": willingness * is_prose,
        "extractor willingness, not prose": willingness * (not is_prose),
        "extractor refusal": -min(willingness, 0) * is_prose,
        "extracted here": _extracted(text, evidence, position),
        "read here": _alias(text, reading) ** 2,
        "refusal when read together": evidence.fused.refusal,
        "yes or no, relevance": (analyse(evidence.question).form == "yes-no") * relevance,
        "chain": float(bool(passage.hops)),
        "table": float(is_table),
        "table relevance": is_table * relevance,
        "later row": float(is_table and position > 0),
        "fact": float(is_fact),
        "whole cell or entity": float(whole),
    }


def _of_model(text: str, evidence: Evidence, share: float, of_sources: Features) -> Features:
    claims, in_sources = evidence.claims, "in sources" in of_sources
    written = np.mean([bool(find_answer(text, passage)) for passage in evidence.generated])
    return {
        "claimed": np.mean([_exact(text, claim) for claim in claims]),
        "alias claimed": np.mean([_alias(text, claim) for claim in claims]),
        "willingly claimed": np.mean(
            [same_answer(text, each.answer) * (1 - each.refusal) for each in claims]
        ),
        "claimed though unlikely": share * of_sources["unlikely"],
        "written and stated": written * of_sources.get("stated", 0.0),
        "claim agreement": share**2,
        "written": written,
        "written and in sources": written * in_sources,
        "claimed and in sources": share * in_sources,
        "read from pairs": _exact(text, evidence.paired),
        "alias read from pairs": _alias(text, evidence.paired),
    }
