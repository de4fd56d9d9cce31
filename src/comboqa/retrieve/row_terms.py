"""The words by which a question and a table row are compared."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain

from comboqa.sources.number_formats import MONTHS

_TERM = re.compile(r"[\u0e00-\u0eff\u3040-\u9fff]|\d+(?:[.,]\d+)+|[^\W_\u0e00-\u0eff\u3040-\u9fff]+|%")
_DATE = re.compile(r"\b(?:(\d{4})[-/.](\d\d?)[-/.](\d\d?)|(\d\d?)[-/.](\d\d?)[-/.](\d{4}))(?!\d)")
_SHORT_YEAR = re.compile(r"(?:(?<=\bQ[1-4])['’]|(?<!\w)['’]|\bFY ?['’]?)(?:20)?([0-4]\d)(?![\w'’])")
_DAY = re.compile(r"\b(?:0(?=[1-9]\b)|(\d\d?)(?:st|nd|rd|th)\b)")
_ACCENT = re.compile("[\u0300-\u036f]")
_ABBREVIATION = re.compile(r"\b([A-Z]{3,6})s?\b")
_FOOTNOTE_MARK = re.compile(r"(?<=.)[(\[]\w[)\]]")
_ENDING = re.compile(r"(?<=[a-z]{3})(ies|ied|ing|ed|es|(?<!s)s|e|y)$")
_FUNCTION_WORDS = frozenset(
    re.findall(
        r"\w+",
        "a an and are as at be by did do does for from had has have how in is it its many much of on or "
        "per s that the their there this to was were what when where which who with",
    )
)
_QUARTER_END = re.compile(r"\b(?:quarter|(?:three|3) months)\b.*?\b(mar|jun|sep|dec)", re.IGNORECASE)
_ORDINALS = ("first", "second", "third", "fourth")
# Tables abbreviate what questions spell out, and the other way round.
_SPELLED_OUT = {
    "%": "percent",
    "pct": "percent",
    "percentage": "percent",
    "avg": "average",
    "qty": "quantity",
    "sept": "september",
    **{month[:3].lower(): month.lower() for month in MONTHS},
    **{f"q{number}": f"{ordinal} quarter" for number, ordinal in enumerate(_ORDINALS, start=1)},
    **dict(zip(("1st", "2nd", "3rd", "4th"), _ORDINALS, strict=True)),
}


@lru_cache(maxsize=4096)
def terms(text: str) -> tuple[str, ...]:
    """The text's content words in order, without case, accents or English endings."""
    plain = _DATE.sub(_date_in_words, _ACCENT.sub("", unicodedata.normalize("NFKD", text)))
    found = _TERM.findall(_SHORT_YEAR.sub(r" 20\1", plain))
    is_shouted = text.isupper() and len(found) > 1
    kept = [
        word.casefold()
        for at, word in enumerate(found)
        # "IT" is a department, and "block A" a place.
        if word.casefold() not in _FUNCTION_WORDS
        or (word.isupper() and not is_shouted and (len(word) > 1 or at > 0 or len(found) == 1))
    ]
    return tuple(chain.from_iterable(map(_terms_of_word, kept)))


@lru_cache(maxsize=16384)
def _terms_of_word(word: str) -> tuple[str, ...]:
    spelled = _SPELLED_OUT.get(word, _DAY.sub(r"\1", word))
    return tuple(_ENDING.sub("", each.replace(",", "")) for each in spelled.split())


def _date_in_words(date: re.Match[str]) -> str:
    """`2024-03-15` is "2024 March 15". `03/04/2024` may be in either month, so it keeps both readings."""
    if date[1]:
        year, readings = date[1], [(int(date[2]), int(date[3]))]
    else:
        year, readings = date[6], [(int(date[4]), int(date[5])), (int(date[5]), int(date[4]))]
    days = [f"{MONTHS[month - 1]} {day}" for month, day in readings if 1 <= month <= len(MONTHS)]
    return f"{year} {' '.join(days)}" if days else date[0]


@lru_cache(maxsize=4096)
def family(label: str) -> frozenset[str]:
    """A header's terms, with numbers and months made alike: "Sales 2017" is of a family with "Sales 2018"."""
    months = terms(" ".join(MONTHS))
    return frozenset("#" if term.isdigit() or term in months else term for term in terms(label))


def shared_terms(question: str, text: str) -> tuple[set[str], float]:
    """The question's terms that the text has, and what share of the text's terms that is.

    An abbreviation on either side counts for the words that it stands for: RPM, revenue passenger miles.
    """
    asked, said = terms(question), terms(_FOOTNOTE_MARK.sub("", text))
    shared = set(asked).intersection(said)
    covered = set(shared)
    for abbreviation, words in _spelled_out(question, said):
        shared.add(abbreviation)
        covered.update(words)
    for abbreviation, words in _spelled_out(text, asked):
        shared.update(words)
        covered.add(abbreviation)
    return shared, len(covered) / len(set(said)) if shared else 0.0


def with_quarters(labels: Sequence[str]) -> list[str]:
    """Headers, with the number of each quarter that is named by its end: "Three months ended June 30".

    A fiscal year may start in any month, so only quarters that run from March to December are numbered.
    """
    ends = {at: found[1].lower() for at, label in enumerate(labels) if (found := _QUARTER_END.search(label))}
    if list(ends.values()) != ["mar", "jun", "sep", "dec"]:
        return list(labels)
    ordinals = dict(zip(ends, _ORDINALS, strict=True))
    return [f"{label} ({ordinals[at]} quarter)" if at in ends else label for at, label in enumerate(labels)]


def _spelled_out(text: str, words: Sequence[str]) -> Iterator[tuple[str, Sequence[str]]]:
    """The text's abbreviations that are the initials of some of these words, each with its words."""
    for letters in _ABBREVIATION.findall(text):
        start = "".join(word[0] for word in words).find(letters.lower())
        if start >= 0:
            for term in terms(letters):
                yield term, words[start : start + len(letters)]
