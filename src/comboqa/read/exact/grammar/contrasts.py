"""Questions that set two things against each other: which is more, by how much, or whether one is."""

from itertools import combinations
from typing import NamedTuple

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.english.cues import Degree
from comboqa.read.exact.errors import DeclinedError
from comboqa.read.exact.grammar.defaults import degree_column, points_up
from comboqa.read.exact.grammar.mentions import ABSENT
from comboqa.read.exact.grammar.phrase import Phrase
from comboqa.read.exact.grammar.slots import take_figure, take_function, take_where
from comboqa.read.exact.grammar.value_conditions import combine_conditions
from comboqa.read.exact.plans.combined import Contrast
from comboqa.read.exact.plans.conditions import Condition, is_point, rows_meeting
from comboqa.read.exact.plans.measures import Function, Measure
from comboqa.read.exact.plans.operations import Figure, Plan
from comboqa.read.exact.tables.column import Column

_UNCLEAR = "it is not clear which two things are compared"


class _Side(NamedTuple):
    name: str
    figure: Figure


def contrast(phrase: Phrase) -> Plan | None:
    ends = [each for each in phrase.all("end") if each.meaning in ("first", "last")]
    cue = phrase.first("more") or phrase.first("most") or next(iter(ends), ABSENT)
    is_gap = phrase.has("difference") or phrase.has("count|much more")
    is_choice = cue and (
        phrase.has("condition or condition") or phrase.has("between condition and condition")
    )
    is_claim = phrase.is_yes_no and phrase.has("more") and phrase.has("than")
    if not (is_gap or is_choice or is_claim):
        return None
    degree = cue.degree or Degree(cue.meaning != "first", is_later=cue.meaning == "last" if cue else None)
    asked = phrase.after(phrase.first("ask"))
    pair = _take_pair(phrase)
    names_kind = asked.is_a("column") and asked.is_attached and not asked.names_amounts
    if pair and names_kind and not is_gap and (own := pair[0][1].column) not in asked.columns:
        raise DeclinedError(f"it asks for “{asked.text}”, and compares values of {own.name}")
    either = phrase.take("more or more")
    head = ABSENT if either else phrase.after(cue)
    phrase.remove(cue, *phrase.all("difference|than|or|between|count|much"))
    function, column = take_function(phrase), take_figure(phrase, head)
    if pair:
        if not column and not degree.is_bare:
            column = degree_column(phrase, degree, cue.text)
        one, other = _two_values(phrase, pair, column, _function(column, degree, function))
    else:
        one, other = _two_columns(phrase, column, function or "sum")
    if is_gap:
        return Contrast(one.figure, other.figure, None)
    if either:
        outcomes = either[0].text, "", either[2].text
    else:
        outcomes = ("yes", "no", "no") if is_claim else (one.name, "", other.name)
    return Contrast(one.figure, other.figure, outcomes if points_up(degree, column) else outcomes[::-1])


def _take_pair(phrase: Phrase) -> list[tuple[str, Condition]]:
    """Two values of one column, with the question's words for them."""
    points = [
        (each, each.condition) for each in phrase.mentions if each.condition and is_point(each.condition)
    ]
    pairs = [(one, two) for one, two in combinations(points, 2) if one[1].column is two[1].column]
    if not pairs:
        return []
    (first, _), (second, _) = pairs[0]
    if len(pairs) > 1 or (phrase.after(first) is second and second.is_attached):
        raise DeclinedError(_UNCLEAR)
    phrase.remove(first, second)
    return [(mention.text, condition) for mention, condition in pairs[0]]


def _function(column: Column | None, degree: Degree, asked: Function | None) -> Function | None:
    """How the rows of one side become one figure. None if they cannot."""
    if column and column.is_date:
        return "max" if points_up(degree, column) else "min"
    return asked or (None if column and column.is_about(known.NOT_ADDITIVE) else "sum")


def _two_values(
    phrase: Phrase, pair: list[tuple[str, Condition]], column: Column | None, function: Function | None
) -> list[_Side]:
    phrase.used.update([pair[0][1].column, *([column] if column else [])])
    combine_conditions(phrase)
    where = take_where(phrase, counts_rows=not column)
    sizes = [len(rows_meeting(phrase.table, (condition, *where))) for _, condition in pair]
    if not min(sizes) if column else max(sizes) <= 1:
        raise DeclinedError("no column says by what the two are compared")
    if column and not function and max(sizes) > 1:
        raise DeclinedError(f"several rows fit. Ask for the average or the total {column.name}")
    measure = Measure(function or "sum", column) if column else Measure("count")
    return [_Side(_name(phrase, words, own), Figure(measure, (own, *where))) for words, own in pair]


def _two_columns(phrase: Phrase, column: Column | None, function: Function) -> list[_Side]:
    other = take_figure(phrase)
    if not column or not other or other is column:
        raise DeclinedError(_UNCLEAR)
    where = take_where(phrase)
    return [_Side(each.name, Figure(Measure(function, each), where)) for each in (column, other)]


def _name(phrase: Phrase, words: str, condition: Condition) -> str:
    """As the table spells it, if it is one cell."""
    cells = condition.column.labels.take(rows_meeting(phrase.table, [condition])).unique()
    return str(cells[0].as_py()) if len(cells) == 1 and not condition.column.has_months else words
