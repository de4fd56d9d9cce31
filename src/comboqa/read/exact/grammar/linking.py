"""Which columns, cells or rows of a table some words of a question name, and how surely."""

import re
from collections.abc import Sequence

import pyarrow.compute as pc

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.english.cues import CUES
from comboqa.read.exact.english.words import key, root
from comboqa.read.exact.plans.conditions import OneOf
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.table import Table

SAME_ROOT = 0.88
"""The closeness of "hired" to "Hire"."""
LISTED = 0.9
"""The closeness of "France" to "Paris, France"."""
_SEASON = re.compile(r"\d{4} \d{2,4}")
_ITEM_BREAK = re.compile(r"[,;/()|]| [-–&] | and ")
_NEGATIONS = ("not", "non", "no", "un")
_DECORATIONS = known.NAME | {"total", "number", "of", "no", "#", "the", "in", "is"}
"""A header means the same without these."""
_NAME_WORDS = 6
"""A cell with more words is prose. One word in it does not put its row in a class."""
_MOST_ITEMISED = 2_000


def columns_named(phrase: str, table: Table) -> tuple[float, tuple[Column, ...]]:
    """The closeness of the best-fitting headers, from 0 to 1, and their columns."""
    scores = [_closeness(phrase, column) for column in table.columns]
    best = max(scores)
    return best, tuple(c for c, score in zip(table.columns, scores, strict=True) if score == best > 0)


def rows_named(phrase: str, table: Table) -> tuple[Column, ...] | None:
    """If the phrase names the table or its rows, the columns that identify such a row: "Order ID"."""
    words = phrase.split()
    if not words or words[0] in known.FILLERS - known.ROWS - table.subjects or words[-1] in ("the", "of"):
        return None
    if len(words) > 1:
        return () if f" {phrase} " in f" {key(table.title)} " else None
    identifiers = tuple(c for c in table.columns if c.is_identifier and c.words[:-1] == (phrase,))
    if phrase in table.subjects or phrase in known.ROWS:
        return identifiers
    return () if not table.subjects.isdisjoint(known.synonyms(phrase)) else None


def cells_named(phrase: str, table: Table) -> tuple[float, tuple[OneOf, ...]]:
    """In each column, the cells that are the phrase; failing any, those that list it, or else contain it."""
    if not phrase:
        return 0.0, ()
    spellings = {phrase}.union(*(family for family in known.CELL_FAMILIES if phrase in family))
    is_season = bool(_SEASON.fullmatch(phrase))
    columns = [column for column in table.columns if not column.is_measure and column.is_date <= is_season]
    found = [match for column in columns if (match := _cells(phrase, spellings, column))]
    best = max((weight for weight, _ in found), default=0.0)
    return best, tuple(cells for weight, cells in found if weight == best or weight >= LISTED)


def _closeness(phrase: str, column: Column) -> float:
    words = tuple(phrase.split())
    if not words:
        return 0.0
    if words in (column.words, column.all_words) or "".join(words) == "".join(column.words):
        return 1.0
    core = [word for word in column.words if word not in _DECORATIONS] or list(column.words)
    said = [word for word in words if word not in ("of", "the")]
    if words[0] in ("of", "the") or words[-1] in ("of", "the", "in", "for", "to", "by", "per", "a"):
        return 0.75 * column.is_about(known.ATTRIBUTES.get(phrase, ()))
    if sorted(map(root, said)) in (sorted(map(root, core)), sorted(map(root, column.words))):
        return 0.93 if sorted(said) in (sorted(core), sorted(column.words)) else SAME_ROOT
    if not column.words:
        return 0.0
    return max(_partly(said, core, column), 0.72 * _is_paraphrase(phrase, column))


def _partly(said: Sequence[str], core: Sequence[str], column: Column) -> float:
    """A header's last word says what it holds, so "price" is "Unit price" sooner than "unit" is."""
    roots = {root(word): word for word in column.all_words}
    own = [
        roots.get(root(word)) or next((each for each in core if _may_stand_for(word, each)), "")
        for word in said
    ]
    if not all(own) or len(set(own)) < len(own) or set(own).isdisjoint(core):
        return 0.0
    is_literal = all(root(word) in roots for word in said)
    is_whole = set(own) >= set(core)
    if is_literal:
        return 0.9 if is_whole else 0.8 if core[-1] in own or column.is_identifier else 0.7
    return 0.78 if is_whole else 0.74 if core[-1] in own else 0.62


def _may_stand_for(word: str, own: str) -> bool:
    is_shortened = 3 <= len(own) <= 4 and word.startswith(own) and len(word) > len(own) + 3
    return own in known.synonyms(word) or is_shortened


def _is_paraphrase(phrase: str, column: Column) -> bool:
    """The column is named by its unit, or by an adjective: "metres", "tall"."""
    if phrase in known.ATTRIBUTES:
        return column.is_about(known.ATTRIBUTES[phrase])
    if phrase in ("year", "month", "quarter", "day") and column.is_date:
        return True
    if phrase == "person":
        return column.is_text and column.is_about(known.PERSON)
    if not column.is_number:
        return False
    if column.is_money and phrase in known.CURRENCIES:
        return column.unit in ("", known.CURRENCIES[phrase]) or phrase.startswith(column.unit.lower())
    units = {phrase}.union(*(family for family in known.UNITS if phrase in family))
    return not units.isdisjoint(
        {key(column.unit), *(set(column.all_words) - set(column.words))} - known.FILLERS
    )


def _cells(phrase: str, spellings: set[str], column: Column) -> tuple[float, OneOf] | None:
    holding = {
        spelling: pc.indices_nonzero(pc.match_substring(column.keys, f" {spelling} "))
        for spelling in spellings
    }
    whole: list[int] = []
    listing: list[int] = []
    partial: list[int] = []
    for spelling, codes in holding.items():
        for code, cell in zip(codes.to_pylist(), column.keys.take(codes).to_pylist(), strict=True):
            if cell.strip() == spelling:
                whole.append(code)
            elif len(codes) <= _MOST_ITEMISED and _lists(column.texts[code], spelling, phrase):
                listing.append(code)
            elif spelling == phrase and _may_be_meant(phrase, cell, column):
                partial.append(code)
    if whole:
        return 1.0, OneOf(column, tuple(sorted(whole + listing)))
    if listing:
        return LISTED, OneOf(column, tuple(sorted(listing + partial)), "item")
    return (0.76, OneOf(column, tuple(partial), "words")) if partial else None


def _lists(cell: str, spelling: str, phrase: str) -> bool:
    """ "Paris, France" lists France, and "W 3–1" lists a win."""
    if len(spelling) == 1:
        return spelling != phrase and bool(re.match(rf"{spelling},? ?\(?\d", cell, re.IGNORECASE))
    return spelling in map(key, _ITEM_BREAK.split(cell)) and not spelling.isdigit()


def _may_be_meant(phrase: str, cell: str, column: Column) -> bool:
    words = phrase.split()
    is_plain = all(word in known.FILLERS or word in CUES or word in known.COMMON_ADJECTIVES for word in words)
    has_loose_end = any(len(word) <= 4 and word in known.FILLERS for word in (words[0], words[-1]))
    if is_plain or has_loose_end or len(phrase) < 3 or any(f" {no} {phrase} " in cell for no in _NEGATIONS):
        return False
    # One word stands for a cell if it leads it or ends it, as in "Acme Ltd" and "Firmware Engineer".
    own = cell.split()
    is_key_word = len(own) <= _NAME_WORDS and phrase in (own[0], own[-1])
    return not column.is_about(known.REMARKS) and (len(words) > 1 or is_key_word)
