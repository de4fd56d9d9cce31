"""Facts as sentences, and the names by which facts are linked to questions and to each other."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import lru_cache

import regex

from comboqa.records import Part, Passage
from comboqa.sources.facts import Fact
from comboqa.sources.number_formats import MONTHS

MAX_NAME_WORDS = 10

# Scripts written without spaces give one word a character, so that a name is found inside a question.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}"
_WORD = regex.compile(rf"(?V1)[{_UNSPACED}]|[\w--[_{_UNSPACED}]]+")
# Only for speed, since every fact of a graph comes through here.
_ASCII_WORD = re.compile("[a-z0-9]+")
_ACCENT = re.compile("[\u0300-\u036f]")
_GLOSS = re.compile(r" \([^()]*\)$")
_DATE_OR_NUMBER = regex.compile(
    rf"\P{{L}}*|(\d+ )?({'|'.join(MONTHS)}) \d.*|[-+]?\d[\d,.]* (US )?\p{{Ll}}.*|yes|no"
)
_NUMBERED = re.compile(r"(.*?)s? (\d+)(?:-(\d+))?")
_PLACES_SHOWN = 8
# The subject, which the question most often gave; and prose, of which a few words may well be the answer.
_NO_NAMES = ("", "description", "comment", "abstract")


def fact_passage(fact: Fact, source: str) -> Passage:
    """One sentence, with a clause for each predicate."""
    clauses = ", ".join(map(": ".join, fact.clauses))
    text = f"{fact.subject} {clauses}" + ("" if clauses.endswith((".", "!", "?")) else ".")
    part = Part(text, fact.location, (("", fact.subject), *fact.clauses))
    return Passage(text, source=source, location=fact.location, kind="fact", parts=(part,))


def entity_keys(passage: Passage) -> list[str]:
    """The normalised names of the entities that a fact mentions, its subject first."""
    if passage.kind != "fact":
        return []
    keys: list[str] = []
    for part in passage.parts:
        for predicate, value in part.fields:
            if not predicate:
                # A subject is an entity whatever it looks like: "1984" may be a novel.
                keys += _subject_keys(value)
            elif not is_date_or_number(value):
                keys += name_keys(value)
    return list(dict.fromkeys(keys))


@lru_cache(maxsize=1)
def _subject_keys(name: str) -> tuple[str, ...]:
    """The facts of one subject follow each other."""
    return tuple(name_keys(name))


def name_keys(name: str) -> list[str]:
    """The keys of one name: in full, and without a closing gloss such as "(1977 album)"."""
    keys = []
    for form in (name, _GLOSS.sub("", name)) if ")" in name else (name,):
        if 0 < len(found := words(form)) <= MAX_NAME_WORDS and (key := " ".join(found)) not in keys:
            keys.append(key)
    return keys


def whole_name(answer: str, fields: Iterable[tuple[str, str]], question: str = "") -> str:
    """The entity that an answer read from facts stands for: "Ada Okafor" for "Okafor" or "It is Ada Okafor".

    A date or a number is left alone, since "1963" may be all that was asked of "22 March 1963".
    """
    said = _spaced(answer)
    spaced = [(predicate, value, _spaced(value)) for predicate, value in fields]
    if is_date_or_number(answer):
        return answer
    if exact := [value for _, value, name in spaced if said == name]:
        return exact[0]
    entities = [
        (value, name)
        for predicate, value, name in spaced
        if predicate not in _NO_NAMES and name_keys(value) and not is_date_or_number(value)
    ]
    # An answer that holds several entities is a list, and cutting it to one would lose the rest.
    if len({name for _, name in entities if name in said}) > 1:
        return answer
    objects = [value for value, name in entities if said in name or name in said]
    subjects = [value for predicate, value, name in spaced if not predicate and said in name]
    return next(iter(objects or (subjects if said not in _spaced(question) else ())), answer)


def joined_locations(locations: Iterable[str]) -> str:
    """Where several facts of one file stand: "lines 3-5, 9", or "Q42, P69 statements 1-2; Q42, aliases"."""
    runs: dict[str, list[tuple[int, int]]] = {}
    for location in locations:
        if match := _NUMBERED.fullmatch(location):
            runs.setdefault(match[1], []).append((int(match[2]), int(match[3] or match[2])))
        else:
            runs.setdefault(location, [])
    return _at_most([_numbered(unit, spans) if spans else unit for unit, spans in runs.items()], "; ")


def _numbered(unit: str, spans: Iterable[tuple[int, int]]) -> str:
    merged: list[tuple[int, int]] = []
    for first, last in sorted(spans):
        if merged and first <= merged[-1][1] + 1:
            merged[-1] = merged[-1][0], max(last, merged[-1][1])
        else:
            merged.append((first, last))
    shown = [str(first) if first == last else f"{first}-{last}" for first, last in merged]
    return f"{unit}{'s' * (merged[0][0] < merged[-1][1])} {_at_most(shown, ', ')}"


def _at_most(places: Sequence[str], separator: str) -> str:
    more = len(places) - _PLACES_SHOWN
    return separator.join(places[:_PLACES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def words(text: str) -> list[str]:
    """The words of a name or a question, without case, accents or punctuation."""
    plain = (
        text.lower() if text.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", text).casefold())
    )
    found: list[str] = (_ASCII_WORD if plain.isascii() else _WORD).findall(plain)
    return found


def is_date_or_number(value: str) -> bool:
    return _DATE_OR_NUMBER.fullmatch(value) is not None


def _spaced(text: str) -> str:
    return f" {' '.join(words(text))} "
