"""Whether a question that gave no plan needs none, because one cell can answer it."""

import re

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.grammar.mentions import Mention
from comboqa.read.exact.grammar.phrase import Phrase
from comboqa.read.exact.plans.conditions import Condition, During, rows_meeting
from comboqa.read.exact.tables.table import Table

_COMPARING = "most|more|compare|onward|same|often|distinct|sign"
_ORDERING = "end|next|side|between|difference|not|only|than|ordinal"
_ADDING = "count|much|function|share|each"
_RELATING = "than|same|difference|between|or|more|compare|onward|often|distinct|share|ordinal"
_POINTING = "side|next|not"
_OTHERS = frozenset({"other", "another", "also"})
_PERIOD = re.compile(r"(fy)?(19|20)\d\d|q[1-4]|quarter|jan(uary)?|dec(ember)?")


def is_look_up(phrase: Phrase) -> bool:
    table, opening = phrase.table, phrase.first("unknown")
    if opening.key == "why" or (opening.key == "how" and phrase.after(opening).follows(known.AUXILIARIES)):
        return True
    if _is_about_one_row(phrase):
        return True
    if phrase.has(_COMPARING):
        return False
    if _is_statement(table) and (phrase.has("value") or table.summaries):
        return True
    if phrase.has(_ORDERING):
        return False
    if not phrase.has(_ADDING):
        return True
    if phrase.head_after(phrase.first("count")).is_a("rows") or not table.measures:
        return False
    # In a price list, "how much" asks for a price, and nothing is added.
    asks_for_rate = not phrase.has("count|function") and not any(
        column.is_about(known.ADDITIVE) for column in table.measures
    )
    return asks_for_rate or _picks_one_row(phrase)


def _is_about_one_row(phrase: Phrase) -> bool:
    """One row leaves nothing to rank or add, so "best" in "the best number for Ines" is a turn of speech.

    That holds unless the row is only where the question starts from: "more than Ines", "after Ines".
    """
    if phrase.has(_RELATING) or any(_leads_away(phrase, each) for each in phrase.all(_POINTING)):
        return False
    if phrase.first("count").key == "how many" or any(each.follows(_OTHERS) for each in phrase.mentions):
        return False
    # A word that is only a part of a cell may be there by chance, unless it is written as a name.
    names = [each for each in phrase.all("value") if not each.is_loose or each.text[0].isupper()]
    return bool(names) and len(rows_meeting(phrase.table, [each.cells[0] for each in names])) == 1


def _leads_away(phrase: Phrase, cue: Mention) -> bool:
    """Not so in "since when", "before tax" and "without delivery", where no row follows."""
    following = phrase.after(cue)
    is_own_object = following.is_a("unknown|ask") and following.is_attached
    then = phrase.after(following)
    return not is_own_object or (then.is_a("value") and not then.follows(known.AUXILIARIES))


def _is_statement(table: Table) -> bool:
    """Whether each row is a figure and not a record: the corner is blank, or the columns are periods."""
    periods = sum(any(map(_PERIOD.fullmatch, column.all_words)) for column in table.columns)
    return periods > 1 or (not table.columns[0].words and table.columns[0].is_text)


def _picks_one_row(phrase: Phrase) -> bool:
    table, pair = phrase.table, phrase.find("value and value")
    if pair and pair[0].cells[0].column is pair[2].cells[0].column:
        return False
    narrowed: list[Condition] = []
    for mention in phrase.mentions:
        for condition in _conditions(mention, table)[:1]:
            if len(rows := rows_meeting(table, [*narrowed, condition])) == 1:
                return True
            narrowed += [condition] if len(rows) else []
    return False


def _conditions(mention: Mention, table: Table) -> list[Condition]:
    if mention.is_a("value"):
        return list(mention.cells)
    if mention.period and mention.period.is_whole_years:
        return [During(column, mention.period) for column in table.columns if column.has_years]
    return []
