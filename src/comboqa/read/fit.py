"""Whether a passage is about what was asked, or only something like it: another year, person or product."""

from comboqa.read.citations import cite
from comboqa.read.evidence import Evidence
from comboqa.read.question import analyse, coverage, missing
from comboqa.read.template import with_title

Features = dict[str, float]


def fit_to_question(evidence: Evidence, answer: str, position: int) -> Features:
    asked, passage = analyse(evidence.question), evidence.retrieved[position]
    whole = with_title(passage)
    quote = f"{passage.title} {cite(evidence.question, answer, passage).quote}"
    absent = missing(asked.terms, whole)
    return {
        "question in passage": coverage(asked, whole),
        "question in quote": coverage(asked, quote),
        "number missing": float(bool(absent & asked.numbers)),
        "name missing": float(bool(absent & asked.names)),
    }
