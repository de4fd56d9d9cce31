"""Conditions on dates: "in March", "since 2020", "between 1 May and 3 June 2024"."""

from comboqa.read.exact.errors import AmbiguousError
from comboqa.read.exact.grammar.defaults import date_columns
from comboqa.read.exact.grammar.mentions import Mention
from comboqa.read.exact.grammar.phrase import Phrase, the_one
from comboqa.read.exact.grammar.value_conditions import value_condition
from comboqa.read.exact.plans.conditions import Condition, During, Joined
from comboqa.read.exact.tables.dates import YEAR, Period

_SIDES = {">": "after", "<": "before", ">=": "since", "<=": "until", "=": "in", "": "in"}


def read_date_conditions(phrase: Phrase) -> None:
    phrase.rewrite("between? date and|side? date", _range)
    phrase.rewrite("side|compare? date onward?", _date)


def _range(
    phrase: Phrase, between: Mention, first: Mention, link: Mention, last: Mention
) -> Condition | None:
    is_range = between or link.meaning == "until" or (not link and last.lead[:1] == ("to",))
    if not is_range or not first.period or not last.period:
        return None
    start, end = first.period.start, last.period.end
    if last.period.has_year and not first.period.has_year:
        start += end // YEAR * YEAR
        start -= YEAR * (start > end)
    elif first.period.has_year != last.period.has_year:
        end += start // YEAR * YEAR
    return _during(phrase, Period(start, end), "in", f"{first.text} to {last.text}")


def _date(phrase: Phrase, side: Mention, date: Mention, onward: Mention) -> Condition | None:
    meaning = side.meaning or onward.meaning or ("<=" if date.lead[-1:] == ("by",) else "")
    if not date.period or meaning in ("above", "below"):
        return None
    period = date.period
    # In "March and April 2024", the year is of both.
    link = phrase.after(date)
    following = phrase.after(link) if link.is_a("and|or") else link
    if not period.has_year and following.is_a("date") and following.period:
        year = following.period.start // YEAR * YEAR
        period = Period(period.start + year, period.end + year)
    if date.cells and not date_columns(phrase, period) and not meaning:
        return value_condition(phrase, date)
    return _during(phrase, period, _SIDES.get(meaning, meaning), date.text)


def _during(phrase: Phrase, period: Period, side: str, words: str) -> Condition:
    columns = date_columns(phrase, period)
    year = period.start // YEAR * YEAR
    is_part_of_a_year = period.has_year and period.end - year < YEAR and not period.is_whole_years
    if not columns and side == "in" and is_part_of_a_year:
        # The year and the month may each have a column.
        halves = Period(year, year + YEAR - 1), Period(period.start - year, period.end - year)
        return Joined(tuple(_during(phrase, half, side, words) for half in halves), "and")
    column = the_one(columns, words)
    if side != "in" and not period.has_year and column.years and column.years[0] < column.years[1]:
        raise AmbiguousError(f"{column.name} runs over several years. Say of which year “{words}” is")
    return During(column, period, side)
