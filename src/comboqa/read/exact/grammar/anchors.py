"""Questions that go by another row: "more than Lyon", "the same age as Ann", "the one after Porto"."""

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.errors import DeclinedError
from comboqa.read.exact.grammar.defaults import degree_column, figure_column, points_up
from comboqa.read.exact.grammar.mentions import Mention
from comboqa.read.exact.grammar.order import direction, time_column
from comboqa.read.exact.grammar.phrase import Phrase, the_one
from comboqa.read.exact.grammar.slots import take_shown, take_where, target_of
from comboqa.read.exact.grammar.value_conditions import combine_conditions
from comboqa.read.exact.plans.conditions import Compared, Condition, Joined, Not, OneOf, Rows, rows_meeting
from comboqa.read.exact.plans.operations import Plan, Position, Shown


def read_anchored_conditions(phrase: Phrase) -> None:
    phrase.rewrite("more column? than condition", _than_row)
    phrase.rewrite("same count? column condition", _as_row)


def neighbour(phrase: Phrase) -> Plan | None:
    """The row next to another. Where more rows are asked for, they become a condition."""
    found = phrase.find("side column|rows|noun? condition")
    if not found or found[0].meaning in ("since", "until") or not found[2].condition:
        return None
    side, _, anchor = found
    own, table = found[2].condition.column, phrase.table
    is_after, row = side.meaning in ("after", "below"), _take_row(phrase, anchor)
    start, stop = (row + 1, len(table)) if is_after else (0, row)
    beyond: Condition = Rows(own, start, stop, f"{'after' if is_after else 'before'} “{anchor.text}”")
    dates = time_column(phrase) if side.meaning in ("before", "after") and direction(phrase) != 1 else None
    if dates and (when := dates.values[row].as_py()):
        beyond = Compared(dates, ">" if is_after else "<", when)
    phrase.condense(found, beyond)
    target = target_of(phrase)
    wants_several = phrase.has("count|much|function|most|only") or target.is_plural
    if dates and not (wants_several and isinstance(beyond, Compared)):
        raise DeclinedError(f"the rows are not in order of date, so “{side.text}” is unclear")
    if wants_several:
        return None
    nearest = [each for each in phrase.all("end") if (each.meaning == "first") == is_after]
    phrase.remove(*phrase.all("next"), *nearest)
    combine_conditions(phrase)
    is_like_anchor = own.is_text and not target.columns and target.meaning not in ("when", "where")
    shown = Shown(own) if is_like_anchor else take_shown(phrase, target)
    return Position(shown, not is_after, take_where(phrase))


def _than_row(
    phrase: Phrase, more: Mention, mention: Mention, _: Mention, anchor: Mention
) -> Condition | None:
    if not more.degree:
        return None
    column = figure_column(mention) if mention else degree_column(phrase, more.degree, more.text)
    if not column or (bound := column.values[_take_row(phrase, anchor)].as_py()) is None:
        return None
    return Compared(column, ">" if points_up(more.degree, column) else "<", bound)


def _as_row(phrase: Phrase, _: Mention, __: Mention, mention: Mention, anchor: Mention) -> Condition | None:
    if not anchor.condition or anchor.lead[:1] != ("as",):
        return None
    column = the_one(mention.columns, mention.text)
    same = OneOf(column, (column.codes[_take_row(phrase, anchor)].as_py(),))
    return Joined((same, Not(anchor.condition)), "and")


def _take_row(phrase: Phrase, anchor: Mention) -> int:
    """The conditions that follow describe the same row, as in "Ann of Sales", and are used up."""
    described = [anchor.condition] if anchor.condition else []
    while (following := phrase.after(anchor)).condition and set(following.lead) <= known.PREPOSITIONS:
        if not len(rows_meeting(phrase.table, [*described, following.condition])):
            break
        described.append(following.condition)
        phrase.remove(following)
    rows = rows_meeting(phrase.table, described)
    if len(rows) != 1:
        raise DeclinedError(f"“{anchor.text}” fits {len(rows):,} rows, where one is needed")
    return int(rows[0].as_py())
