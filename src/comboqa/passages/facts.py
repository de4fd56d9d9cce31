"""Facts as sentences, and the names by which facts are linked to questions and to each other."""

import unicodedata
from calendar import month_name

import regex

from comboqa.records import Part, Passage
from comboqa.sources.facts import Fact

MAX_NAME_WORDS = 10

# Scripts written without spaces give one word a character, so that a name is found inside a question.
_WORD = r"(?V1)[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]|[\w--[_\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}]]+"


def fact_passage(fact: Fact, source: str) -> Passage:
    """One sentence, with a clause for each predicate."""
    clauses = ", ".join(f"{predicate}: {value}" for predicate, value in fact.clauses)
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
            # A subject is an entity whatever it looks like: "1984" may be a novel.
            if not predicate or not _is_date_or_number(value):
                keys += name_keys(value)
    return list(dict.fromkeys(keys))


def name_keys(name: str) -> list[str]:
    """The keys of one name: in full, and without a closing gloss such as "(1977 album)"."""
    forms = (words(name), words(regex.sub(r" \([^()]*\)$", "", name)))
    return list(dict.fromkeys(" ".join(form) for form in forms if 0 < len(form) <= MAX_NAME_WORDS))


def words(text: str) -> list[str]:
    """The words of a name or a question, without case, accents or punctuation."""
    plain = regex.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return list(regex.findall(_WORD, plain))


def _is_date_or_number(value: str) -> bool:
    months = "|".join(month_name[1:])
    return bool(regex.fullmatch(rf"\P{{L}}*|(\d+ )?({months}) \d.*|[-+]?\d[\d,.]* \p{{Ll}}.*|yes|no", value))
