"""Questions that ask for the most or the least: of one row, or of the rows in each group."""

from dataclasses import replace

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.english.cues import Degree
from comboqa.read.exact.errors import AmbiguousError, DeclinedError
from comboqa.read.exact.grammar.counting import take_count
from comboqa.read.exact.grammar.defaults import (
    date_columns,
    degree_column,
    figure_column,
    points_up,
    quantity_column,
)
from comboqa.read.exact.grammar.mentions import ABSENT, Mention
from comboqa.read.exact.grammar.phrase import NOUNS, Phrase, the_one
from comboqa.read.exact.grammar.slots import (
    take_figure,
    take_function,
    take_places,
    take_shown,
    take_where,
    target_of,
)
from comboqa.read.exact.plans.combined import Agreed
from comboqa.read.exact.plans.conditions import OneOf, rows_meeting
from comboqa.read.exact.plans.measures import Function, Measure
from comboqa.read.exact.plans.operations import Extreme, Grouped, Plan, Shown
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.table import Table


def ranking(phrase: Phrase) -> Plan | None:
    tops = [each for each in phrase.all("end") if each.meaning in ("top", "bottom")]
    cue = phrase.first("most") or (tops[0] if tops and _has_order(phrase) else ABSENT)
    if not cue:
        return None
    degree = cue.degree or Degree(cue.meaning == "top", is_merit=True)
    places = take_places(phrase, cue)
    head, target = phrase.head_after(cue), target_of(phrase)
    is_tally = degree.is_bare or phrase.after(cue).is_a("count|often")
    outer = phrase.first("function")
    if outer and places[1] - places[0] > 1 and phrase.after(outer) is cue:
        raise AmbiguousError(f"a plan can list the “{cue.text}” rows, but not take their {outer.meaning}")
    _take_count_words(phrase, cue)
    phrase.remove(cue, *tops)
    function, is_often = take_function(phrase), bool(phrase.take("often"))
    asks_for_figure = target is head and not is_often and phrase.first("ask").key != "which"
    if asks_for_figure and (own := _own_figure(phrase, head)):
        return Extreme(Shown(own), own, points_up(degree, own), take_where(phrase), *places)
    shown = take_shown(phrase, target)
    if any(
        isinstance(each, OneOf) and each.column is shown.column and len(each.codes) == 1
        for each in phrase.conditions
    ):
        raise DeclinedError(f"only one value of {shown} is left to rank")
    head = ABSENT if head is target else head
    by = None if is_often else _take_ranked_by(phrase, cue, head, degree, is_tally)
    if by is None:
        measure = take_count(phrase, cue, head) if head.columns else Measure("count")
        counted = Grouped(shown, measure, degree.is_high, take_where(phrase, counts_rows=True), *places)
        may_be_rows = measure.function == "count_distinct" and not phrase.table.is_titled
        return Agreed(counted, replace(counted, measure=Measure("count"))) if may_be_rows else counted
    single = Extreme(shown, by, points_up(degree, by), take_where(phrase), *places)
    # "The largest order" is one row, whoever placed it.
    names_row = head.is_a("rows") and not is_tally and head.key not in known.MONEY
    return single if names_row and not function else _grouped(phrase.table, single, function)


def _has_order(phrase: Phrase) -> bool:
    """Whether "top" goes by a figure or a rank, and not by the place on the page."""
    table = phrase.table
    has_own_order = table.rank_column or any(column.is_money for column in table.columns)
    names_figure = any(each.names_amounts for each in phrase.all("column"))
    return names_figure or (bool(has_own_order) and not phrase.has("table"))


def _take_count_words(phrase: Phrase, cue: Mention) -> None:
    """ "The highest number of" and "how many floors has the tallest" count nothing themselves."""
    for count in phrase.all("count|much"):
        if phrase.before(count) is not cue and not phrase.after(count).names_amounts:
            raise DeclinedError(f"the plan cannot account for both “{count.text}” and “{cue.text}”")
        phrase.remove(count)


def _own_figure(phrase: Phrase, head: Mention) -> Column | None:
    """In "the highest price", the column that is asked for is also the one compared."""
    column = figure_column(head)
    others = {figure_column(each) for each in phrase.all("column")} - {None, column}
    if not column or column.is_identifier or others:
        return None
    phrase.used.add(column)
    return column


def _take_ranked_by(
    phrase: Phrase, cue: Mention, head: Mention, degree: Degree, is_tally: bool
) -> Column | None:
    """None if rows are counted: "the most orders"."""
    if is_tally and head.is_a(f"condition|{NOUNS}") and head.is_attached and not figure_column(head):
        if head.condition and head.condition.column.is_about(known.GOODS):
            return take_figure(phrase) or quantity_column(phrase.table)
        if head.key in known.ASKS_FOR_FIGURE or head.is_a("noun"):
            raise DeclinedError(f"no column holds a number of “{head.text}”")
        return take_figure(phrase) if head.key in ("time", "item") else None
    if degree.is_later is None and (column := take_figure(phrase, head)):
        return column
    if is_tally and not phrase.has("deed"):
        return None
    is_dated = degree.is_later is not None and any(column.is_date for column in head.columns)
    column = the_one(date_columns(phrase), head.text) if is_dated else degree_column(phrase, degree, cue.text)
    phrase.used.add(column)
    return column


def _grouped(table: Table, single: Extreme, function: Function | None) -> Plan:
    """ "The region with the highest sales" adds up each region's rows; "with the highest price" does not."""
    by, labels = single.by, single.shown.labels().take(rows_meeting(table, single.where)).drop_null()
    if by.is_date or len(labels.unique()) == len(labels):
        return single
    measure = Measure(function or "sum", by)
    grouped = Grouped(single.shown, measure, single.is_high, single.where, single.start, single.stop)
    if function:
        return grouped
    if by.is_about(known.NOT_ADDITIVE) or by.unit == "%":
        return single
    return grouped if by.is_about(known.ADDITIVE) else Agreed(grouped, single)
