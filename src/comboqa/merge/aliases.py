"""When two spellings are one answer, and where a text states it."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from string import ascii_lowercase
from typing import NamedTuple

from comboqa.sources import number_formats

MONTHS = tuple(month.lower() for month in number_formats.MONTHS)
_UNITS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
_SMALL_NUMBERS = (
    *("zero", *_UNITS, "ten", "eleven", "twelve", "thirteen", "fourteen"),
    *("fifteen", "sixteen", "seventeen", "eighteen", "nineteen"),
)
_TENS = ("twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety")
_ORDINALS = (
    *("first", "second", "third", "fourth", "fifth", "sixth"),
    *("seventh", "eighth", "ninth", "tenth", "eleventh", "twelfth"),
)
_SPELLINGS = {
    **{word: str(number) for number, word in enumerate(_SMALL_NUMBERS)},
    **{word: str(number * 10) for number, word in enumerate(_TENS, 2)},
    **{word: str(number) for number, word in enumerate(_ORDINALS, 1)},
    **{month[:3]: month for month in MONTHS},
    "sept": "september",
    "saint": "st",
    "mount": "mt",
    "bce": "bc",
}
_SCALES = frozenset({"hundred", "thousand", "million", "billion", "trillion"})
_LINKS = frozenset(
    ["a", "an", "the", "of", "in", "on", "at", "by", "to", "from", "for", "and", "s", "percent"]
)
_ENDINGS = frozenset({"al", "an", "d", "e", "ed", "er", "ic", "ly", "n", "r", "y"})
"""Those that leave a word's sense alone: "Indian" and "India", but not "Indiana"."""
_UNIT = re.compile("[$€£¥₹%]")
_BEFORE_FIGURE = re.compile(r"((?<![^\s(])[-−])?[$€£¥₹]?\Z")
_AFTER_FIGURE = re.compile(rf" ?[$€£¥₹%](?!\d)|(?P<scale> (?:{'|'.join(sorted(_SCALES))})\b)|", re.IGNORECASE)
_MARK = re.compile(r"^-(?=\W?\d)|(?<=[a-z])[+#]+|\b(?:not|never)\b")
_TOKEN = re.compile(
    r"(?P<date>\d{4}-(?:0[1-9]|1[0-2])-\d\d)(?!\d)"
    r"|(?P<number>\d{1,3}(?:,\d{3})+(?!\d)(?:\.\d+)?|\d+(?:\.\d+)?)(?:st|nd|rd|th)?"
    rf"|(?P<compound>(?ai:(?:{'|'.join(_TENS)})"
    rf"(?:[- ](?:{'|'.join(_UNITS)})|-(?:{'|'.join(_ORDINALS[:9])}))))\b"
    r"|(?P<initials>(?:[^\W\d_]\.){2,})"
    # Chinese and Japanese put no space between words, so each character counts as one.
    r"|[\u3040-\u30ff\u4e00-\u9fff]|(?:[^\W\d_\u3040-\u30ff\u4e00-\u9fff]|[\u0300-\u036f])+"
)


class Word(NamedTuple):
    key: str
    start: int
    end: int


@lru_cache(maxsize=4096)
def words(text: str) -> tuple[Word, ...]:
    """The words that carry meaning, with case, accents, plurals and the form of dates and numbers evened."""
    found = [
        Word(key, *match.span())
        for match in _TOKEN.finditer(text)
        for key in _keys(match[0], match.lastgroup)
    ]
    # An answer such as "A" is made of nothing else.
    return tuple([word for word in found if word.key not in _LINKS or _is_label(word, text)] or found)


def _is_label(word: Word, text: str) -> bool:
    """The "A" of "Vitamin A" is no article."""
    return word.key == "a" and bool(re.fullmatch(r"\w A", text[max(word.start - 2, 0) : word.end]))


@lru_cache(maxsize=16384)
def _keys(token: str, form: str | None) -> tuple[str, ...]:
    if form == "date":
        year, month, day = token.split("-")
        return year, MONTHS[int(month) - 1], str(int(day))
    if form == "number":
        whole, _, fraction = token.rstrip(ascii_lowercase).replace(",", "").partition(".")
        return (f"{whole.lstrip('0') or 0}.{fraction.rstrip('0')}".rstrip("."),)
    if form == "compound":
        return (str(sum(int(keys(word)[0]) for word in re.split("[- ]", token))),)
    letters = unicodedata.normalize("NFKD", token.casefold().replace(".", ""))
    word = "".join(letter for letter in letters if not unicodedata.combining(letter))
    singular = word[:-1] if len(word) > 3 and word.endswith("s") and not word.endswith("ss") else word
    # An accent that stands alone leaves nothing.
    return (_SPELLINGS.get(word, singular),) if word else ()


@lru_cache(maxsize=4096)
def keys(text: str) -> tuple[str, ...]:
    return tuple(word.key for word in words(text))


@lru_cache(maxsize=16384)
def same_answer(first: str, second: str) -> bool:
    """Whether one is the other, or a shorter form of it: "Röntgen" and "Wilhelm Rontgen", "UK" and
    "United Kingdom", "2019" and "4 March 2019"."""
    shorter, longer = sorted((keys(first), keys(second)), key=len)
    if not shorter or _contradict(first, second):
        return False
    if "".join(shorter) in ("".join(longer), "".join(key[0] for key in longer if not key[0].isdigit())):
        return True
    if any(key[0].isdigit() for key in shorter) and _SCALES & set(shorter) != _SCALES & set(longer):
        return False
    figures = iter(longer)
    # "2-1" is not "1-2". Beside the name of a month, the order says nothing.
    if not set(longer) & set(MONTHS) and not all(key in figures for key in shorter if key[0].isdigit()):
        return False
    spare = set(longer) - set(shorter)
    return any(len(key) > 1 or key in longer for key in shorter) and all(
        key in longer or any(_same_word(key, other, len(shorter) > 1) for other in spare) for key in shorter
    )


def _contradict(first: str, second: str) -> bool:
    """By what their words leave out: "-5" and "5", "C++" and "C#", "$60" and "€60", or a "not"."""
    units = [set(_UNIT.findall(text)) for text in (first, second)]
    marks = [set(_MARK.findall(text.lower().replace("−", "-"))) for text in (first, second)]
    return marks[0] != marks[1] or (all(units) and units[0].isdisjoint(units[1]))


def _same_word(first: str, second: str, may_abbreviate: bool) -> bool:
    shorter, longer = sorted((first, second), key=len)
    if shorter[:1].isdigit() or longer[:1].isdigit():
        return False
    # Beside a word that matches, "J." or "Chris" stands for a name. Alone, only an ending may differ.
    return longer.startswith(shorter) and (
        may_abbreviate or (len(shorter) > 4 and longer[len(shorter) :] in _ENDINGS)
    )


def overlap(first: str, second: str) -> float:
    """The F1 of two answers' words."""
    ours, theirs = Counter(keys(first)), Counter(keys(second))
    return 2 * (ours & theirs).total() / max(ours.total() + theirs.total(), 1)


def occurrences(answer: str, text: str) -> Iterator[tuple[int, int]]:
    """The stretches of the text that state the answer. Only a date's words may come in another order."""
    wanted, present = keys(answer), words(text)
    if not wanted:
        return
    arranged = sorted if any(key in MONTHS for key in wanted) and len(wanted) <= 3 else list
    for first, key in enumerate(said := keys(text)):
        if key in wanted and arranged(said[first : first + len(wanted)]) == arranged(wanted):
            start, end = present[first].start, present[first + len(wanted) - 1].end
            if not (len(wanted) <= 2 and key[0].isdigit() and _is_another_figure(answer, text, start, end)):
                yield start, end


def _is_another_figure(answer: str, text: str, start: int, end: int) -> bool:
    """By what stands around the digits: "$60" is not stated by "€60", "-60" or "$60 million"."""
    before, after = _BEFORE_FIGURE.search(text, max(start - 2, 0), start), _AFTER_FIGURE.match(text, end)
    assert before and after
    is_scaled = after["scale"] and text[end - 1].isdigit()
    return bool(is_scaled) or _contradict(answer, f"{before[0]}{text[start:end]}{after[0]}")


@lru_cache(maxsize=16384)
def find_answer(answer: str, text: str) -> tuple[int, int] | None:
    return next(occurrences(answer, text), None)
