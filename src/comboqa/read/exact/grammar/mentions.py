"""What a stretch of a question may stand for: a column, some cells, a number, a date, or a cue word."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import date

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.english.cues import CUES, DEGREES, NUMBER_WORDS, ORDINALS, Degree
from comboqa.read.exact.english.words import is_plural, key
from comboqa.read.exact.grammar.linking import SAME_ROOT, cells_named, columns_named, rows_named
from comboqa.read.exact.plans.conditions import Condition, OneOf
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.dates import Period, read_period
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
_SHORT_WORD = 3


@dataclass(frozen=True, eq=False)
class Mention:
    role: str
    """"column", "value", "number", "date", "rows", "condition", "unknown", or the role of a cue."""
    text: str
    meaning: str = ""
    columns: tuple[Column, ...] = ()
    """The columns that it may name; for "rows", the one that identifies them."""
    cells: tuple[OneOf, ...] = ()
    number: float = 0.0
    period: Period | None = None
    degree: Degree | None = None
    condition: Condition | None = None
    lead: tuple[str, ...] = ()
    """The filler words just before it."""

    def is_a(self, roles: str) -> bool:
        """Whether it has one of these roles, such as "rows|noun"."""
        return self.role in roles.split("|")

    def follows(self, words: Iterable[str]) -> bool:
        return not set(self.lead).isdisjoint(words)

    @property
    def key(self) -> str:
        return key(self.text)

    @property
    def is_plural(self) -> bool:
        return is_plural(self.text)

    @property
    def is_attached(self) -> bool:
        """Whether it comes straight after the mention before, as "orders" does in "late orders"."""
        return bool(self.role) and not self.lead

    @property
    def names_numbers(self) -> bool:
        return any(column.is_number for column in self.columns)

    @property
    def names_amounts(self) -> bool:
        return any(column.is_measure for column in self.columns)

    def __bool__(self) -> bool:
        return bool(self.role)


ABSENT = Mention("", "")
"""Stands for a mention that is not there. It is false."""


def readings(question: str, table: Table, today: date) -> list[list[Mention]]:
    """The likeliest ways to cut the question into mentions, best first. Longer and surer matches win."""
    tokens = list(_TOKEN.finditer(question))
    best: list[list[tuple[float, tuple[Mention, ...]]]] = [[(0.0, ())], *([] for _ in tokens)]
    for start, first in enumerate(tokens):
        so_far = _likeliest(best[start])
        before = key(tokens[start - 1][0]) if start else ""
        for stop in range(start + 1, min(start + _LONGEST_SPAN, len(tokens)) + 1):
            text = question[first.start() : tokens[stop - 1].end()]
            found = list(_meanings(text, before, table, today))
            if stop == start + 1 and not found:
                found = [(0.0, Mention("unknown", text))]
            size = (stop - start) * 1.25 - 0.25
            best[stop] += [
                (score + weight * size, (*mentions, mention))
                for score, mentions in so_far
                for weight, mention in found
            ]
    return [_without_fillers(mentions) for _, mentions in _likeliest(best[-1])]


def _likeliest(scored: list[tuple[float, tuple[Mention, ...]]]) -> list[tuple[float, tuple[Mention, ...]]]:
    ranked = sorted(scored, key=lambda each: -each[0])[:_READINGS]
    return [each for each in ranked if each[0] >= ranked[0][0] - _MARGIN]


def _meanings(text: str, before: str, table: Table, today: date) -> Iterator[tuple[float, Mention]]:
    """With how sure each is. Words that name cells are never also filler, which would drop a condition."""
    words = key(text)
    cue, is_filler = _cue(text, words, before), words in known.FILLERS
    weight, cells = cells_named(words, table)
    if cells and (cue or is_filler) and (len(words) <= _SHORT_WORD or weight < 1):
        # "IN" is a state, and so is the "or" of "state or".
        cells = tuple(each for each in cells if _is_quoted(text, before, each))
    # "Last year" is the calendar's, and "the last year" the table's.
    is_of_table = words.startswith(("last ", "next ")) and before in ("the", "their", "his", "her", "its")
    literal = None if is_of_table and "quarter" not in words else _literal(text, words, table, today)
    if literal:
        yield 0.97, replace(literal, cells=cells if weight >= 0.9 or literal.period else ())
    if cells and (not literal or (weight == 1 and literal.role == "date")):
        yield weight, Mention("value", text, cells=cells)
    if cue:
        yield (1.02 if cue.role in ("ask", "end", "not", "or", "and") else 0.95), replace(cue, cells=cells)
    closeness, columns = columns_named(words, table)
    # "How many times" counts rows, and so does "how many shipments", whatever Time and Shipped hold.
    is_noun = text.casefold() == "times" or (closeness == SAME_ROOT and is_plural(text))
    is_other = is_noun or (closeness < 1 and (cue or literal)) or (is_filler and len(words) <= _SHORT_WORD)
    if columns and not is_other:
        yield closeness - 0.01, Mention("column", text, columns=columns)
    # In "sales-2024.csv" without dates, 2024 is the table itself.
    is_title_year = literal and not literal.period and words in table.title_words and table.is_titled
    if not cue and (not literal or is_title_year) and not (cells and weight >= 0.9):
        if (identifiers := rows_named(words, table)) is not None:
            yield 0.85, Mention("rows", text, columns=identifiers)
        elif words in known.DEEDS:
            yield 0.6, Mention("deed", text)
        elif is_filler:
            yield 0.82, Mention("filler", text)


def _is_quoted(text: str, before: str, cells: OneOf) -> bool:
    is_capitals = text.isupper() and len(text) > 1 and cells.column.texts[cells.codes[0]] == text
    is_labelled = (before,) == cells.column.words[-1:] and text[0].isupper()
    return cells.is_whole and (is_capitals or is_labelled or (before, text) == ("the", "us"))


def _cue(text: str, words: str, before: str) -> Mention | None:
    is_verb = words == "mean" and before not in ("", "the", "a", "their", "its")
    if is_verb or (before == "at" and words in ("least", "most")):
        return None
    if found := DEGREES.get(words):
        return Mention(found[0], text, degree=found[1])
    role, meaning = CUES.get(words or text, ("", ""))
    return Mention(role, text, meaning, number=float(meaning == "first")) if role else None


def _literal(text: str, words: str, table: Table, today: date) -> Mention | None:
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
