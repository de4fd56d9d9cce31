"""From a weighing of the evidence to the answer that a person sees."""

from collections.abc import Iterator, Mapping, Sequence

from comboqa.merge.aliases import find_answer, keys, overlap, same_answer
from comboqa.merge.phrasing import with_title
from comboqa.read.citations import cite, cite_all, stating_sentence
from comboqa.read.evidence import Evidence
from comboqa.read.features import Candidate
from comboqa.read.inquiry import Inquiry
from comboqa.read.question import analyse
from comboqa.read.verdict import Slate, Verdict
from comboqa.records import Answer, Basis, Citation, Conflict, Explanation, Passage, Reading, Unit, unchained

Chances = Mapping[str, float]

_MOST_CITATIONS = 3
_NEAREST = 3
_MODEL_ANSWER_FROM = 0.6
"""The verdict's own threshold guards against near misses in the sources, which this is not about."""
_RIVAL_RELEVANCE = 6.0
"""How far, in the reranker's log-odds, a passage may trail the cited one and still dispute it."""


def conclude(evidence: Evidence, verdict: Verdict, allow_model: bool) -> tuple[Answer, Chances]:
    """The answer, and the probability of each candidate."""
    weighing = verdict.weigh(Slate.of(evidence), allow_model)
    best = weighing.best
    if best is None:
        return Answer(evidence.question, None, "", 0.0, "none"), {}
    basis = _basis(bool(best.passages), _model_agrees(best.text, evidence))
    confidence = min(weighing.confidence, 0.5) if analyse(evidence.question).compares else weighing.confidence
    threshold = _MODEL_ANSWER_FROM if basis == "model" else verdict.answer_from
    stands = confidence >= threshold and _may_stand(basis, allow_model)
    # A dispute lowers the confidence, so a guess that does not stand may still be one side of it.
    arguable = best.passages and (stands or _answer_alone(evidence, best.passages[0], verdict))
    rivals = tuple(_rival_sources(best, evidence, verdict)) if arguable else ()
    answer = Answer(
        question=evidence.question,
        answer=best.text if stands else None,
        best_guess=best.text,
        confidence=confidence,
        basis=basis if stands or basis == "model" else "none",
        citations=_citations(best, evidence) if stands or rivals else (),
        conflicts=rivals + (_model_conflicts(best.text, evidence) if basis == "sources" else ()),
        nearest=() if stands else _nearest(evidence.retrieved),
    )
    return answer, weighing.chances


def take_reading(inquiry: Inquiry, units: Sequence[Unit], allow_model: bool) -> tuple[Answer, Chances]:
    """The paper's way: the reader's word is final, and its own probability is the confidence."""
    (reading,) = inquiry.read([units])
    text = reading.answer
    if analyse(inquiry.question).is_yes_or_no(text):
        relevant = [Unit(retrieved=each) for each in inquiry.retrieved if each.score > 0]
        alone = relevant + [Unit(generated=unit.generated) for unit in units if unit.generated]
        opinions = zip(alone, inquiry.read([[unit] for unit in alone]), strict=True)
        agreeing = [unit for unit, own in opinions if own.answer == text and own.refusal < 0.5]
        stating = [unit.retrieved for unit in agreeing if unit.retrieved]
        basis = _basis(bool(stating), any(unit.generated for unit in agreeing))
    else:
        stating = [each for each in inquiry.retrieved if find_answer(text, with_title(each))]
        basis = _basis(bool(stating), any(find_answer(text, unit.generated or "") for unit in units))
    stands = reading.refusal < 0.5 and _may_stand(basis, allow_model)
    answer = Answer(
        question=inquiry.question,
        answer=text if stands else None,
        best_guess=text,
        confidence=reading.probability,
        basis=basis if stands or basis == "model" else "none",
        citations=cite_all(inquiry.question, text, stating[0]) if stands and stating else (),
        nearest=() if stands else _nearest(inquiry.retrieved),
    )
    return answer, {text: reading.probability}


def explain(inquiry: Inquiry, chances: Chances) -> Explanation:
    scores = inquiry.scores()
    return Explanation(
        generated=inquiry.generated,
        retrieved=inquiry.retrieved,
        evidentiality=tuple(scores.evidentiality.tolist()),
        consistency=tuple(map(tuple, scores.consistency.tolist())),
        pairs=tuple(scores.pairs()),
        candidates=dict(sorted(chances.items(), key=lambda item: -item[1])),
    )


def _nearest(retrieved: Sequence[Passage]) -> tuple[Passage, ...]:
    return tuple(dict.fromkeys(unchained(retrieved)))[:_NEAREST]


def _basis(in_sources: bool, from_model: bool) -> Basis:
    if in_sources:
        return "both" if from_model else "sources"
    return "model" if from_model else "none"


def _may_stand(basis: Basis, allow_model: bool) -> bool:
    return basis in ("both", "sources") or (basis == "model" and allow_model)


def _dissent(answer: str, evidence: Evidence) -> list[tuple[str, str]]:
    """The claim and the text of each generated passage that does not mean the answer."""
    asked = analyse(evidence.question)

    def agrees(claim: Reading, text: str) -> bool:
        # A name beside the claimed one is often part of the answer. A stray "14" or "no" is not.
        is_plain = asked.form in ("amount", "yes-no") and asked.suits(claim.answer) and claim.refusal < 0.5
        return same_answer(answer, claim.answer) or (not is_plain and bool(find_answer(answer, text)))

    said = zip(evidence.claims, evidence.generated, strict=True)
    return [(claim.answer, text) for claim, text in said if not agrees(claim, text)]


def _model_agrees(answer: str, evidence: Evidence) -> bool:
    return bool(evidence.generated) and 2 * len(_dissent(answer, evidence)) <= len(evidence.generated)


def _model_conflicts(answer: str, evidence: Evidence) -> tuple[Conflict, ...]:
    """The other answer that the model gave most often."""
    asked = analyse(evidence.question)
    claims = [
        (claim, text)
        for claim, text in _dissent(answer, evidence)
        if (asked.is_yes_or_no(claim) or find_answer(claim, text))
        and asked.suits(claim)
        and not _rewords(answer, claim)
    ]
    if not claims:
        return ()
    claim, text = max(claims, key=lambda one: sum(same_answer(one[0], other) for other, _ in claims))
    return (Conflict(claim, "model", stating_sentence(evidence.question, claim, text)),)


def _rewords(answer: str, claim: str) -> bool:
    """Two clauses with half their words in common make one claim. Two dates or names may not."""
    return min(len(keys(answer)), len(keys(claim))) > 3 and overlap(answer, claim) >= 0.5


def _citations(best: Candidate, evidence: Evidence) -> tuple[Citation, ...]:
    """The most convincing passage, and others only if they answer the question, not just hold the words."""
    if not best.passages:
        return ()
    first, *others = best.passages
    if evidence.retrieved[first].hops or analyse(evidence.question).is_yes_or_no(best.text):
        return cite_all(evidence.question, best.text, evidence.retrieved[first])
    answering = [
        position
        for position in others
        if same_answer(best.text, evidence.readings[position].answer)
        and evidence.readings[position].refusal < 0.5
        and not evidence.retrieved[position].hops
    ]
    cited = [
        cite(evidence.question, best.text, evidence.retrieved[position]) for position in (first, *answering)
    ]
    return tuple(dict.fromkeys(cited))[:_MOST_CITATIONS]


def _rival_sources(best: Candidate, evidence: Evidence, verdict: Verdict) -> Iterator[Conflict]:
    """Other files, about as relevant, that would have given another answer had they been alone."""
    claimed = [best.text]
    agreeing = {citation.source for citation in _citations(best, evidence)}
    relevance = evidence.retrieved[best.passages[0]].score
    for position, passage in enumerate(evidence.retrieved):
        if passage.hops or passage.source in agreeing or passage.score < relevance - _RIVAL_RELEVANCE:
            continue
        rival = _answer_alone(evidence, position, verdict)
        if rival and not any(same_answer(rival, other) for other in claimed):
            claimed.append(rival)
            place = cite(evidence.question, rival, passage)
            yield Conflict(rival, "sources", place.quote, place.source, place.location)


def _answer_alone(evidence: Evidence, position: int, verdict: Verdict) -> str | None:
    alone = verdict.weigh(Slate.of(evidence.of_passage(position)))
    stands = alone.best and alone.best.passages and alone.confidence >= verdict.answer_from
    return alone.best.text if alone.best and stands else None
