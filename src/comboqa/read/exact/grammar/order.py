"""First and last: by date where the table has dates, and otherwise by the place on the page."""

import pyarrow.compute as pc

from comboqa.read.exact.errors import DeclinedError
from comboqa.read.exact.grammar.defaults import date_columns
from comboqa.read.exact.grammar.mentions import Mention
from comboqa.read.exact.grammar.phrase import Phrase
from comboqa.read.exact.grammar.slots import take_places, take_shown, take_where, target_of
from comboqa.read.exact.plans.combined import Agreed
from comboqa.read.exact.plans.conditions import Compared, Condition, Rows
from comboqa.read.exact.plans.operations import Extreme, Plan, Position
from comboqa.read.exact.tables.column import Column

_LEADING_COLUMNS = 3


def direction(phrase: Phrase) -> int:
    """1 if the rows run from first to last, -1 if from last to first, and 0 if their dates are mixed."""
    column = time_column(phrase)
    if not column:
        return 1
    steps = pc.pairwise_diff(column.values.drop_null())
    rises, falls = (pc.any(test(steps, 0)).as_py() for test in (pc.greater, pc.less))
    return 1 if not falls else -1 if not rises else 0


def read_leading_rows(phrase: Phrase) -> None:
    """ "The average of the top 5" puts a condition on a figure."""
    is_ranked = phrase.has("most") or any(each.lead[-1:] == ("by",) for each in phrase.all("column"))
    if phrase.has("count|function") and not is_ranked:
        phrase.rewrite("end number", _leading_rows)


def by_order(phrase: Phrase) -> Plan | None:
    cue, target = phrase.first("end") or phrase.first("ordinal"), target_of(phrase)
    if not cue or phrase.has("function") or (phrase.has("count|much") and not target.names_amounts):
        return None
    if cue.meaning in ("top", "bottom") and not phrase.has("table"):
        raise DeclinedError(f"no column says what “{cue.text}” refers to")
    places = take_places(phrase, cue)
    is_last, runs, dates = cue.meaning in ("last", "bottom"), direction(phrase), time_column(phrase)
    head, rank = phrase.after(cue), phrase.table.rank_column
    is_ranked = rank and head is not target and any(rank in each.columns for each in phrase.all("column"))
    if head.is_attached:
        phrase.used.update(head.columns)
    phrase.used.update([dates] if dates else [])
    phrase.remove(cue, *phrase.all("count|much"))
    shown, where = take_shown(phrase, target), take_where(phrase)
    if dates and not runs:
        return Extreme(shown, dates, is_last, where, *places)
    position = Position(shown, is_last == (runs > 0), where, *places)
    return Agreed(position, Extreme(shown, rank, is_last, where, *places)) if rank and is_ranked else position


def time_column(phrase: Phrase) -> Column | None:
    """The dates that put the rows in order, unless the question asks how they are listed."""
    columns = date_columns(phrase)
    if phrase.has("table") or len(columns) != 1 or not columns[0].has_years:
        return None
    table, column = phrase.table, columns[0]
    is_named = any(column in each.columns for each in phrase.all("column"))
    is_main = len(column.words) == 1 or column.is_about(table.subjects | {"date"})
    return column if is_named or is_main or column in table.columns[:_LEADING_COLUMNS] else None


def _leading_rows(phrase: Phrase, end: Mention, number: Mention) -> Condition | None:
    table, count = phrase.table, int(number.number)
    if end.meaning == "top" and table.rank_column:
        return Compared(table.rank_column, "<=", count)
    if end.meaning not in ("first", "last") or phrase.conditions or direction(phrase) != 1:
        return None
    start = 0 if end.meaning == "first" else len(table) - count
    return Rows(table.name_column, start, start + count, f"among the {end.meaning} {count}")
