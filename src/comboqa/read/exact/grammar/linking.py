"""Which columns, cells or rows of a table some words of a question name, and how surely."""

import re
from collections.abc import Sequence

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
_NEGATIONS = (" not", " non", " no", " un")
_PARTICLES = ("of", "the", "in", "for", "to", "by", "per", "a")
_DECORATIONS = known.NAME | {"total", "number", "of", "no", "#", "the", "in", "is"}
"""A header means the same without these."""
_NAME_WORDS = 6
"""A cell with more words is prose. One word in it does not put its row in a class."""
_MOST_ITEMISED = 2_000


def columns_named(phrase: str, table: Table) -> tuple[float, tuple[Column, ...]]:
    """The closeness of the best-fitting headers, from 0 to 1, and their columns."""
    words = tuple(phrase.split())
    if not words:
        return 0.0, ()
    joined, said = "".join(words), [word for word in words if word not in ("of", "the")]
    has_loose_end = words[0] in ("of", "the") or words[-1] in _PARTICLES

    def closeness(column: Column) -> float:
        if words == column.all_words or joined == "".join(column.words):
            return 1.0
        if has_loose_end or not column.words:
            return 0.75 * column.is_about(known.ATTRIBUTES.get(phrase, ()))
        return max(_word_for_word(said, column), 0.72 * _is_paraphrase(phrase, column))

    scores = [closeness(column) for column in table.columns]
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
    return () if not table.subjects.isdisjoint(known.kin(phrase)) else None


def cells_named(phrase: str, table: Table) -> tuple[float, tuple[OneOf, ...]]:
    """In each column, the cells that are the phrase; failing any, those that list it, or else contain it."""
    if not phrase:
        return 0.0, ()
    is_season = bool(_SEASON.fullmatch(phrase))
    columns = [column for column in table.columns if not column.is_measure and column.is_date <= is_season]
    found = [match for column in columns if (match := _cells(phrase, column))]
    best = max((weight for weight, _ in found), default=0.0)
    return best, tuple(cells for weight, cells in found if weight == best or weight >= LISTED)


def _word_for_word(said: Sequence[str], column: Column) -> float:
    """A header's last word says what it holds, so "price" is "Unit price" sooner than "unit" is."""
    if len(said) > len(column.all_words):
        return 0.0
    core = [word for word in column.words if word not in _DECORATIONS] or list(column.words)
    if sorted(map(root, said)) in (sorted(map(root, core)), sorted(map(root, column.words))):
        return 0.93 if sorted(said) in (sorted(core), sorted(column.words)) else SAME_ROOT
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
    return own in known.kin(word) or is_shortened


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
    return not known.kin(phrase, known.UNITS).isdisjoint(column.unit_words)


def _cells(phrase: str, column: Column) -> tuple[float, OneOf] | None:
    whole: list[int] = []
    listing: list[int] = []
    partial: list[int] = []
    for spelling in known.kin(phrase, known.CELL_FAMILIES):
        holding = column.holding(spelling)
        may_be_part = bool(holding) and spelling == phrase and _may_be_part(phrase, column)
        for code, cell in holding:
            if cell == f" {spelling} ":
                whole.append(code)
            elif len(holding) <= _MOST_ITEMISED and _lists(column.texts[code], spelling, phrase):
                listing.append(code)
            elif may_be_part and _stands_for(phrase, cell):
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


def _may_be_part(phrase: str, column: Column) -> bool:
    """Whether the words are telling enough to pick out the longer cells that hold them."""
    words = phrase.split()
    is_plain = all(word in known.FILLERS or word in CUES or word in known.COMMON_ADJECTIVES for word in words)
    has_loose_end = any(len(word) <= 4 and word in known.FILLERS for word in (words[0], words[-1]))
    return not (is_plain or has_loose_end or len(phrase) < 3 or column.is_about(known.REMARKS))


def _stands_for(phrase: str, cell: str) -> bool:
    """One word stands for a cell if it leads it or ends it, as in "Acme Ltd" and "Firmware Engineer"."""
    if any(before.endswith(_NEGATIONS) for before in cell.split(f" {phrase} ")[:-1]):
        return False
    own = cell.split()
    return " " in phrase or (len(own) <= _NAME_WORDS and phrase in (own[0], own[-1]))
