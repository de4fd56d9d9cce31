"""The parts that most plans have: what is shown, which figure is used, how many places, and which rows."""

from typing import cast

import pyarrow.compute as pc

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.errors import AmbiguousError, DeclinedError
from comboqa.read.exact.grammar.defaults import asked_column, date_columns
from comboqa.read.exact.grammar.mentions import ABSENT, Mention
from comboqa.read.exact.grammar.phrase import NOUNS, Phrase, the_one
from comboqa.read.exact.plans.conditions import Condition, During, Present, Where, is_point, rows_meeting
from comboqa.read.exact.plans.measures import Function
from comboqa.read.exact.plans.operations import Shown
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.table import Table

GRAINS = ("year", "quarter", "month")
_HARMLESS = "rows|noun|table|and|ask|list|only|often|condition|column"


def target_of(phrase: Phrase) -> Mention:
    """The words for what is asked: "which customer", "the name of the first ship", or just "who"."""
    opening = phrase.first("ask") or phrase.first("list")
    asked = phrase.after(phrase.first("count|much"))
    if not opening and asked.names_amounts:
        return asked
    if opening.meaning in ("when", "where") or _stands_alone(phrase, opening):
        return opening
    if (
        opening.meaning == "what"
        and phrase.after(opening).follows({"did", "do", "does"})
        and phrase.has("rows")
    ):
        raise AmbiguousError("it is not clear which column is asked for. Name it")
    following = phrase.mentions[phrase.mentions.index(opening) + 1 :] if opening else phrase.mentions
    for mention in (each for each in following if each.is_a(NOUNS)):
        after = phrase.after(mention)
        # "Order" is a modifier in "the order date" and "the largest order amount", not in "which order cost".
        may_be_verb = after.names_numbers and not phrase.before(mention).is_a("most")
        is_modifier = not mention.is_a("column") and after.is_attached and not may_be_verb
        is_name_of = mention.key == "name" and after.lead[:1] == ("of",) and len(phrase.all("column")) > 1
        is_verb = (
            mention.text.endswith("ed")
            and not mention.follows({"the"})
            and not phrase.before(mention).is_a("ask")
        )
        if not is_verb and not is_name_of and not (is_modifier and after.is_a("column")):
            return mention if opening.meaning != "who" or _says_who(phrase, mention) else opening
    return opening


def take_shown(phrase: Phrase, target: Mention) -> Shown:
    column = _shown_column(phrase, target)
    phrase.remove(target)
    phrase.used.add(column)
    grain = target.key.rpartition(" ")[2]
    if column.is_date and grain == "year" and not column.has_years:
        raise DeclinedError(f"{column.name} gives no year")
    is_cut = grain in GRAINS and column.has_months and (grain == "year" or column.words != (grain,))
    return Shown(column, grain if is_cut else "")


def take_figure(phrase: Phrase, near: Mention = ABSENT) -> Column | None:
    """The column of figures that the question names: `near` if that is one, or else the clearest."""
    mentions = [each for each in phrase.all("column") if any(c.is_measure or c.is_rank for c in each.columns)]
    if not mentions:
        return None
    mention = min(mentions, key=lambda each: (each is not near, len(each.columns)))
    # "Units sold" may name one column twice, the second time more exactly.
    shared = min(filter(None, (set(mention.columns) & set(other.columns) for other in mentions)), key=len)
    column = the_one([each for each in mention.columns if each in shared and each.is_number], mention.text)
    phrase.remove(mention)
    phrase.used.add(column)
    return column


def take_function(phrase: Phrase) -> Function | None:
    """In "the average total", the total is a column or a figure of speech."""
    mentions = phrase.all("function")
    phrase.remove(*mentions)
    meanings = {each.meaning for each in mentions}
    if len(meanings - {"sum"}) > 1:
        raise DeclinedError("it asks for two figures. Ask for one at a time")
    return cast(Function, min(meanings)) if meanings else None


def take_places(phrase: Phrase, cue: Mention) -> tuple[int, int]:
    """Which places of a ranking are asked for: "second highest", "the three highest", "top 5"."""
    ordinal = cue if cue.is_a("ordinal") else phrase.before(cue)
    if ordinal.is_a("ordinal"):
        if ordinal is not cue:
            phrase.remove(ordinal)
        return int(ordinal.number) - 1, int(ordinal.number)
    count = phrase.first("number")
    is_placed = cue in (phrase.before(count), phrase.after(count)) or phrase.before(count).is_a("ask|list")
    if is_placed and count.number >= 1 and count.number.is_integer():
        phrase.remove(count)
        return 0, int(count.number)
    return 0, 1


def take_where(phrase: Phrase, *, counts_rows: bool = False) -> Where:
    """The conditions, once every other word is accounted for.

    A verb such as "sold" only says what a figure measures. Where rows are counted or listed, it would narrow
    them, so it must have an object that does.
    """
    used = phrase.used | {each.column for each in phrase.conditions} | {phrase.table.name_column}
    unused = [each for each in phrase.all("column") if used.isdisjoint(each.columns)]
    implied = [condition for each in unused if (condition := _having(phrase, each))]
    for mention in phrase.mentions:
        is_idle_verb = mention.is_a("deed") and (not counts_rows or _is_object(phrase.after(mention)))
        if not (mention.is_a(_HARMLESS) or mention.meaning == "sum" or is_idle_verb):
            raise DeclinedError(f"the plan cannot account for “{mention.text}”")
    return (*phrase.conditions, *implied)


def names_one_row(table: Table, where: Where) -> bool:
    naming = [each for each in where if is_point(each) and each.column.is_unique]
    return len(table) == 1 or any(len(rows_meeting(table, [each])) == 1 for each in naming)


def _stands_alone(phrase: Phrase, opening: Mention) -> bool:
    """As in "which has the most", or "which engineer is", where the noun has become a condition."""
    after = phrase.after(opening)
    if opening.is_a("ask") and after.is_a("condition") and after.is_attached:
        return phrase.head_after(opening).is_a("condition")
    return opening.is_a("ask") and after.follows(known.HAVING)


def _says_who(phrase: Phrase, mention: Mention) -> bool:
    """As in "who was the opponent", but not "who works in the Lyon office"."""
    is_words = mention.is_a("column") and mention.columns[0].is_text
    return is_words and not mention.follows(known.PREPOSITIONS) and not phrase.has("often")


def _shown_column(phrase: Phrase, target: Mention) -> Column:
    names = phrase.table.name_column
    if not target.columns:
        if target.is_a("rows") and target.key in known.EVENTS:
            raise DeclinedError(f"no column names the “{target.text}”")
        return asked_column(phrase, target)
    if target.is_a("rows") and names.is_about(known.NAME):
        return names
    columns = [column for column in target.columns if column.is_text] or target.columns
    if len(columns) > 1 and columns[0].is_date:
        columns = list(date_columns(phrase))
    return the_one([each for each in columns if not each.is_identifier] or columns, target.text)


def _having(phrase: Phrase, mention: Mention) -> Condition | None:
    """A column named alone: rows that "are active", "have a discount" or "were shipped"."""
    column = the_one(mention.columns, mention.text)
    present = Present(column)
    is_verb = column.is_date and mention.text.endswith("ed")
    is_had = mention.follows(known.HAVING) or phrase.before(mention).is_a("deed")
    names_rows = mention.key in known.ROWS | phrase.table.subjects or mention.key in known.PERSON
    if pc.all(present.mask()).as_py():
        is_agent = column.is_text and mention.is_plural and mention.follows({"by", "from"})
        if is_verb or names_rows or is_agent:
            return None
    elif column.is_yes_no or is_verb or is_had:
        return present
    raise DeclinedError(f"it is not clear what is asked about “{mention.text}”")


def _is_object(mention: Mention) -> bool:
    is_time = isinstance(mention.condition, During)
    return mention.is_a("column|condition") and not mention.follows(known.PREPOSITIONS) and not is_time
