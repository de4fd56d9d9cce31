"""The grammar of conditions: which runs of mentions narrow down the rows, and how."""

from collections.abc import Sequence
from dataclasses import replace

import pyarrow.compute as pc

from comboqa.read.exact import vocabulary as known
from comboqa.read.exact.conditions import (
    Compared,
    Condition,
    DeclinedError,
    During,
    Joined,
    Not,
    OneOf,
    Present,
    Rows,
    rows_meeting,
)
from comboqa.read.exact.dates import YEAR, Period
from comboqa.read.exact.defaults import (
    amount_column,
    date_columns,
    degree_column,
    figure_column,
    points_up,
)
from comboqa.read.exact.mentions import Mention
from comboqa.read.exact.numbers import SCALES
from comboqa.read.exact.phrase import ABSENT, Phrase, the_one
from comboqa.read.exact.table import Column

_SIDES = {"above": ">", "below": "<"}
_HEADS = ("ask", "count", "list", "distinct", "each", "most")
"""After one of these, a column is what is asked for and no part of a condition."""
_YEARS_BEYOND = 30
"""So far outside the table's dates, four digits are still a year."""


class ConditionRules:
    def __init__(self, phrase: Phrase) -> None:
        self._phrase, self._table = phrase, phrase.table

    def apply(self) -> None:
        """Turn dates, numbers and values into conditions, each on its own."""
        phrase = self._phrase
        self._tell_years_from_numbers()
        self._spell_out_comparisons()
        phrase.rewrite("between? date and|side? date", self._date_range)
        phrase.rewrite("side|compare? date onward?", self._date)
        phrase.rewrite("between? number and|side? number", self._number_range)
        phrase.rewrite("end|ordinal or|and? ordinal? column", self._rank)
        phrase.rewrite("compare|side? number onward?", self._number)
        phrase.rewrite("sign column", lambda sign, column: self._compared(column, sign.meaning, 0))
        phrase.rewrite("column compare|side column", self._two_columns)
        phrase.rewrite("ordinal", self._lone_ordinal)
        phrase.rewrite("value", self._value)
        phrase.rewrite("not column", self._lacking)

    def relate_rows(self) -> None:
        """Conditions that go by another row: "more than Lyon", "the same age as Ann", "after Porto"."""
        self._phrase.rewrite("more column? than condition", self._than_row)
        self._phrase.rewrite("same count? column condition", self._as_row)

    def combine(self) -> None:
        """Several values of one column are alternatives. A negation covers all of them."""
        phrase = self._phrase
        phrase.rewrite("condition and|or? condition", self._either)
        phrase.rewrite("not deed|rows? condition", lambda _, __, negated: Not(negated.condition))
        phrase.rewrite("not column condition", self._negated_with_column)
        phrase.rewrite("condition or condition", lambda one, _, two: Joined((one.condition, two.condition), "or"))

    def _tell_years_from_numbers(self) -> None:
        phrase = self._phrase
        for number in phrase.all("number"):
            columns = [column for column in self._table.columns if column.has_years]
            if not number.period or not any(_spans(column, number.number) for column in columns):
                continue
            before, after = phrase.beside(number, -1), phrase.beside(number, 1)
            is_compared = before.role == "compare" or before.meaning in _SIDES
            if before.role == "than":
                degree = phrase.beside(before, -1).degree
                is_compared = bool(degree and degree.is_later is None)
            is_named = before.role in ("column", "rows") and not number.lead and _any_number(before)
            is_counted = _any_number(after) and not after.lead and not {"in", "the"} & set(number.lead)
            has_date_column = any(column.is_date for column in phrase.beside(before, -1).columns) if is_compared else False
            if has_date_column or not (is_compared or is_named or is_counted):
                phrase.swap(number, replace(number, role="date"))

    def _spell_out_comparisons(self) -> None:
        """ "More than", "older than" and "more points than" before a number become signs."""
        phrase = self._phrase
        for more in phrase.all("more"):
            column = after if (after := phrase.beside(more, 1)).role == "column" else ABSENT
            than = phrase.beside(column if column.role else more, 1)
            bound = phrase.beside(than, 1) if than.role == "than" else ABSENT
            is_column = bound.role == "column" and not column.role and _any_number(phrase.beside(more, -1))
            if more.degree and (bound.role in ("number", "ordinal") or is_column):
                own = figure_column(column)
                if not own and more.degree.columns and not more.degree.is_merit:
                    own = degree_column(phrase, more.degree, more.text)
                sign = ">" if more.degree.is_high else "<"
                phrase.swap(than, replace(more, role="compare", meaning=sign, columns=(own,) if own else ()))
                phrase.remove(more, column)
            elif more.degree and more.degree.is_later is not None and bound.role == "date":
                phrase.swap(than, replace(more, role="side", meaning="after" if more.degree.is_later else "before"))
                phrase.remove(more)

    def _date_range(self, between: Mention, first: Mention, link: Mention, last: Mention) -> Condition | None:
        is_range = between.role or link.meaning == "until" or (not link.role and last.lead[:1] == ("to",))
        if not is_range or not first.period or not last.period:
            return None
        start, end = first.period.start, last.period.end
        if last.period.has_year and not first.period.has_year:
            start += end // YEAR * YEAR
            start -= YEAR * (start > end)
        elif first.period.has_year != last.period.has_year:
            end += start // YEAR * YEAR
        return self._during(Period(start, end), "in", f"{first.text} to {last.text}")

    def _date(self, side: Mention, date: Mention, onward: Mention) -> Condition | None:
        sides = {">": "after", "<": "before", ">=": "since", "<=": "until", "=": "in", "": "in"}
        meaning = side.meaning or onward.meaning or ("<=" if date.lead[-1:] == ("by",) else "")
        if not date.period or meaning in _SIDES:
            return None
        period = date.period
        # In "March and April 2024", the year is of both.
        link = self._phrase.beside(date, 1)
        following = self._phrase.beside(link, 1) if link.role in ("and", "or") else link
        if not period.has_year and following.role == "date" and following.period:
            year = following.period.start // YEAR * YEAR
            period = Period(period.start + year, period.end + year)
        if date.cells and not date_columns(self._phrase, period) and not meaning:
            return self._value(date)
        return self._during(period, sides.get(meaning, meaning), date.text)

    def _during(self, period: Period, side: str, words: str) -> Condition:
        columns = date_columns(self._phrase, period)
        year = period.start // YEAR * YEAR
        if not columns and side == "in" and period.has_year and period.end - year < YEAR and not period.is_whole_years:
            # The year and the month may each have a column.
            halves = Period(year, year + YEAR - 1), Period(period.start - year, period.end - year)
            return Joined(tuple(self._during(half, side, words) for half in halves), "and")
        return During(the_one(columns, words), period, side)

    def _number_range(self, between: Mention, low: Mention, link: Mention, high: Mention) -> Condition | None:
        if not (between.role or (not link.role and high.lead == ("to",))):
            return None
        column = self._column_near(between if between.role else low, high) or self._implied(low)
        bounds = sorted(self._bound(column, each) for each in (low, high))
        return Joined((Compared(column, ">=", bounds[0]), Compared(column, "<=", bounds[1])), "and")

    def _number(self, compare: Mention, number: Mention, onward: Mention) -> Condition | None:
        phrase = self._phrase
        before = phrase.beside(compare if compare.role else number, -1)
        if compare.role == "side" and compare.meaning not in _SIDES:
            return None
        sign = _SIDES.get(compare.meaning, compare.meaning) or onward.meaning
        counts_rows = before.role in ("end", "ask", "list") or phrase.beside(number, 1).role == "most"
        if not sign and (counts_rows or (number.text.casefold() == "one" and not _any_number(phrase.beside(number, 1)))):
            return None
        column = compare.columns[0] if compare.columns else None
        column = column or self._column_near(compare if compare.role else number, onward if onward.role else number)
        if not column and not sign:
            return self._value(number) if number.cells else None
        column = column or self._implied(number)
        if compare.degree and not points_up(compare.degree, column) == compare.degree.is_high:
            sign = "<" if sign == ">" else ">"
        return Compared(column, sign or "=", self._bound(column, number))

    def _column_near(self, first: Mention, last: Mention) -> Column | None:
        """The column of numbers just after a number or just before it, which is then used up."""
        phrase = self._phrase
        before, after = phrase.beside(first, -1), phrase.beside(last, 1)
        if after.role == "onward" or (after.meaning == "sum" and _any_number(phrase.beside(after, 1))):
            after = phrase.beside(after, 1)
        if before.role == "not":
            before = phrase.beside(before, -1)
        is_asked = before.role and phrase.beside(before, -1).role in ("function", "much", "most", "count")
        follows = set(after.lead) <= {"in", "of", "a", "for"}
        for mention in (after if follows else ABSENT, before):
            columns = [column for column in mention.columns if column.is_number]
            is_identifier = mention.role == "rows" and mention is before and first.role == "number"
            if columns and (mention.role == "column" or is_identifier):
                if mention is after and _any_number(before) and set(before.columns) & set(columns):
                    columns = [column for column in columns if column in before.columns]
                if mention is after or not is_asked:
                    phrase.remove(mention)
                return the_one(columns, mention.text)
        if before.role in ("and", "or") and (earlier := phrase.beside(before, -1).condition):
            return earlier.column if earlier.column.is_number else None
        return None

    def _implied(self, number: Mention) -> Column:
        units = [column for column in self._table.measures if number.meaning and column.unit == number.meaning]
        clocks = [c for c in self._table.measures if number.meaning == ":" and c.figures.clock_parts]
        if len(units + clocks) == 1:
            return (units + clocks)[0]
        # In "customers with more than 5 orders", the number counts rows and is no amount.
        counted = self._phrase.beside(number, 1)
        if counted.role in ("rows", "column", "value", "unknown") and not counted.lead:
            raise DeclinedError(f"no column holds a number of “{counted.text}”")
        return amount_column(self._table, number.text)

    def _bound(self, column: Column, number: Mention) -> float:
        if number.meaning not in ("", ":") and column.unit and number.meaning not in column.unit:
            if known.CURRENCIES.get(column.unit.lower()) != number.meaning:
                raise DeclinedError(f"{column.name} is in {column.unit}, and the question says {number.text}")
        scale = next((SCALES[word] for word in column.all_words if word in SCALES), 1.0)
        # Under "Sales (millions)", both "5" and "5 million" are 5.
        return number.number / scale if number.number >= scale and scale > 1 else number.number

    def _compared(self, mention: Mention, sign: str, bound: float) -> Condition | None:
        column = figure_column(mention)
        return Compared(column, sign, bound) if column else None

    def _two_columns(self, left: Mention, compare: Mention, right: Mention) -> Condition | None:
        one, other = figure_column(left), figure_column(right)
        sign = _SIDES.get(compare.meaning, compare.meaning)
        return Compared(one, sign, other) if one and other and one is not other and sign[0] in "<>=" else None

    def _rank(self, first: Mention, link: Mention, second: Mention, mention: Mention) -> Condition | None:
        ranks = [column for column in mention.columns if column.is_rank]
        if not first.number or len(ranks) != 1 or mention.lead or bool(link.role) != bool(second.role):
            return None
        places = tuple(Compared(ranks[0], "=", each.number) for each in (first, second) if each.role)
        return places[0] if len(places) == 1 else Joined(places, "or")

    def _lone_ordinal(self, ordinal: Mention) -> Condition | None:
        """ "Finished third", but not "the third row" or "second highest"."""
        after = self._phrase.beside(ordinal, 1)
        if after.role in ("most", "end", "column", "rows", "noun") and not after.lead:
            return None
        ranks = [column for column in self._table.columns if column.is_rank]
        if len(ranks) == 1:
            return Compared(ranks[0], "=", ordinal.number)
        return self._value(ordinal) if ordinal.cells else None

    def _value(self, value: Mention) -> Condition:
        phrase = self._phrase
        by_column = {cells.column: cells for cells in value.cells}
        for step in (1, -1):
            near = phrase.beside(value, step)
            named = [column for column in near.columns if column in by_column and near.role == "column"]
            if len(named) == 1 and phrase.beside(near, -1).role not in _HEADS:
                if step == -1 or not near.lead or near.lead[-1] != "by":
                    phrase.remove(near)
                return by_column[named[0]]
        return by_column[the_one(self._likeliest(value), value.text)]

    def _likeliest(self, value: Mention) -> Sequence[Column]:
        """Of the columns that hold a value: one that the question names, or one that it is compared within."""
        phrase = self._phrase
        columns = [cells.column for cells in value.cells]
        is_anchor = phrase.beside(value, -1).role in ("side", "than") or phrase.has("difference|more")
        mentions = [each for each in phrase.all("column") if is_anchor or phrase.beside(each, -1).role != "ask"]
        for wanted in (
            {column for each in mentions for column in each.columns},
            {each.condition.column for each in phrase.all("condition") if each.condition and is_anchor},
            {cells.column for cells in value.cells if cells.is_whole},
            {self._table.name_column} if is_anchor else set(),
        ):
            columns = [column for column in columns if column in wanted] or columns
        return columns

    def _lacking(self, negation: Mention, mention: Mention) -> Condition | None:
        following = self._phrase.beside(mention, 1).condition
        if negation.meaning == "other" or (following and following.column in mention.columns):
            return None
        return Not(Present(the_one(mention.columns, mention.text)))

    def _than_row(self, more: Mention, mention: Mention, _: Mention, anchor: Mention) -> Condition | None:
        if not more.degree or not anchor.condition:
            return None
        column = figure_column(mention) if mention.role else degree_column(self._phrase, more.degree, more.text)
        if not column:
            return None
        bound = column.values[self.row_of(anchor)].as_py()
        return None if bound is None else Compared(column, ">" if points_up(more.degree, column) else "<", bound)

    def _as_row(self, _: Mention, __: Mention, mention: Mention, anchor: Mention) -> Condition | None:
        if not anchor.condition or anchor.lead[:1] != ("as",):
            return None
        column = the_one(mention.columns, mention.text)
        same = OneOf(column, (column.codes[self.row_of(anchor)].as_py(),))
        return Joined((same, Not(anchor.condition)), "and")

    def row_of(self, anchor: Mention) -> int:
        rows = rows_meeting(self._table, [anchor.condition] if anchor.condition else [])
        if len(rows) != 1:
            raise DeclinedError(f"“{anchor.text}” fits {len(rows):,} rows, where one is needed")
        return int(rows[0].as_py())

    def stretch(self, anchor: Mention, is_after: bool) -> Condition:
        row = self.row_of(anchor)
        start, stop = (row + 1, len(self._table)) if is_after else (0, row)
        return Rows(self._table.name_column, start, stop, f"{'after' if is_after else 'before'} “{anchor.text}”")

    def _either(self, one: Mention, link: Mention, two: Mention) -> Condition | None:
        first, second = one.condition, two.condition
        if not first or not second or first.column is not second.column or not (is_point(first) and is_point(second)):
            return None
        shared = pc.any(pc.and_kleene(first.mask(), second.mask())).as_py()
        if shared and link.role != "or":
            return Joined((first, second), "and")
        if isinstance(first, OneOf) and isinstance(second, OneOf):
            if not link.role and not (first.is_whole and second.is_whole):
                raise DeclinedError(f"no cell under {first.column.name} has both “{one.text}” and “{two.text}”")
            return OneOf(first.column, tuple(sorted({*first.codes, *second.codes})))
        return Joined((first, second), "or")

    def _negated_with_column(self, _: Mention, mention: Mention, negated: Mention) -> Condition | None:
        return Not(negated.condition) if negated.condition and negated.condition.column in mention.columns else None


def is_point(condition: Condition) -> bool:
    """Whether it picks out values, as against a range that is open at one end."""
    if isinstance(condition, Joined):
        return condition.word == "or" or isinstance(condition.conditions[0], OneOf | During)
    if isinstance(condition, During):
        return condition.side == "in"
    return isinstance(condition, OneOf) or (isinstance(condition, Compared) and condition.sign == "=")


def _any_number(mention: Mention) -> bool:
    return any(column.is_number for column in mention.columns)


def _spans(column: Column, year: float) -> bool:
    ends = pc.min_max(column.values).as_py()
    return bool(ends["min"] // YEAR - _YEARS_BEYOND <= year <= ends["max"] // YEAR + _YEARS_BEYOND)
