"""Words whose role depends on their neighbours: "2019" is a year or a number, "under" a bound or a place."""

from dataclasses import replace

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.grammar.defaults import degree_column, figure_column
from comboqa.read.exact.grammar.mentions import ABSENT, Mention
from comboqa.read.exact.grammar.phrase import NOUNS, Phrase
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.table import Table

_BEFORE_A_NOUN = "count|ask|end|most|only|next|function|list|number|distinct"
_YEARS_BEYOND = 30
"""So far outside the table's dates, four digits are still a year."""


def name_rows(phrase: Phrase) -> None:
    """Where no title says what a table's rows are, the question's own noun is taken to."""
    if phrase.table.is_titled:
        return
    nouns = {each.key for each in phrase.all("unknown") if _is_row_noun(phrase, each)}
    for mention in phrase.all("unknown|value"):
        if mention.is_a("unknown") and nouns == {mention.key}:
            phrase.swap(mention, replace(mention, role="noun"))
        elif _is_in_most_names(mention, phrase.table) and not phrase.has("count|function|share"):
            phrase.swap(mention, replace(mention, role="rows"))


def settle_roles(phrase: Phrase) -> None:
    _drop_idle_words(phrase)
    for number in phrase.all("number"):
        if _is_year(phrase, number):
            phrase.swap(number, replace(number, role="date"))
    for more in phrase.all("more"):
        _spell_out_comparison(phrase, more)


def _is_row_noun(phrase: Phrase, word: Mention) -> bool:
    names, before, after = phrase.table.name_column, phrase.before(word), phrase.after(word)
    if word.key in known.PERSON and names.is_about(known.PERSON):
        return True
    if before.is_a("value") and word.is_attached:
        before = phrase.before(before)
    is_placed = before.is_a(_BEFORE_A_NOUN) and set(word.lead) <= {"of", "the", "these"}
    is_modifier = (
        before.is_a("count")
        or word.text.endswith(("ed", "ly"))
        or (after.is_attached and after.is_a(f"unknown|{NOUNS}"))
    )
    return names.is_about(known.NAME) and is_placed and (word.is_plural or not is_modifier)


def _is_in_most_names(value: Mention, table: Table) -> bool:
    """As "lake" is in a table of lakes."""
    names = table.name_column
    return any(
        cells.column is names and not cells.is_whole and len(cells.codes) > max(2, len(names.texts) / 2)
        for cells in value.cells
    )


def _drop_idle_words(phrase: Phrase) -> None:
    for mention in phrase.all("compare|count|function"):
        after = phrase.after(mention)
        is_under_header = mention.key == "under" and after.is_a("column") and not after.names_amounts
        repeats_count = mention.meaning in ("", "sum") and after.is_a("count") and after.is_attached
        introduces_number = mention.key == "total of" and after.is_a("number")
        if is_under_header or repeats_count or introduces_number or _is_label(phrase, mention):
            phrase.remove(mention)
    # In "list the customers who ordered", the "who" asks nothing.
    for ask in phrase.all("ask"):
        if ask.is_attached and phrase.before(ask).is_a(NOUNS) and ask is not phrase.first("ask|list|count"):
            phrase.remove(ask)


def _is_label(phrase: Phrase, count: Mention) -> bool:
    """ "The phone number of Ann" and "the number of the invoice" are numbers, but no counts."""
    after = phrase.after(count)
    if count.key != "number of":
        return False
    if after.is_a(NOUNS):
        return after.lead == ("the",) and not after.is_plural
    return count.is_attached and phrase.before(count).is_a("column|rows")


def _is_year(phrase: Phrase, number: Mention) -> bool:
    if not number.period or not any(_spans(column, number.number) for column in phrase.table.columns):
        return False
    before, after = phrase.before(number), phrase.after(number)
    is_compared = before.is_a("compare") or before.meaning in ("above", "below")
    if before.is_a("than"):
        degree = phrase.before(before).degree
        is_compared = bool(degree and degree.is_later is None)
    if is_compared:
        return any(column.is_date for column in phrase.before(before).columns)
    is_named = before.names_numbers and number.is_attached
    is_counted = after.names_numbers and after.is_attached and not number.follows({"in", "the"})
    return not is_named and not is_counted


def _spans(column: Column, year: float) -> bool:
    return bool(column.years and column.years[0] - _YEARS_BEYOND <= year <= column.years[1] + _YEARS_BEYOND)


def _spell_out_comparison(phrase: Phrase, more: Mention) -> None:
    """Before a number or a date, "more than", "older than" and "more points than" become signs."""
    column = phrase.after(more) if phrase.after(more).is_a("column") else ABSENT
    than, degree = phrase.after(column or more), more.degree
    if not degree or not than.is_a("than") or phrase.before(phrase.before(more)).is_a("more"):
        return
    bound = phrase.after(than)
    is_other_column = bound.is_a("column") and not column and phrase.before(more).names_numbers
    if bound.is_a("number|ordinal") or is_other_column:
        own = figure_column(column)
        if not own and degree.columns and not degree.is_merit:
            own = degree_column(phrase, degree, more.text)
        sign = ">" if degree.is_high else "<"
        phrase.swap(than, replace(more, role="compare", meaning=sign, columns=(own,) if own else ()))
        phrase.remove(more, column)
    elif bound.is_a("date") and degree.is_later is not None:
        phrase.swap(than, replace(more, role="side", meaning="after" if degree.is_later else "before"))
        phrase.remove(more)
