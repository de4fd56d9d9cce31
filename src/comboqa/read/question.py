"""What a question's wording says about its answer."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

from comboqa.merge.aliases import MONTHS, keys, words

Form = Literal["yes-no", "explanation", "time", "amount", "name", "other"]

_AUXILIARIES = "is are was were do does did can could has have had will would should must may"
_ONLY_POLITE = (
    r"(can|could|would|will) you (please|find|give me|list|look up|name|remind me|show me)\b|may \d"
)
_WANTS_MORE = "or|who|what|which|how|you (know|tell)"
_FORMS: tuple[tuple[Form, str], ...] = (
    ("yes-no", rf"^(?!{_ONLY_POLITE})({_AUXILIARIES.replace(' ', '|')})\b(?!.*\b({_WANTS_MORE})\b)"),
    ("explanation", r"^(why|how come|how to|how (do|does|can|should))\b"),
    ("time", r"^when\b|\b(what|which) (year|date|day|month)\b"),
    ("amount", r"\bhow (many|much|long|old|tall|far|high|big|large|heavy)\b|\bwhat (percentage|age)\b"),
    ("name", r"^(who|whom|whose|where)\b"),
)
_FILLERS = frozenset(
    keys(
        f"{_AUXILIARIES} who whom whose what when where which why how many much be been it its this that "
        "these those there i we you he she they my our your his her their me us with as or about into "
        "please tell name named called get got kind type year date"
    )
)
_COMPARISON = re.compile(
    r"\bthan\b|\b(higher|lower|exceeds?)\b|\b(before|after|over|under|above|below|least|most) \W?\d"
)
_ATTRIBUTE = re.compile(
    r"^(?:what|who)(?: is| was| are| were|['’]s) the (\w+(?: \w+)?) (?:of|for|on)\b"
    r"|\w['’]s (\w+(?: \w+)?)\W*$"
)


@dataclass(frozen=True)
class Asked:
    form: Form
    terms: frozenset[str]
    """The words that say what the question is about."""
    numbers: frozenset[str]
    names: frozenset[str]
    """The terms that were written with a capital."""
    attributes: tuple[frozenset[str], ...]
    """What is asked of something: "job title" and "deputy" in "What is the job title of Ada's deputy?"."""

    compares: bool
    """Whether a yes or a no hangs on comparing figures or times, at which the reader only guesses."""

    def suits(self, answer: str) -> bool:
        """False for a name where a date was asked for, and the like."""
        answer_keys = keys(answer)
        numeric = any(key[0].isdigit() or key in MONTHS for key in answer_keys)
        if self.form in ("time", "amount"):
            return numeric
        if self.form == "name":
            return not all(key[0].isdigit() or key in MONTHS for key in answer_keys)
        return self.form != "yes-no" or self.is_yes_or_no(answer)

    def is_yes_or_no(self, answer: str) -> bool:
        """Such an answer follows from a passage without standing in it."""
        return self.form == "yes-no" and keys(answer) in (("yes",), ("no",))


@lru_cache(maxsize=256)
def analyse(question: str) -> Asked:
    plain = question.strip().lower()
    forms = [form for form, pattern in _FORMS if re.search(pattern, plain)]
    found = [word for word in words(question) if word.key not in _FILLERS]
    written = {word.key: question[word.start : word.end] for word in found}
    # Where every word has a capital, a capital marks nothing.
    capitals_tell = (
        not all(text[0].isupper() or text[0].isdigit() for text in written.values()) or len(found) < 3
    )
    return Asked(
        form=forms[0] if forms else "other",
        terms=frozenset(written),
        numbers=frozenset(key for key, text in written.items() if text[0].isdigit()),
        names=frozenset(
            word.key for word in found if capitals_tell and word.start and question[word.start].isupper()
        ),
        compares=forms[:1] == ["yes-no"] and bool(_COMPARISON.search(plain)),
        attributes=tuple(
            terms
            for match in _ATTRIBUTE.finditer(plain)
            if (terms := frozenset(keys(match[1] or match[2])) - _FILLERS)
        ),
    )


def missing(terms: frozenset[str], text: str) -> set[str]:
    """The terms that the text lacks. "opened" is found in "opening"; a number must be there exactly."""
    present = _stems(text)
    return {term for term in terms if _stem(term) not in present}


def coverage(asked: Asked, text: str) -> float:
    return 1 - len(missing(asked.terms, text)) / max(len(asked.terms), 1)


@lru_cache(maxsize=4096)
def _stems(text: str) -> frozenset[str]:
    return frozenset(map(_stem, keys(text)))


@lru_cache(maxsize=16384)
def _stem(key: str) -> str:
    return key if key[0].isdigit() else re.sub(r"(?<=...)(ing|ed|er|e|y|ie)$", "", key)[:6]
