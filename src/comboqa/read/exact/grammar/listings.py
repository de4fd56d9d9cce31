"""Questions that ask for the rows that meet some conditions."""

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.errors import DeclinedError, NoCalculationError
from comboqa.read.exact.grammar.mentions import Mention
from comboqa.read.exact.grammar.phrase import Phrase
from comboqa.read.exact.grammar.quantifiers import require_row_by_row
from comboqa.read.exact.grammar.slots import take_shown, take_where, target_of
from comboqa.read.exact.plans.conditions import During, Where, is_point, rows_meeting
from comboqa.read.exact.plans.measures import Measure
from comboqa.read.exact.plans.operations import Extreme, Figure, Listing, Plan, Shown


def listing(phrase: Phrase) -> Plan:
    if phrase.is_yes_no:
        return _choice(phrase)
    target = target_of(phrase)
    expected = _take_expected(phrase, target)
    wants_all = target.is_plural or phrase.has("list|distinct")
    phrase.remove(*phrase.all("distinct|each"))
    shown, where = take_shown(phrase, target), take_where(phrase, counts_rows=True)
    rows = rows_meeting(phrase.table, where)
    is_one_cell = len(rows) <= 1 and all(is_point(each) and not each.column.is_number for each in where)
    repeats_question = any(is_point(each) and each.column is shown.column for each in where)
    if (is_one_cell and not expected) or (not wants_all and (not where or repeats_question)):
        raise NoCalculationError
    if shown.column.is_measure and len(rows) > 1 and all(each.key == "all" for each in phrase.all("list")):
        if not shown.column.is_about(known.ADDITIVE) or shown.column.is_about(known.NOT_ADDITIVE):
            raise DeclinedError(f"{len(rows):,} rows fit. Ask for the total, average or list of {shown}")
        return Figure(Measure("sum", shown.column), where)
    require_row_by_row(phrase, shown.column)
    if not wants_all and (nearest := _nearest_date(shown, where)):
        return nearest
    return _expecting(phrase, Listing(shown, where), expected)


def _choice(phrase: Phrase) -> Plan:
    """As in "Was order 17 sent by air or by sea?"."""
    options = [each.condition for each in phrase.all("condition") if each.condition and " or " in each.text]
    if not options:
        raise NoCalculationError
    return _expecting(phrase, Listing(Shown(options[0].column), take_where(phrase, counts_rows=True)), 1)


def _take_expected(phrase: Phrase, target: Mention) -> int:
    """How many the question says there are, as in "which two" and "the only"; 0 if it does not say."""
    if found := phrase.find("ask|list|only number"):
        phrase.remove(found[1])
        return int(found[1].number)
    is_single = phrase.has("only") or (phrase.has("list") and target.follows({"a", "an"}))
    return int(is_single and not target.is_plural)


def _expecting(phrase: Phrase, plan: Listing, expected: int) -> Plan:
    found = len(plan.shown.labels().take(rows_meeting(phrase.table, plan.where)).drop_null().unique())
    if expected and found != expected:
        raise DeclinedError(f"the question expects {expected}, and {found:,} values of {plan.shown} fit")
    return plan


def _nearest_date(shown: Shown, where: Where) -> Plan | None:
    """ "Which season came after 1986" asks for the next one."""
    for each in where:
        if isinstance(each, During) and each.column is shown.column and each.side in ("before", "after"):
            return Extreme(shown, shown.column, each.side == "before", where)
    return None
