"""Cutting a question into mentions, in the few likeliest ways."""

import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import date
from functools import lru_cache
from typing import NamedTuple

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.english.cues import CUES, DEGREES, NUMBER_WORDS, ORDINALS
from comboqa.read.exact.english.words import is_plural, key
from comboqa.read.exact.grammar.linking import LISTED, SAME_ROOT, cells_named, columns_named, rows_named
from comboqa.read.exact.grammar.mentions import Mention
from comboqa.read.exact.plans.conditions import OneOf
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.dates import read_period
from comboqa.read.exact.tables.numbers import SCALES, read_clock, read_figure
from comboqa.read.exact.tables.table import Table

_TOKEN = re.compile(
    r"(?<![\w-])-?[$€£¥₹]?(?:(?<![\w.])\.)?\d(?:[\d.,:/–'-]*\d)?\w*%?"
    r"|\w+(?:['’]\w+|\(s\)|[+#]+(?!\w))*|[<>]=?|[=≤≥%#&$€£]"
)
_LONGEST_SPAN = 12
_READINGS = 12
_MARGIN = 0.45
"""Readings that score this much less than the best are not tried."""
_CLOSE = 0.76
_SHORT_WORD = 3
_DETERMINERS = ("the", "their", "his", "her", "its")


class _Span(NamedTuple):
    """Some words of the question, one after another."""

    text: str
    words: str
    """The key of the text."""
    before: str
    """The key of the word before."""


def readings(question: str, table: Table, today: date) -> list[list[Mention]]:
    """The likeliest ways to cut the question into mentions, best first. Longer and surer matches win."""
    spans = _spans(question)
    best: list[list[tuple[float, tuple[Mention, ...]]]] = [[(0.0, ())], *([] for _ in spans)]
    for start, starting_here in enumerate(spans):
        so_far = _likeliest(best[start])
        for length, span in enumerate(starting_here, 1):
            found = list(_meanings(span, table, today))
            if length == 1 and not found:
                found = [(0.0, Mention("unknown", span.text))]
            best[start + length] += [
                (score + weight * (length * 1.25 - 0.25), (*mentions, mention))
                for score, mentions in so_far
                for weight, mention in found
            ]
    return [_without_fillers(mentions) for _, mentions in _likeliest(best[-1])]


@lru_cache(maxsize=32)
def _spans(question: str) -> list[list[_Span]]:
    """For each word, those that start with it, shortest first. One question is put to many tables."""
    tokens = list(_TOKEN.finditer(question))
    spans = []
    for start, first in enumerate(tokens):
        before = key(tokens[start - 1][0]) if start else ""
        texts = (question[first.start() : last.end()] for last in tokens[start : start + _LONGEST_SPAN])
        spans.append([_Span(text, key(text), before) for text in texts])
    return spans


def _likeliest(scored: list[tuple[float, tuple[Mention, ...]]]) -> list[tuple[float, tuple[Mention, ...]]]:
    ranked = sorted(scored, key=lambda each: -each[0])[:_READINGS]
    return [each for each in ranked if each[0] >= ranked[0][0] - _MARGIN]


def _meanings(span: _Span, table: Table, today: date) -> Iterator[tuple[float, Mention]]:
    """With how sure each is. Words that name cells are never also filler, which would drop a condition."""
    text, words, before = span
    cue, literal = _cue(span, table), _literal(span, table, today)
    weight, cells = cells_named(words, table)
    if (cue or words in known.FILLERS) and (len(words) <= _SHORT_WORD or weight < 1):
        # "IN" is a state, and so is the "or" of "state or".
        cells = tuple(each for each in cells if _is_quoted(text, before, each))
    if cue and cue.is_a("function") and text.islower():
        # "Total" may be a customer, but "total" is a sum.
        cells = ()
    is_cell = bool(cells) and weight >= LISTED
    if literal:
        yield 0.97, replace(literal, cells=cells if is_cell or literal.period else ())
    if cells and (not literal or (weight == 1 and literal.is_a("date"))):
        yield weight, Mention("value", text, cells=cells, is_loose=not is_cell)
    if cue:
        yield (1.02 if cue.is_a("ask|end|not|or|and") else 0.95), replace(cue, cells=cells)
    closeness, columns = _columns(span, table)
    if columns and (closeness == 1 or not (cue or literal)):
        yield closeness - 0.01, Mention("column", text, columns=columns, is_loose=closeness < _CLOSE)
    # In "sales-2024.csv" without dates, 2024 is the table itself.
    is_title_year = literal and not literal.period and words in table.title_words and table.is_titled
    if not cue and not is_cell and (not literal or is_title_year):
        yield from _plain_meaning(span, table, is_column=bool(columns))


def _columns(span: _Span, table: Table) -> tuple[float, tuple[Column, ...]]:
    text, words, _ = span
    closeness, columns = columns_named(words, table)
    # "How many times" counts rows, and so does "how many shipments", whatever Time and Shipped hold.
    names_rows = text.casefold() == "times" or (closeness == SAME_ROOT and is_plural(text))
    is_too_slight = words in known.FILLERS and len(words) <= _SHORT_WORD
    return closeness, () if names_rows or is_too_slight else columns


def _plain_meaning(span: _Span, table: Table, is_column: bool) -> Iterator[tuple[float, Mention]]:
    """As a word that narrows nothing."""
    text, words, _ = span
    if (identifiers := rows_named(words, table)) is not None:
        # "Sales" is the money sooner than the rows.
        yield (0.7 if words in known.MONEY else 0.85), Mention("rows", text, columns=identifiers)
    elif words in known.DEEDS:
        yield 0.6, Mention("deed", text)
    # "Shipped to" and "earn" say nothing, unless Shipped is a status or there is a Salary.
    elif words in known.FILLERS and not (" " in words and cells_named(words.split()[0], table)[0] == 1):
        yield (0.74 if is_column else 0.82), Mention("filler", text)


def _is_quoted(text: str, before: str, cells: OneOf) -> bool:
    is_capitals = text.isupper() and len(text) > 1 and cells.column.texts[cells.codes[0]] == text
    is_labelled = (before,) == cells.column.words[-1:] and text[0].isupper()
    return cells.is_whole and (is_capitals or is_labelled or (before, text) == ("the", "us"))


def _cue(span: _Span, table: Table) -> Mention | None:
    text, words, before = span
    is_header = words == "amount of" and any(column.is_about({"amount"}) for column in table.columns)
    is_verb = words == "mean" and before not in ("", "a", *_DETERMINERS)
    if is_header or is_verb or (before == "at" and words in ("least", "most")):
        return None
    if found := DEGREES.get(words):
        return Mention(found[0], text, degree=found[1])
    role, meaning = CUES.get(words or text, ("", ""))
    return Mention(role, text, meaning, number=float(meaning == "first")) if role else None


def _literal(span: _Span, table: Table, today: date) -> Mention | None:
    text, words, before = span
    # "Last year" is the calendar's, and "the last year" the table's.
    if words.startswith(("last ", "next ")) and before in _DETERMINERS and "quarter" not in words:
        return None
    if text == "may" and before not in known.PREPOSITIONS | CUES.keys():
        return None
    if words in ORDINALS or re.fullmatch(r"\d+(st|nd|rd|th)", words):
        return Mention("ordinal", text, number=ORDINALS.get(words) or int(words[:-2]))
    period = read_period(text.casefold(), today) if any(column.is_date for column in table.columns) else None
    count, _, scale = text.casefold().partition(" ")
    figure = read_figure(f"{NUMBER_WORDS[count]} {scale}".strip() if count in NUMBER_WORDS else text)
    is_in_unit = figure and (
        not figure[1].isalpha() or any(figure[1] == each.unit for each in table.measures)
    )
    if figure and is_in_unit and (not scale or scale in SCALES):
        return Mention("number", text, figure[1], number=figure[0], period=period)
    if (seconds := read_clock(text)) is not None:
        return Mention("number", text, ":", number=seconds)
    return Mention("date", text, period=period) if period else None


def _without_fillers(mentions: tuple[Mention, ...]) -> list[Mention]:
    kept: list[Mention] = []
    lead: list[str] = []
    for mention in mentions:
        if mention.role == "filler":
            lead += key(mention.text).split()
        else:
            kept.append(replace(mention, lead=tuple(lead)))
            lead = []
    return kept
