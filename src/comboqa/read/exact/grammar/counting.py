"""What "how many" counts: rows, the different values of a column, or the amounts in one."""

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.errors import DeclinedError
from comboqa.read.exact.grammar.defaults import amount_column, date_columns, quantity_column
from comboqa.read.exact.grammar.mentions import Mention
from comboqa.read.exact.grammar.phrase import Phrase, the_one
from comboqa.read.exact.grammar.slots import GRAINS
from comboqa.read.exact.plans.conditions import Present
from comboqa.read.exact.plans.measures import Measure
from comboqa.read.exact.tables.column import Column


def take_count(phrase: Phrase, cue: Mention, head: Mention) -> Measure:
    """`head` is the noun that is counted."""
    table, is_distinct = phrase.table, bool(phrase.take("distinct"))
    if head.is_a("column") and set(head.lead) <= {"of", "the", "these"}:
        return _of_column(phrase, cue, head, is_distinct)
    if not is_distinct and (quantity := _quantity(phrase, head)):
        phrase.used.add(quantity)
        return Measure("sum", quantity)
    # An order may take several rows.
    if head.is_a("rows") and head.columns and not head.columns[0].is_unique:
        return Measure("count_distinct", head.columns[0])
    if is_distinct:
        return Measure("count_distinct", table.name_column)
    if cue.meaning == "amount" and not head.is_a("rows|noun"):
        return Measure("sum", amount_column(table, cue.text))
    # In "duck count 2024", the count may well be a figure that the table holds.
    is_noun = cue.text.lower() in ("count", "headcount") and not head.is_a("rows|noun|column|value")
    if is_noun and any(column.is_measure for column in table.columns):
        raise DeclinedError(f"“{cue.text}” could mean rows or a column's figure. Ask “how many ...”")
    if head.key in known.ASKS_FOR_FIGURE:
        raise DeclinedError(f"no column holds a number of “{head.text}”")
    return Measure("count")


def _quantity(phrase: Phrase, head: Mention) -> Column | None:
    """ "How many drills" and "how many items were sold" add up a quantity, if the table has one."""
    is_goods = bool(head.condition and head.condition.column.is_about(known.GOODS))
    sells = any(each.key == "sold" for each in phrase.all("column|deed"))
    names_stock = any(c.is_about(known.QUANTITY) for each in phrase.all("column") for c in each.columns)
    if not is_goods and not (head.key == "item" and (sells or names_stock)):
        return None
    quantity = quantity_column(phrase.table)
    if quantity and not is_goods and not sells:
        raise DeclinedError(f"“{head.text}” could mean rows or {quantity.name}. Ask for one of them")
    return quantity


def _of_column(phrase: Phrase, cue: Mention, head: Mention, is_distinct: bool) -> Measure:
    phrase.remove(head)
    if head.names_amounts and not is_distinct:
        return _of_amounts(phrase, cue, head)
    columns = [column for column in head.columns if not column.is_date] or head.columns
    columns = list(date_columns(phrase)) if len(columns) > 1 and columns[0].is_date else columns
    column = the_one([each for each in columns if each.is_identifier] or columns, head.text)
    phrase.used.add(column)
    if column.is_yes_no:
        phrase.mentions.append(Mention("condition", head.text, condition=Present(column)))
        return Measure("count")
    if column.has_months and head.key in GRAINS and head.key not in column.words:
        raise DeclinedError(f"{column.name} holds days, and the question counts “{head.text}”")
    if is_distinct or column.is_identifier or not _stands_for_rows(phrase, head, column):
        return Measure("count_distinct", column)
    return Measure("count")


def _of_amounts(phrase: Phrase, cue: Mention, head: Mention) -> Measure:
    column = the_one([each for each in head.columns if each.is_measure], head.text)
    if column.is_money and cue.meaning != "amount" and head.key not in known.CURRENCIES:
        raise DeclinedError(f"{column.name} holds money, which is not counted. Ask for its total")
    if any(each.column is column for each in phrase.conditions):
        raise DeclinedError(f"“{head.text}” could mean rows or the sum of {column.name}. Ask for one of them")
    phrase.used.add(column)
    return Measure("sum", column)


def _stands_for_rows(phrase: Phrase, head: Mention, column: Column) -> bool:
    """As in "how many games", or "how many grades were A"."""
    table = phrase.table
    names_rows = head.key in table.subjects | known.EVENTS or column.is_about(table.title_words)
    is_narrowed = any(each.column is column for each in phrase.conditions)
    return (
        names_rows
        or column.is_rank
        or (is_narrowed and not column.is_date and column is not table.name_column)
    )
