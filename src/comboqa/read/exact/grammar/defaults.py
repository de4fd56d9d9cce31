"""The column that a question means without naming it: "over $500", "in March", "the oldest", "who"."""

from collections.abc import Iterable, Sequence

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.english.cues import Degree
from comboqa.read.exact.grammar.mentions import Mention
from comboqa.read.exact.grammar.phrase import Phrase, the_one
from comboqa.read.exact.tables.column import Column
from comboqa.read.exact.tables.dates import Period
from comboqa.read.exact.tables.table import Table

_BIRTH = frozenset({"birth", "born", "dob"})


def preferring(columns: Sequence[Column], *vocabularies: Iterable[str]) -> Sequence[Column]:
    """Those whose header has a word of the first vocabulary that any has; failing that, all."""
    narrowed = ([column for column in columns if column.is_about(words)] for words in vocabularies)
    return next(filter(None, narrowed), columns)


def figure_column(mention: Mention) -> Column | None:
    """The column of numbers that a mention names, if it names one."""
    columns = [column for column in mention.columns if column.is_number and mention.role == "column"]
    return the_one([c for c in columns if c.is_measure] or columns, mention.text) if columns else None


def amount_column(table: Table, words: str) -> Column:
    """What "how much" or "the largest order" is about: the money, or else the only figure."""
    money = [column for column in table.measures if column.is_money]
    return the_one(preferring(money, {"total"}, known.MONEY - {"cost"}) or table.measures, words)


def quantity_column(table: Table) -> Column | None:
    found = [column for column in table.measures if column.is_about(known.QUANTITY) and not column.is_money]
    return the_one(found, "how many") if found else None


def date_columns(phrase: Phrase, period: Period | None = None) -> Sequence[Column]:
    """Of several columns of dates: the one that the question names, or else the table's main one."""
    columns = [column for column in phrase.table.columns if column.is_date]
    if period:
        columns = [column for column in columns if column.has_years or not period.has_year]
        columns = [column for column in columns if column.has_months or period.is_whole_years]
    named = [each for each in phrase.all("column") if len(set(each.columns) & set(columns)) == 1]
    if named:
        return [column for column in columns if column in named[-1].columns]
    main = {"date", "year", "season", "month", "time", "created", "at"} | phrase.table.subjects
    plain = [column for column in columns if main.issuperset(column.words)]
    return preferring(plain, {"date"}) or columns


def degree_column(phrase: Phrase, degree: Degree, words: str) -> Column:
    """What an adjective such as "oldest" is about."""
    table = phrase.table
    fitting = [column for column in table.measures if column.is_about(degree.columns)]
    if fitting:
        wanted = known.PRICE if "price" in degree.columns else {"area", "total"}
        return the_one(preferring(fitting, wanted), words)
    if degree.is_later is not None:
        return the_one(preferring(date_columns(phrase), _BIRTH if "age" in degree.columns else ()), words)
    if degree.is_merit and table.rank_column:
        return table.rank_column
    is_general = degree.is_merit or not degree.columns or "amount" in degree.columns
    return amount_column(table, words) if is_general else the_one([], words)


def points_up(degree: Degree, column: Column | None) -> bool:
    """Whether the adjective asks for the column's high values. The best rank is the lowest."""
    if column and column.is_date and degree.is_later is not None:
        return degree.is_later
    if column and degree.is_merit and (column.is_rank or (not degree.columns and column.is_about({"time"}))):
        return not degree.is_high
    return degree.is_high


def asked_column(phrase: Phrase, asking: Mention) -> Column:
    """What "who", "when" or "where" asks for."""
    table = phrase.table
    if asking.meaning == "when":
        return the_one(date_columns(phrase), asking.text)
    texts = [column for column in table.columns if column.is_text and not column.is_identifier]
    if asking.meaning == "where":
        places = [column for column in texts if column.is_about(known.PLACE)]
        return the_one(preferring(places, {"location", "venue", "city", "town"}), asking.text)
    if asking.meaning == "who" and not table.name_column.is_about(known.PERSON):
        people = [column for column in texts if column.is_about(known.PARTIES | known.PERSON)]
        # Failing one such column, whatever a ranking ranks is "who".
        if len(people) == 1 or not table.rank_column:
            return the_one(people, asking.text)
    return table.name_column
