"""Conditions on cells, and how conditions combine: "East or West", "not cancelled", "without a manager"."""

from collections.abc import Sequence

import pyarrow.compute as pc

from comboqa.read.exact.errors import DeclinedError
from comboqa.read.exact.grammar.mentions import Mention
from comboqa.read.exact.grammar.phrase import Phrase, the_one
from comboqa.read.exact.plans.conditions import Condition, Joined, Not, OneOf, Present, is_point
from comboqa.read.exact.tables.column import Column

_BEFORE_A_TARGET = "ask|count|list|distinct|each|most|only|end"
"""After one of these, a column is what is asked for and no part of a condition."""


def read_value_conditions(phrase: Phrase) -> None:
    phrase.rewrite("value", value_condition)
    phrase.rewrite("not column", _lacking)


def combine_conditions(phrase: Phrase) -> None:
    """Several values of one column are alternatives. A negation covers all of them."""
    phrase.rewrite("condition and|or condition", _either)
    phrase.rewrite("condition and|or? condition", _either)
    phrase.rewrite("not deed|rows|column? condition", _negated)
    phrase.rewrite(
        "condition or condition", lambda _, one, __, two: Joined((one.condition, two.condition), "or")
    )


def value_condition(phrase: Phrase, value: Mention) -> Condition:
    """A column named beside the value, as in "the East region", is used up with it."""
    by_column = {cells.column: cells for cells in value.cells}
    after = phrase.after(value)
    for near in (after, phrase.before(value)):
        named = [column for column in near.columns if column in by_column and near.is_a("column")]
        is_grouping = near is after and near.lead[-1:] == ("by",)
        if len(named) == 1 and not phrase.before(near).is_a(_BEFORE_A_TARGET):
            if not is_grouping:
                phrase.remove(near)
            return by_column[named[0]]
    cells = by_column[the_one(_likeliest(phrase, value), value.text)]
    # Where nothing says what the rows are, "how many bridges" may mean them all, not those so named.
    if (
        cells.match == "words"
        and len(cells.codes) > 1
        and " " not in value.key
        and not phrase.table.has_subject
    ):
        raise DeclinedError(
            f"“{value.text}” could mean every row, or those with it under {cells.column.name}"
        )
    return cells


def _likeliest(phrase: Phrase, value: Mention) -> Sequence[Column]:
    """Of the columns that hold a value: one that the question names, or one that it is compared within."""
    columns = [cells.column for cells in value.cells]
    is_anchor = phrase.before(value).is_a("side|than") or phrase.has("difference|more")
    mentions = [each for each in phrase.all("column") if is_anchor or not phrase.before(each).is_a("ask")]
    for wanted in (
        {column for each in mentions for column in each.columns},
        {condition.column for condition in phrase.conditions if is_anchor},
        {cells.column for cells in value.cells if cells.is_whole},
        {phrase.table.name_column} if is_anchor else set(),
    ):
        columns = [column for column in columns if column in wanted] or columns
    return columns


def _lacking(phrase: Phrase, negation: Mention, mention: Mention) -> Condition | None:
    following = phrase.after(mention)
    if negation.meaning == "other" or (following.condition and following.condition.column in mention.columns):
        return None
    column = the_one(mention.columns, mention.text)
    # "Not driving a Ford" is about the Ford, and does not say that Driver is blank.
    if negation.meaning == "not" and following.condition and not column.is_yes_no:
        return None
    return Not(Present(column))


def _either(phrase: Phrase, one: Mention, link: Mention, two: Mention) -> Condition | None:
    first, second = one.condition, two.condition
    if not first or not second or first.column is not second.column:
        return None
    if not is_point(first) or not is_point(second):
        return None
    if not link.is_a("or") and pc.any(pc.and_kleene(first.mask(), second.mask())).as_py():
        if not link and not isinstance(first, OneOf):
            return None
        return Joined((first, second), "and")
    if not link and not _ends_as_list(phrase, two):
        raise DeclinedError(f"no cell under {first.column.name} has both “{one.text}” and “{two.text}”")
    if isinstance(first, OneOf) and isinstance(second, OneOf):
        return OneOf(first.column, tuple(sorted({*first.codes, *second.codes})))
    return Joined((first, second), "or")


def _ends_as_list(phrase: Phrase, mention: Mention) -> bool:
    """As "North, East or West" does. "North East" is a place of its own."""
    if not mention.condition:
        return False
    return not {"and", "or", "nor"}.isdisjoint(mention.key.split()) or _ends_as_list(
        phrase, phrase.after(mention)
    )


def _negated(_: Phrase, __: Mention, between: Mention, negated: Mention) -> Condition | None:
    if not negated.condition or (between.is_a("column") and negated.condition.column not in between.columns):
        return None
    return Not(negated.condition)
