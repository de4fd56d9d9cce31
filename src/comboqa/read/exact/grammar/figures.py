"""Questions that ask for a figure: a count, a total, an average or a share, perhaps for each group."""

import re

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.errors import AmbiguousError, DeclinedError, NoCalculationError
from comboqa.read.exact.grammar.counting import take_count
from comboqa.read.exact.grammar.defaults import amount_column
from comboqa.read.exact.grammar.mentions import Mention
from comboqa.read.exact.grammar.phrase import NOUNS, Phrase
from comboqa.read.exact.grammar.quantifiers import require_row_by_row
from comboqa.read.exact.grammar.slots import names_one_row, take_figure, take_function, take_shown, take_where
from comboqa.read.exact.plans.combined import Agreed, Share
from comboqa.read.exact.plans.conditions import OneOf, Present, Where, rows_meeting
from comboqa.read.exact.plans.measures import Measure
from comboqa.read.exact.plans.operations import Figure, Grouped, Plan, Shown
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.table import Table

_NEARLY_UNIQUE = 0.8
_SEVERAL = re.compile(r"[,;/]| and |(?:\S+ ){5}")


def figure(phrase: Phrase) -> Plan | None:
    table, is_distinct = phrase.table, phrase.has("distinct")
    says_per = phrase.first("each").key == "per"
    group = _take_group(phrase)
    cue = phrase.first("count") or phrase.first("much") or phrase.first("function")
    if not cue:
        column = take_figure(phrase) if group else None
        return Grouped(group, Measure("sum", column), None, take_where(phrase)) if group and column else None
    head, is_bare = phrase.head_after(cue), cue.is_a("much") and not phrase.has("function")
    measure = _take_measure(phrase, cue, head)
    where = take_where(phrase, counts_rows=measure.is_count)
    if group and not names_one_row(table, where):
        is_additive = measure.column and measure.column.is_about(known.ADDITIVE)
        if measure.function == "mean" and is_additive and says_per and not phrase.has("rows"):
            raise AmbiguousError(
                f"it could mean the average row for each value of {group}, or the average total"
            )
        return Grouped(group, measure, None, where)
    # The cell may hold the figure, or a list of the things that are counted.
    if (measure.column or head.is_a("noun")) and names_one_row(table, where):
        raise NoCalculationError
    if is_bare and _asks_for_one(phrase, measure):
        if len(rows_meeting(table, where)) == 1:
            raise NoCalculationError
        raise AmbiguousError("it asks about one thing, and several rows fit. Ask for a total or an average")
    _require_rows(table, where)
    plan = Figure(measure, where)
    if measure.function != "count_distinct" or not measure.column:
        return plan
    require_row_by_row(phrase, measure.column)
    return plan if is_distinct else _count_of_values(table, plan, measure.column)


def share(phrase: Phrase) -> Plan | None:
    cue = phrase.first("share")
    if not cue:
        return None
    head = phrase.after(cue)
    phrase.remove(cue)
    column, stated = take_figure(phrase), phrase.all("condition")
    # In "what share of East orders are late", the whole is the East's orders.
    if len(stated) > 1 and head is not stated[0] and not stated[-1].follows(known.AUXILIARIES):
        raise DeclinedError("it is not clear which of the conditions make up the whole")
    measure = Measure("sum", column) if column else Measure("count")
    where = take_where(phrase, counts_rows=not column)
    if not where or (column and column.unit == "%"):
        raise NoCalculationError
    return Share(Figure(measure, where), Figure(measure, where[:-1]))


def _take_measure(phrase: Phrase, cue: Mention, head: Mention) -> Measure:
    following = phrase.after(cue)
    function = take_function(phrase) or "sum"
    phrase.remove(cue)
    if cue.is_a("count") and function == "sum":
        return take_count(phrase, cue, head)
    if column := take_figure(phrase, head):
        return Measure(function, column)
    # "Total orders" is a count, where "total expenses" and "the sum of the orders" are money.
    is_total_of = cue.key == "total of" or following.follows({"for", "of"})
    has_money = any(column.is_money for column in phrase.table.columns)
    is_money = (
        head.key in known.MONEY | {"purchase"}
        or cue.key.startswith(("sum", "how"))
        or (is_total_of and has_money)
    )
    is_countable = head.is_plural and (head.is_a("rows") or not phrase.table.measures)
    if function == "sum" and head.is_a(NOUNS) and is_countable and not is_money:
        return take_count(phrase, cue, head)
    if cue.is_a("count"):
        raise DeclinedError(f"a plan cannot take the {function} of a number of rows")
    if head.is_a("noun|column"):
        raise DeclinedError(f"no column holds figures for “{head.text}”")
    return Measure(function, amount_column(phrase.table, cue.text))


def _asks_for_one(phrase: Phrase, measure: Measure) -> bool:
    """As "how much is a hammer" does, and "how much is neutering" in a price list."""
    conditions, column = phrase.all("condition"), measure.column
    is_price = column and column.is_about(known.PRICE - known.ADDITIVE) and not phrase.has("deed")
    is_one_thing = is_price and any(not each.is_plural and " and " not in each.text for each in conditions)
    return bool(is_one_thing) or any(each.lead[-1:] in (("a",), ("an",)) for each in conditions)


def _take_group(phrase: Phrase) -> Shown | None:
    """The column after "per" or "by", for a figure of each of its values."""
    for mention in phrase.all("column"):
        cue = phrase.before(mention)
        if (cue.is_a("each") or mention.lead == ("by",)) and not mention.names_amounts:
            if cue.is_a("each"):
                phrase.remove(cue)
            shown = take_shown(phrase, mention)
            return shown if shown.grain or not shown.column.is_unique else None
    phrase.take("each rows")
    return None


def _count_of_values(table: Table, plan: Figure, column: Column) -> Plan:
    """ "How many authors", where the question does not say "different"."""
    cells = column.cells.take(rows_meeting(table, plan.where))
    if len(cells) == 1 and column.is_text and not column.is_identifier and _SEVERAL.search(cells[0].as_py()):
        raise AmbiguousError(f"the one cell under {column.name} that fits may hold several")
    if table.is_titled or (not plan.where and len(column.texts) < _NEARLY_UNIQUE * len(table)):
        return plan
    # Where no title says what a row is, two rows with one name may be one thing twice, or two things.
    filled = (Present(column),) if column.filled.false_count else ()
    return Agreed(plan, Figure(Measure("count"), plan.where + filled))


def _require_rows(table: Table, where: Where) -> None:
    """When words were matched to a part of some cells and nothing is left, the match is the likely cause."""
    guessed = [each for each in where if isinstance(each, OneOf) and not each.is_whole]
    if guessed and not len(rows_meeting(table, where)):
        raise DeclinedError(f"no row where {guessed[0]} meets the other conditions")
