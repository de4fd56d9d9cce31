"""Whether a passage is about what was asked, or only something like it: another year, person or product."""

from itertools import pairwise

from comboqa.merge.aliases import keys
from comboqa.merge.phrasing import with_title
from comboqa.read.citations import cite
from comboqa.read.evidence import Evidence
from comboqa.read.question import Asked, analyse, coverage, missing
from comboqa.records import Passage

Features = dict[str, float]

_YEAR_DIGITS = 4


def fit_to_question(evidence: Evidence, answer: str, position: int) -> Features:
    asked, passage = analyse(evidence.question), evidence.retrieved[position]
    quote = f"{passage.title} {cite(evidence.question, answer, passage).quote}"
    # One row or fact says nothing about its neighbour, as one sentence may.
    context = quote if passage.parts else with_title(passage)
    absent, unquoted = missing(asked.terms, context), missing(asked.terms, quote)
    # A word that no passage has names something that the sources do not know, not just this passage.
    nowhere = absent.intersection(*(missing(asked.terms, with_title(each)) for each in evidence.retrieved))
    in_order = [key for key in keys(evidence.question) if key in asked.terms]
    focus_missing = bool(absent.intersection(in_order[:1]))
    denies = asked.is_yes_or_no(answer) and keys(answer) == ("no",)
    return {
        "question in passage": coverage(asked, context),
        "question in quote": coverage(asked, quote),
        "nothing missing": float(not absent),
        "nothing missing from quote": float(not unquoted),
        "words missing": min(len(absent), 4) / 2,
        "words missing from quote": min(len(unquoted), 4) / 2,
        "words found nowhere": min(len(nowhere), 3) / 2,
        "first word missing": float(focus_missing),
        "first word missing from row or fact": float(focus_missing and bool(passage.parts)),
        "attribute missing": float(any(attribute <= absent for attribute in asked.attributes)),
        "nothing missing from chain": float(not absent and bool(passage.hops)),
        "last word missing": float(bool(absent.intersection(in_order[-1:]))),
        "name missing": float(bool(absent & asked.names)),
        "name found nowhere": float(bool(nowhere & asked.names)),
        "number missing": float(bool(absent & asked.numbers)),
        "number found nowhere": float(bool(nowhere & asked.numbers)),
        "numbered name missing": float(_lacks_numbered_name(evidence.question, asked, context)),
        "question names the row": float(_names_a_field(evidence.question, passage)),
        "yes or no, words missing": (asked.form == "yes-no") * min(len(absent), 3) / 2,
        # The reader says "no" to much that a passage is merely silent on.
        "no, words missing": float(denies and bool(absent)),
    }


def may_be_halfway(features: Features) -> bool:
    """Asked for the deputy's job title, a reader that sees only who the deputy is will give the name."""
    return bool(features.get("attribute missing") or features.get("first word missing from row or fact"))


def _lacks_numbered_name(question: str, asked: Asked, text: str) -> bool:
    """A passage on the "Pelican 200" may have a 400 in it, and still not be on the "Pelican 400"."""
    present = set(pairwise(keys(text)))
    return any(
        name in asked.names and number in asked.numbers and len(number) != _YEAR_DIGITS
        for name, number in set(pairwise(keys(question))) - present
    )


def _names_a_field(question: str, passage: Passage) -> bool:
    values = (keys(value) for part in passage.parts for _, value in part.fields)
    return any(value and set(value) <= set(keys(question)) for value in values)
