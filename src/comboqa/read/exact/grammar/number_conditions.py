"""Conditions on numbers: "over $500", "between 5 and 10 units", "finished third"."""

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.errors import DeclinedError
from comboqa.read.exact.grammar.defaults import amount_column, figure_column, points_up
from comboqa.read.exact.grammar.mentions import Mention
from comboqa.read.exact.grammar.phrase import NOUNS, Phrase, the_one
from comboqa.read.exact.grammar.value_conditions import value_condition
from comboqa.read.exact.plans.conditions import Compared, Condition, Joined
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.numbers import SCALES

_SIGNS = {"above": ">", "below": "<"}


def read_number_conditions(phrase: Phrase) -> None:
    phrase.rewrite("between? number and|side? number", _range)
    phrase.rewrite("end|ordinal or|and? ordinal? column", _named_place)
    phrase.rewrite("compare|side? number onward?", _number)
    phrase.rewrite("sign column", _signed)
    phrase.rewrite("column compare|side column", _two_columns)
    phrase.rewrite("end|ordinal", _lone_place)


def _range(phrase: Phrase, between: Mention, low: Mention, link: Mention, high: Mention) -> Condition | None:
    if not between and (link or high.lead != ("to",)):
        return None
    column = _column_near(phrase, between or low, high) or _implied(phrase, low)
    least, most = sorted(_bound(column, each) for each in (low, high))
    return Joined((Compared(column, ">=", least), Compared(column, "<=", most)), "and")


def _number(phrase: Phrase, compare: Mention, number: Mention, onward: Mention) -> Condition | None:
    if compare.is_a("side") and compare.meaning not in _SIGNS:
        return None
    sign = _SIGNS.get(compare.meaning, compare.meaning) or onward.meaning
    if not sign and _says_how_many(phrase, number):
        return None
    # In "at least 2 wins and 3 draws", the bound may be of both.
    earlier = phrase.before(phrase.before(number)).condition if phrase.before(number).is_a("and") else None
    if not sign and isinstance(earlier, Compared):
        sign = earlier.sign
    column = next(iter(compare.columns), None) or _column_near(phrase, compare or number, onward or number)
    if not column and not sign:
        return value_condition(phrase, number) if number.cells else None
    column = column or _implied(phrase, number)
    if compare.degree and points_up(compare.degree, column) != compare.degree.is_high:
        sign = "<" if sign == ">" else ">"
    return Compared(column, sign or "=", _bound(column, number))


def _says_how_many(phrase: Phrase, number: Mention) -> bool:
    """As in "the top 5", "which two" and "the three highest"."""
    after = phrase.after(number)
    is_pronoun = number.key == "one" and not after.names_numbers
    return phrase.before(number).is_a("end|ask|list") or after.is_a("most") or is_pronoun


def _column_near(phrase: Phrase, first: Mention, last: Mention) -> Column | None:
    """The column of numbers just after a number or just before it, which is then used up."""
    before, after = phrase.before(first), phrase.after(last)
    if after.is_a("onward") or (after.meaning == "sum" and phrase.after(after).names_numbers):
        after = phrase.after(after)
    if before.is_a("not"):
        before = phrase.before(before)
    is_figure = after.is_a("column") and any(c.is_number and not c.is_identifier for c in after.columns)
    if is_figure and set(after.lead) <= {"in", "of", "a", "for"}:
        phrase.remove(after)
        columns = [column for column in after.columns if column.is_number]
        return the_one([column for column in columns if column in before.columns] or columns, after.text)
    # "Order 17" is a name, and in "orders over 17" the bound is not on the Order ID.
    names_rows = before.key in phrase.table.subjects and any(c.is_identifier for c in before.columns)
    is_name = first is last and first.is_attached and not first.meaning
    if before.names_numbers and (is_name or (before.is_a("column") and not names_rows)):
        if not phrase.before(before).is_a("function|much|most|count"):
            phrase.remove(before)
        return the_one([column for column in before.columns if column.is_number], before.text)
    earlier = phrase.before(before).condition if before.is_a("and|or") else before.condition
    is_second_bound = isinstance(earlier, Compared) and (before.is_a("and|or") or first.follows({"but"}))
    return earlier.column if earlier and is_second_bound else None


def _implied(phrase: Phrase, number: Mention) -> Column:
    in_unit = [
        column
        for column in phrase.table.measures
        if number.meaning and number.meaning == (":" if column.figures.clock_parts else column.unit)
    ]
    if len(in_unit) == 1:
        return in_unit[0]
    # In "customers with more than 5 orders", the number counts rows and is no amount.
    counted = phrase.after(number)
    if counted.is_a(f"value|{NOUNS}") and counted.is_attached:
        raise DeclinedError(f"no column holds a number of “{counted.text}”")
    return amount_column(phrase.table, number.text)


def _bound(column: Column, number: Mention) -> float:
    unit, own = number.meaning.strip(":"), column.unit
    if unit and own and unit not in own and known.CURRENCIES.get(own.lower()) != unit:
        raise DeclinedError(f"{column.name} is in {own}, and the question says {number.text}")
    scale = next((SCALES[word] for word in column.all_words if word in SCALES), 1.0)
    # Under "Sales (millions)", both "5" and "5 million" are 5.
    return number.number / scale if number.number >= scale else number.number


def _signed(_: Phrase, sign: Mention, mention: Mention) -> Condition | None:
    column = figure_column(mention)
    return Compared(column, sign.meaning, 0) if column else None


def _two_columns(_: Phrase, left: Mention, compare: Mention, right: Mention) -> Condition | None:
    one, other = figure_column(left), figure_column(right)
    sign = _SIGNS.get(compare.meaning, compare.meaning)
    return Compared(one, sign, other) if one and other and one is not other and sign[0] in "<>=" else None


def _named_place(
    _: Phrase, first: Mention, link: Mention, second: Mention, noun: Mention
) -> Condition | None:
    """As in "first or second place"."""
    ranks = [column for column in noun.columns if column.is_rank]
    if not first.number or len(ranks) != 1 or not noun.is_attached or bool(link) != bool(second):
        return None
    places = tuple(Compared(ranks[0], "=", each.number) for each in (first, second) if each)
    return Joined(places, "or") if second else places[0]


def _lone_place(phrase: Phrase, ordinal: Mention) -> Condition | None:
    """As in "finished third", but not "the third row", "second highest" or "listed first"."""
    before, after, rank = phrase.before(ordinal), phrase.after(ordinal), phrase.table.rank_column
    if after.is_a(f"most|end|{NOUNS}") and after.is_attached:
        return None
    is_placing = ordinal.follows(known.PLACING) or rank in before.columns
    if rank and ordinal.number and (ordinal.is_a("ordinal") or (is_placing and not ordinal.follows({"the"}))):
        return Compared(rank, "=", ordinal.number)
    return value_condition(phrase, ordinal) if ordinal.is_a("ordinal") and ordinal.cells else None
