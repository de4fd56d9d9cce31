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


def whole_name(answer: str, passage: Passage) -> str:
    """The entity that an answer read from facts stands for: "Ada Okafor" for "Okafor" or "It is Ada Okafor".

    A date or a number is left alone, since "1963" may be all that was asked of "22 March 1963".
    """
    said = f" {' '.join(words(answer))} "
    fields = [field for part in passage.parts for field in part.fields] if passage.kind == "fact" else []
    spaced = [(predicate, value, f" {' '.join(words(value))} ") for predicate, value in fields]
    if any(said == name for _, _, name in spaced):
        return answer
    entities = [
        (value, name)
        for predicate, value, name in spaced
        if predicate and name_keys(value) and not _is_date_or_number(value)
    ]
    # An answer that holds several entities is a list, and cutting it to one would lose the rest.
    if len({name for _, name in entities if name in said}) > 1:
        return answer
    return next((value for value, name in entities if said in name or name in said), answer)


def words(text: str) -> list[str]:
    """The words of a name or a question, without case, accents or punctuation."""
    plain = regex.sub(r"[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text).casefold())
    return list(regex.findall(_WORD, plain))


def _is_date_or_number(value: str) -> bool:
    months = "|".join(month_name[1:])
    return bool(regex.fullmatch(rf"\P{{L}}*|(\d+ )?({months}) \d.*|[-+]?\d[\d,.]* \p{{Ll}}.*|yes|no", value))
