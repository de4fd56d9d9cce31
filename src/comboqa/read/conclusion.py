"""From a weighing of the evidence to the answer that a person sees."""

from collections.abc import Iterator, Mapping, Sequence

from comboqa.merge.aliases import find_answer, same_answer
from comboqa.read.citations import cite, stating_sentence
from comboqa.read.evidence import Evidence
from comboqa.read.features import Candidate
from comboqa.read.inquiry import Inquiry
from comboqa.read.template import with_title
from comboqa.read.verdict import Verdict
from comboqa.records import Answer, Basis, Citation, Conflict, Explanation, Unit

Chances = Mapping[str, float]

_MOST_CITATIONS = 3
_NEAREST = 3


def conclude(evidence: Evidence, verdict: Verdict, allow_model: bool) -> tuple[Answer, Chances]:
    """The answer, and the probability of each candidate."""
    weighing = verdict.weigh(evidence)
    best = weighing.best
    if best is None:
        return Answer(evidence.question, None, "", 0.0, "none"), {}
    basis = _basis(bool(best.passages), _model_agrees(best.text, evidence))
    rivals = tuple(_rival_sources(best, evidence, verdict)) if best.passages else ()
    stands = weighing.confidence >= verdict.answer_from and _may_stand(basis, allow_model)
    answer = Answer(
        question=evidence.question,
        answer=best.text if stands else None,
        best_guess=best.text,
        confidence=weighing.confidence,
        basis=basis if stands or basis == "model" else "none",
        citations=_citations(best, evidence) if stands or rivals else (),
        conflicts=rivals + (_model_conflicts(best.text, evidence) if basis == "sources" else ()),
        nearest=() if stands else evidence.retrieved[:_NEAREST],
    )
    return answer, weighing.chances


def take_reading(inquiry: Inquiry, units: Sequence[Unit], allow_model: bool) -> tuple[Answer, Chances]:
    """The paper's way: the reader's word is final, and its own probability is the confidence."""
    (reading,) = inquiry.read([units])
    text = reading.answer
    stating = [passage for passage in inquiry.retrieved if find_answer(text, with_title(passage))]
    basis = _basis(bool(stating), any(find_answer(text, unit.generated or "") for unit in units))
    stands = reading.refusal < 0.5 and _may_stand(basis, allow_model)
    answer = Answer(
        question=inquiry.question,
        answer=text if stands else None,
        best_guess=text,
        confidence=reading.probability,
        basis=basis if stands or basis == "model" else "none",
        citations=tuple(cite(inquiry.question, text, passage) for passage in stating[:1] if stands),
        nearest=() if stands else inquiry.retrieved[:_NEAREST],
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


def _basis(in_sources: bool, from_model: bool) -> Basis:
    if in_sources:
        return "both" if from_model else "sources"
    return "model" if from_model else "none"


def _may_stand(basis: Basis, allow_model: bool) -> bool:
    return basis in ("both", "sources") or (basis == "model" and allow_model)


def _dissent(answer: str, evidence: Evidence) -> list[tuple[str, str]]:
    """The claim and the text of each generated passage that neither says nor means the answer."""
    return [
        (claim.answer, text)
        for claim, text in zip(evidence.claims, evidence.generated, strict=True)
        if not same_answer(answer, claim.answer) and not find_answer(answer, text)
    ]


def _model_agrees(answer: str, evidence: Evidence) -> bool:
    return bool(evidence.generated) and 2 * len(_dissent(answer, evidence)) <= len(evidence.generated)


def _model_conflicts(answer: str, evidence: Evidence) -> tuple[Conflict, ...]:
    """The other answer that the model gave most often."""
    claims = [(claim, text) for claim, text in _dissent(answer, evidence) if find_answer(claim, text)]
    if not claims:
        return ()
    claim, text = max(claims, key=lambda one: sum(same_answer(one[0], other) for other, _ in claims))
    return (Conflict(claim, "model", stating_sentence(evidence.question, claim, text)),)


def _citations(best: Candidate, evidence: Evidence) -> tuple[Citation, ...]:
    """The most convincing passage, and others only where they answer the question, not just hold the words."""
    first, *others = best.passages
    answering = [
        position
        for position in others
        if same_answer(best.text, evidence.readings[position].answer)
        and evidence.readings[position].refusal < 0.5
    ]
    cited = [
        cite(evidence.question, best.text, evidence.retrieved[position]) for position in (first, *answering)
    ]
    return tuple(dict.fromkeys(cited))[:_MOST_CITATIONS]


def _rival_sources(best: Candidate, evidence: Evidence, verdict: Verdict) -> Iterator[Conflict]:
    """Other files that, had they been alone, would have given another answer."""
    claimed = [best.text]
    agreeing = {evidence.retrieved[position].source for position in best.passages}
    for position, passage in enumerate(evidence.retrieved):
        if passage.source in agreeing:
            continue
        alone = verdict.weigh(evidence.of_passage(position))
        rival = alone.best
        if rival is None or not rival.passages or alone.confidence < verdict.answer_from:
            continue
        if not any(same_answer(rival.text, other) for other in claimed):
            claimed.append(rival.text)
            place = cite(evidence.question, rival.text, passage)
            yield Conflict(rival.text, "sources", place.quote, place.source, place.location)
