"""The names by which one passage leads to another."""

from functools import lru_cache

import regex

from comboqa.passages.facts import MAX_NAME_WORDS, is_date_or_number
from comboqa.records import Passage
from comboqa.retrieve.row_terms import terms

Name = tuple[str, ...]
"""A name's terms."""

_CAPITALISED = r"\p{Lu}[\w'’&-]*(?:\.(?<=\b\p{Lu}\.))?"
_NAME = regex.compile(rf"{_CAPITALISED}(?: (?:(?:of|the|de|van|von|der|la) )*{_CAPITALISED}| \d+\b)*")
_GLOSS = regex.compile(r"\s*\([^()]*\)$|,.*")
_OPENING_CHARACTERS = 60


@lru_cache(maxsize=4096)
def names(passage: Passage) -> dict[Name, str]:
    """What the passage mentions by name, each with its spelling."""
    return _by_terms([*subjects(passage).values(), *(_worded_cells(passage) or _NAME.findall(passage.text))])


@lru_cache(maxsize=4096)
def subjects(passage: Passage) -> dict[Name, str]:
    """What the passage is about: a row's cells, a fact's subject, or a text's headings and first name."""
    if passage.kind == "fact":
        spelled = [part.fields[0][1] for part in passage.parts if part.fields]
    elif passage.parts:
        spelled = _worded_cells(passage)
    else:
        spelled = [_GLOSS.sub("", heading) for heading in passage.title.split(" > ")]
        opening = (name for name in _NAME.finditer(passage.text, endpos=200) if terms(name[0]))
        spelled += [name[0] for name in opening if name.start() < _OPENING_CHARACTERS][:1]
    return _by_terms(spelled)


def _worded_cells(passage: Passage) -> list[str]:
    return [value for part in passage.parts for _, value in part.fields if not is_date_or_number(value)]


def _by_terms(spelled: list[str]) -> dict[Name, str]:
    return {key: name for name in reversed(spelled) if 0 < len(key := terms(name)) <= MAX_NAME_WORDS}


def all_terms(passage: Passage) -> Name:
    return terms(f"{passage.title} {passage.text}")


def mentions(text: Name, name: Name) -> bool:
    return f" {' '.join(name)} " in f" {' '.join(text)} "
