"""The grammar of operations: from what is left of a question, once its conditions are read, to a plan."""

from typing import cast

import pyarrow.compute as pc

from comboqa.read.exact import vocabulary as known
from comboqa.read.exact.condition_rules import ConditionRules, is_point
from comboqa.read.exact.conditions import (
    Compared,
    Condition,
    DeclinedError,
    Present,
    Rows,
    rows_meeting,
)
from comboqa.read.exact.cues import Degree
from comboqa.read.exact.defaults import (
    amount_column,
    asked_column,
    date_columns,
    degree_column,
    figure_column,
    points_up,
    quantity_column,
)
from comboqa.read.exact.measures import Function, Measure
from comboqa.read.exact.mentions import Mention
from comboqa.read.exact.phrase import ABSENT, Phrase, the_one
from comboqa.read.exact.plans import (
    Contrast,
    Extreme,
    Figure,
    Grouped,
    Listing,
    Plan,
    Position,
    Share,
    Shown,
    Where,
)
from comboqa.read.exact.table import Column
from comboqa.read.exact.words import key

_HARMLESS = ("rows", "table", "and", "ask", "list", "only", "noun", "deed", "often")
_GRAINS = ("year", "quarter", "month")


class LookUpError(Exception):
    """The question asks for one cell, which is the reader's job."""


class PlanRules:
    """Each rule takes the mentions that it accounts for. A plan stands only if none that matters is left."""

    def __init__(self, phrase: Phrase) -> None:
        self._phrase, self._table = phrase, phrase.table
        self._conditions = ConditionRules(phrase)
        self._used: set[Column] = set()

    def plan(self) -> Plan:
        phrase = self._phrase
        self._conditions.apply()
        while found := phrase.find("function count"):
            if found[0].meaning != "sum":
                break
            phrase.remove(found[0])
        if contrast := self._contrast():
            return contrast
        if phrase.is_yes_no and not phrase.has("or"):
            raise LookUpError
        self._conditions.relate_rows()
        if phrase.has("share"):
            return self._share()
        neighbour = self._neighbour()
        if neighbour:
            return neighbour
        self._conditions.combine()
        self._leading_rows()
        return self._ranking() or self._by_order() or self._figure() or self._listing()

    # What is measured, and what is shown.

    def _measure(self) -> Measure | None:
        """The figure that the question asks for, if it names one."""
        phrase = self._phrase
        functions = phrase.all("function")
        if len({each.meaning for each in functions}) > 1:
            functions = [each for each in functions if each.meaning != "sum"]
        cue = next(iter(phrase.all("count") or phrase.all("much") or functions), None)
        if not cue:
            return None
        head = phrase.beside(cue, 1)
        is_distinct = bool(phrase.take("distinct"))
        phrase.remove(*phrase.all("function"), cue)
        function = cast(Function, functions[0].meaning if functions else "sum")
        if cue.role == "count" and function == "sum":
            return self._counted(cue, head, is_distinct)
        if column := self._take_figure():
            return Measure(function, column)
        if head.role in ("rows", "noun", "column") and function == "sum" and not self._table.measures:
            return self._counted(cue, head, is_distinct)
        if cue.role == "count" or head.role in ("noun", "column"):
            raise DeclinedError(f"no column holds a figure for “{head.text}”")
        if head.role == "rows" and key(head.text) not in known.MONEY | {"purchase"} and function == "sum":
            if not cue.text.casefold().startswith(("sum", "how")):
                return self._counted(cue, head, is_distinct)
        return Measure(function, amount_column(self._table, cue.text))

    def _counted(self, cue: Mention, head: Mention, is_distinct: bool) -> Measure:
        phrase = self._phrase
        named = head
        while any(head is each for each in phrase.all("condition|and")) and not phrase.beside(head, 1).lead:
            head = phrase.beside(head, 1)
        if head.role in ("distinct", "function"):
            head = next(iter(phrase.all("column|rows|noun")), ABSENT)
        if head.role == "rows" and (after := phrase.beside(head, 1)).role == "column" and not after.lead:
            head = after
        if head.role == "column" and (cue.role != "count" or not head.lead or head.lead[0] == "of"):
            return self._counted_column(cue, head, is_distinct)
        stock = [each for each in phrase.all("column") if any(c.is_about(known.QUANTITY) for c in each.columns)]
        is_goods = named.condition is not None and named.condition.column.is_about(known.GOODS)
        sells = any(key(each.text) == "sold" for each in phrase.all("column|deed"))
        if (is_goods and head.role not in ("rows", "noun")) or (key(head.text) == "item" and (sells or stock)):
            if quantity := quantity_column(self._table):
                if not is_goods and not sells:
                    raise DeclinedError(f"“{head.text}” could mean rows or {quantity.name}. Ask for one of them")
                self._used.add(quantity)
                return Measure("sum", quantity)
        if key(head.text) == "time" and (column := self._take_figure(only_if_single_row=True)):
            return Measure("sum", column)
        if head.role == "rows" and head.columns and len(head.columns[0].texts) < len(self._table):
            return Measure("count_distinct", head.columns[0])
        if is_distinct:
            return Measure("count_distinct", self._table.name_column)
        if cue.meaning == "amount" and head.role not in ("rows", "noun"):
            return Measure("sum", amount_column(self._table, cue.text))
        if key(head.text) in known.ASKS_FOR_FIGURE:
            raise DeclinedError(f"no column holds a number of “{head.text}”")
        return Measure("count")

    def _counted_column(self, cue: Mention, head: Mention, is_distinct: bool) -> Measure:
        self._phrase.remove(head)
        figures = [column for column in head.columns if column.is_measure]
        if figures and not is_distinct:
            column = the_one(figures, head.text)
            if column.is_money and cue.meaning != "amount" and key(head.text) not in known.CURRENCIES:
                raise DeclinedError(f"{column.name} holds money, which is not counted. Ask for its total")
            self._used.add(column)
            return Measure("sum", column)
        columns = [column for column in head.columns if not column.is_date] or date_columns(self._phrase)
        column = the_one([each for each in columns if each.is_identifier] or columns, head.text)
        self._used.add(column)
        if column.is_yes_no:
            self._phrase.mentions.append(Mention("condition", head.text, condition=Present(column)))
            return Measure("count")
        if column.is_date and key(head.text) in _GRAINS and column.has_months and key(head.text) not in column.words:
            raise DeclinedError(f"{column.name} holds days, and the question counts “{head.text}”")
        is_narrowed = any(each.condition and each.condition.column is column for each in self._phrase.mentions)
        names_rows = key(head.text) in self._table.subjects | known.EVENTS or column.is_about(self._table.title_words)
        if not is_distinct and not column.is_identifier and (names_rows or column.is_rank or (is_narrowed and not column.is_date and column is not self._table.name_column)):
            return Measure("count")
        return Measure("count_distinct", column)

    def _take_figure(self, near: Mention = ABSENT, *, only_if_single_row: bool = False) -> Column | None:
        """The column of figures that the question names: the one next to `near`, or else the first."""
        phrase = self._phrase
        mentions = [each for each in phrase.all("column") if any(c.is_measure or c.is_rank for c in each.columns)]
        if only_if_single_row and len(rows_meeting(self._table, self._stated())) != 1:
            return None
        mentions.sort(key=lambda each: (each is not near, len(each.columns)))
        for mention in mentions[:1]:
            # "Units sold" may name one column twice, the second time more exactly.
            narrowed = (set(mention.columns) & set(other.columns) for other in mentions)
            columns = min(filter(None, narrowed), key=len)
            column = the_one([each for each in mention.columns if each in columns and each.is_number], mention.text)
            phrase.remove(mention)
            self._used.add(column)
            return column
        return None

    def _target(self) -> Mention:
        """The words for what is asked: "which customer", "the name of the first ship"."""
        phrase = self._phrase
        mentions = phrase.mentions
        opening = next((at for at, each in enumerate(mentions) if each.role in ("ask", "list")), -1)
        if opening >= 0 and mentions[opening].meaning in ("when", "where"):
            return mentions[opening]
        for at, mention in enumerate(mentions[opening + 1 :], opening + 1):
            following = mentions[at + 1] if at + 1 < len(mentions) else ABSENT
            is_compound = following.role == "column" and not following.lead and not figure_column(following)
            is_name_of = key(mention.text) == "name" and phrase.all("column")[1:] and following.lead[:1] == ("of",)
            if mention.role in ("column", "rows", "noun") and not is_name_of and not (mention.role != "column" and is_compound):
                is_own = mentions[opening].meaning != "who" or (mention.role == "column" and not figure_column(mention) and mention.columns[0].is_text and not set(mention.lead) & {"in", "at", "by", "of", "from", "to"} and not any(each.role == "often" for each in mentions))
                return mention if is_own or opening < 0 else mentions[opening]
        return mentions[opening] if opening >= 0 else ABSENT

    def _shown(self, target: Mention) -> Shown:
        if target.role == "column" or target.columns:
            columns = [column for column in target.columns if column.is_text] or target.columns
            if len(columns) > 1 and columns[0].is_date:
                columns = list(date_columns(self._phrase))
            if target.role == "rows" and self._table.name_column.is_about(known.NAME):
                columns = [self._table.name_column]
            column = the_one([each for each in columns if not each.is_identifier] or columns, target.text)
        elif target.role == "rows" and key(target.text) in known.EVENTS:
            raise DeclinedError(f"no column names the “{target.text}”")
        else:
            column = asked_column(self._phrase, target)
        self._phrase.remove(target)
        self._used.add(column)
        grain = key(target.text).rpartition(" ")[2]
        is_cut = column.is_date and grain in _GRAINS and column.has_months and column.words != (grain,)
        if column.is_date and grain == "year" and not column.has_years:
            raise DeclinedError(f"{column.name} gives no year")
        return Shown(column, grain if is_cut or (grain == "year" and column.has_months) else "")

    def _stated(self) -> Where:
        return tuple(each.condition for each in self._phrase.mentions if each.condition)

    def _where(self, *, is_bare_count: bool = False) -> Where:
        """The conditions, once every other word is accounted for. A column named alone must have some."""
        phrase = self._phrase
        where = list(self._stated())
        used = self._used | {condition.column for condition in where} | {self._table.name_column}
        for mention in phrase.all("column"):
            if used.isdisjoint(mention.columns):
                present = Present(the_one(mention.columns, mention.text))
                if not pc.all(present.mask()).as_py():
                    where.append(present)
                elif not present.column.is_date and key(mention.text) not in known.ROWS | self._table.subjects:
                    raise DeclinedError(f"it is not clear what is asked about “{mention.text}”")
        harmless = {*_HARMLESS, "condition", "column"} - ({"deed"} if is_bare_count else set())
        for mention in phrase.mentions:
            if mention.role not in harmless and not (mention.role == "function" and mention.meaning == "sum"):
                raise DeclinedError(f"the plan cannot account for “{mention.text}”")
        return tuple(where)

    # The operations.

    def _figure(self) -> Plan | None:
        phrase = self._phrase
        group = self._each()
        measure = self._measure()
        if not measure and group and (column := self._take_figure()):
            measure = Measure("sum", column)
        if not measure:
            return None
        where = self._where(is_bare_count=measure.is_count)
        if group:
            return Grouped(group, measure, None, where)
        if measure.function == "sum" and self._is_one_named_row(where):
            raise LookUpError
        return Figure(measure, where)

    def _each(self) -> Shown | None:
        """The column after "per" or "by", for a figure of each of its values."""
        phrase = self._phrase
        for mention in phrase.all("column"):
            cue = phrase.beside(mention, -1)
            if (cue.role == "each" or mention.lead == ("by",)) and not figure_column(mention):
                if cue.role == "each":
                    phrase.remove(cue)
                shown = self._shown(mention)
                return shown if shown.grain or len(shown.column.texts) < len(self._table) else None
        if (found := phrase.find("each rows")) and not found[1].lead:
            phrase.remove(*found)
        return None

    def _is_one_named_row(self, where: Where) -> bool:
        is_named = any(is_point(each) and len(each.column.texts) == len(self._table) for each in where)
        return is_named and len(rows_meeting(self._table, where)) == 1

    def _share(self) -> Plan:
        phrase = self._phrase
        (cue,) = phrase.find("share")
        self._conditions.combine()
        head = phrase.beside(cue, 1)
        phrase.remove(cue)
        column = self._take_figure()
        stated = phrase.all("condition")
        # In "what share of East orders are late", the whole is the East's orders.
        base = stated[:-1] if len(stated) > 1 and (head is stated[0] or not known.AUXILIARIES.isdisjoint(stated[-1].lead)) else []
        if len(stated) > 1 and not base:
            raise DeclinedError("it is not clear which of the conditions make up the whole")
        measure = Measure("sum", column) if column else Measure("count")
        where = self._where(is_bare_count=not column)
        if not where or (column and column.unit == "%"):
            raise LookUpError
        return Share(Figure(measure, where), Figure(measure, tuple(each.condition for each in base if each.condition)))

    def _places(self, cue: Mention) -> tuple[int, int]:
        """Which places of a ranking are asked for: "second highest", "the three highest", "top 5"."""
        phrase = self._phrase
        before, after = phrase.beside(cue, -1), phrase.beside(cue, 1)
        if before.role == "ordinal":
            phrase.remove(before)
            return int(before.number) - 1, int(before.number)
        count = after if after.role == "number" and cue.role == "end" else next(iter(phrase.all("number")), ABSENT)
        if count.role and count.number >= 1 and count.number.is_integer():
            phrase.remove(count)
            return 0, int(count.number)
        return 0, 1

    def _leading_rows(self) -> None:
        """ "The average of the top 5" puts a condition on a figure."""
        phrase = self._phrase
        found = phrase.find("end number")
        if not found or not phrase.has("count|function") or phrase.has("most"):
            return
        end, count = found[0].meaning, int(found[1].number)
        ranks = [column for column in self._table.columns if column.is_rank]
        if any(each.lead[-1:] == ("by",) for each in phrase.all("column")):
            return
        if end == "top" and len(ranks) == 1:
            phrase.rewrite("end number", lambda *_: Compared(ranks[0], "<=", count))
        elif end in ("first", "last") and not self._stated() and self._is_in_order():
            start = 0 if end == "first" else len(self._table) - count
            rows = Rows(self._table.name_column, start, start + count, f"among the {end} {count}")
            phrase.rewrite("end number", lambda *_: rows)

    def _ranking(self) -> Plan | None:
        phrase = self._phrase
        tops = [each for each in phrase.all("end") if each.meaning in ("top", "bottom")]
        has_figure = any(column.is_measure for each in phrase.all("column") for column in each.columns)
        is_by_money = not phrase.has("table") and any(c.is_money for c in self._table.columns) and not any(c.is_rank for c in self._table.columns)
        cues = phrase.all("most") or (tops if has_figure or is_by_money else [])
        if not cues:
            return None
        cue = cues[0]
        degree = cue.degree or Degree(cue.meaning == "top", is_merit=True)
        start, stop = self._places(cue)
        head = phrase.beside(cue, 1)
        while head.role in ("count", "function", "distinct", "often") or (head.condition and phrase.beside(head, 1).role in ("rows", "column") and not phrase.beside(head, 1).lead):
            head = phrase.beside(head, 1)
        is_tally = (not degree.columns and degree.is_later is None and not degree.is_merit) or phrase.beside(cue, 1).role in ("count", "often")
        outer = [each for each in phrase.all("count|much") if phrase.beside(each, -1) is not cue]
        if outer:
            raise DeclinedError(f"the plan cannot account for both “{outer[0].text}” and “{cue.text}”")
        target = self._target()
        phrase.remove(cue, *tops, *phrase.all("count"))
        functions = phrase.all("function")
        phrase.remove(*functions)
        function = cast(Function, functions[0].meaning) if functions else None
        is_often = bool(phrase.take("often"))
        if target is head and head.role == "column" and not is_often and (column := self._own_extreme(head, degree)):
            return Extreme(Shown(column), column, points_up(degree, column), self._where(), start, stop)
        shown = self._shown(target)
        by = None if is_often else self._ranked_by(head if head is not target else ABSENT, degree, cue, is_tally)
        if by is None:
            measure = Measure("count")
            if head is not target and head.role in ("column", "rows") and head.columns:
                measure = self._counted(cue, head, bool(phrase.take("distinct")))
            return Grouped(shown, measure, degree.is_high, self._where(is_bare_count=True), start, stop)
        where, is_high = self._where(), points_up(degree, by)
        if self._is_grouped(shown, by, function, where):
            return Grouped(shown, Measure(function or "sum", by), is_high, where, start, stop) if head.role != "rows" or is_tally or function or key(head.text) in known.MONEY else Extreme(shown, by, is_high, where, start, stop)
        return Extreme(shown, by, is_high, where, start, stop)

    def _own_extreme(self, head: Mention, degree: Degree) -> Column | None:
        """In "the highest price", the column that is asked for is also the one compared."""
        column = figure_column(head)
        if column and not column.is_identifier and not any(figure_column(each) not in (None, column) for each in self._phrase.all("column")):
            self._used.add(column)
            return column
        return None

    def _ranked_by(self, head: Mention, degree: Degree, cue: Mention, is_tally: bool) -> Column | None:
        """None if rows are counted: "the most orders"."""
        if head.role == "column" and head.columns[0].is_date and not is_tally:
            self._used.update(head.columns)
            return the_one(date_columns(self._phrase), head.text)
        counts_head = is_tally and head.role in ("rows", "noun", "column", "condition") and not head.lead
        is_figure = head.role == "column" and figure_column(head) is not None
        if counts_head and not is_figure:
            if head.condition and head.condition.column.is_about(known.GOODS):
                return self._take_figure() or quantity_column(self._table)
            if key(head.text) in known.ASKS_FOR_FIGURE or head.role == "noun":
                raise DeclinedError(f"no column holds a number of “{head.text}”")
            return self._take_figure() if key(head.text) in ("time", "item") else None
        if degree.is_later is None and (column := self._take_figure(head)):
            return column
        if is_tally and not self._phrase.has("deed"):
            return None
        column = degree_column(self._phrase, degree, cue.text)
        self._used.add(column)
        return column

    def _is_grouped(self, shown: Shown, by: Column, function: Function | None, where: Where) -> bool:
        """Whether "the region with the highest sales" has several rows, to be added up."""
        labels = shown.labels().take(rows_meeting(self._table, where)).drop_null()
        if by.is_date or len(labels.unique()) == len(labels):
            return False
        return bool(function) or (not by.is_about(known.NOT_ADDITIVE) and by.unit != "%" and shown.column is not self._table.name_column) or (by.is_money and by.is_about(known.MONEY))

    def _is_in_order(self) -> bool:
        """Whether first and last are by position: the question says so, or no column of dates says otherwise."""
        return self._direction() == 1

    def _direction(self) -> int:
        """1 if the rows run from first to last, -1 if from last to first, and 0 if their dates are mixed."""
        columns = date_columns(self._phrase)
        is_named = any(columns and columns[0] in each.columns for each in self._phrase.all("column"))
        is_main = is_named or (len(columns) == 1 and (columns[0] in self._table.columns[:3] or len(columns[0].words) == 1 or columns[0].is_about(self._table.subjects | {"date"})))
        if self._phrase.has("table") or not is_main or not columns[0].has_years:
            return 1
        steps = pc.pairwise_diff(columns[0].values.drop_null())
        rises, falls = (pc.sum(test(steps, 0)).as_py() or 0 for test in (pc.greater, pc.less))
        return 1 if not falls else -1 if not rises else 0

    def _by_order(self) -> Plan | None:
        phrase = self._phrase
        cues = phrase.all("end") or phrase.all("ordinal")
        if not cues or phrase.has("count|much|function"):
            return None
        cue = cues[0]
        start, stop = (int(cue.number) - 1, int(cue.number)) if cue.role == "ordinal" else self._places(cue)
        is_last = cue.meaning in ("last", "bottom")
        direction = self._direction() if cue.meaning not in ("top", "bottom") else 1
        dates = date_columns(phrase)
        following = phrase.beside(cue, 1)
        target = self._target()
        phrase.remove(cue)
        if following.role == "column" and following is not target and not following.lead:
            self._used.update(following.columns)
        shown = self._shown(target)
        if cue.meaning in ("top", "bottom") and not phrase.has("table") and not any(c.is_rank for c in self._table.columns):
            raise DeclinedError(f"no column says what “{cue.text}” refers to")
        where = self._where()
        if not direction:
            return Extreme(shown, dates[0], is_last, where, start, stop)
        return Position(shown, is_last == (direction > 0), where, start, stop)

    def _neighbour(self) -> Plan | None:
        """The row next to another. Where more rows are asked for, they become a condition."""
        phrase = self._phrase
        found = phrase.find("side column|rows? condition")
        if not found or found[0].meaning in ("since", "until"):
            return None
        side, _, anchor = found
        direction = 1 if side.meaning in ("above", "below") else self._direction()
        if not direction:
            raise DeclinedError(f"the rows are not in order of date, so “{side.text}” is unclear")
        is_after = (side.meaning in ("after", "below")) == (direction > 0)
        stretch = self._conditions.stretch(anchor, is_after)
        own = anchor.condition.column if anchor.condition else None
        phrase.rewrite("side column|rows? condition", lambda first, *_: stretch if first is side else None)
        target = self._target()
        if phrase.has("count|much|function|most|only") or (target.role != "ask" and key(target.text) != target.text.casefold() and target.text.endswith("s")):
            return None
        phrase.remove(*phrase.all("next"), *(each for each in phrase.all("end") if (each.meaning == "first") == (side.meaning == "after")))
        self._conditions.combine()
        if own and own.is_text and target.role in ("ask", "rows", "noun", "list", "") and target.meaning not in ("when", "where"):
            shown = Shown(own)
        else:
            shown = self._shown(target)
        return Position(shown, not is_after, self._where(), kind="neighbour")

    def _listing(self) -> Plan:
        phrase = self._phrase
        is_only, is_all = phrase.has("only"), phrase.has("list|distinct")
        phrase.take("distinct")
        phrase.take("each")
        is_any = bool(phrase.find("list number")) and phrase.take("number")[0].number == 1
        counts = phrase.take("number") if phrase.has("ask|only number") else []
        target = self._target()
        choice = next((each.condition for each in phrase.all("condition") if phrase.is_yes_no and " or " in f" {each.text} "), None)
        shown = Shown(choice.column) if choice else self._shown(target)
        where = self._where(is_bare_count=True)
        rows = rows_meeting(self._table, where)
        found = len(shown.labels().take(rows).drop_null().unique())
        if not is_only and not choice and len(rows) <= 1 and all(is_point(each) and not each.column.is_number for each in where):
            raise LookUpError
        if not where and not is_all and not target.text.casefold().endswith("s"):
            raise LookUpError
        if shown.column.is_measure and not is_all and len(rows) > 1:
            if shown.column.is_about(known.NOT_ADDITIVE) or not shown.column.is_about(known.MONEY | known.QUANTITY):
                raise DeclinedError(f"{len(rows):,} rows fit. Ask for the total, average or list of {shown}")
            return Figure(Measure("sum", shown.column), where)
        expected = int(counts[0].number) if counts else 1 if (is_only and not target.text.endswith("s")) or choice else 0
        if expected and found != expected:
            raise DeclinedError(f"the question expects {expected}, and {found:,} values of {shown} fit")
        if not choice and any(is_point(each) and each.column is shown.column and not each.column.is_date for each in where) and not is_all:
            raise LookUpError
        return Position(shown, False, where, kind="list") if is_any else Listing(shown, where)

    def _contrast(self) -> Plan | None:
        """Two values of one column, or two columns, set against each other."""
        phrase = self._phrase
        is_gap = phrase.has("difference") or phrase.has("count|much more")
        degrees = phrase.all("more") or phrase.all("most") or [each for each in phrase.all("end") if each.meaning in ("first", "last")]
        is_choice = bool(degrees) and (phrase.has("condition or condition") or (phrase.has("between condition and condition")))
        is_claim = phrase.is_yes_no and phrase.has("more") and phrase.has("than")
        if not (is_gap or is_choice or is_claim):
            return None
        pairs = [(one, two) for at, one in enumerate(phrase.all("condition")) for two in phrase.all("condition")[at + 1 :] if one.condition and two.condition and one.condition.column is two.condition.column and is_point(one.condition) and is_point(two.condition)]
        cue = degrees[0] if degrees else ABSENT
        degree = cue.degree or Degree(cue.meaning != "first", is_later=cue.meaning == "last" if cue.role else None)
        if len(pairs) != 1 and (pairs or not (is_gap or is_claim)):
            raise DeclinedError("it is not clear which two things are compared")
        either = phrase.take("more or more")
        head = phrase.beside(cue, 1) if cue.role and not either else ABSENT
        phrase.remove(cue, *phrase.all("difference|than|or|between|count|much"))
        functions = phrase.all("function")
        phrase.remove(*functions)
        function = cast(Function, functions[0].meaning if functions else "sum")
        column = self._take_figure(head)
        if not pairs:
            other = self._take_figure()
            if not column or not other or other is column:
                raise DeclinedError("it is not clear which two things are compared")
            where = self._where()
            sides = Figure(Measure(function, column), where), Figure(Measure(function, other), where)
            names = column.name, other.name
        else:
            one, two = pairs[0]
            phrase.remove(one, two)
            own = cast(Condition, one.condition), cast(Condition, two.condition)
            self._used.add(own[0].column)
            sizes = [len(rows_meeting(self._table, (*self._stated(), each))) for each in own]
            if not column and (degree.columns or degree.is_merit or degree.is_later is not None):
                column = degree_column(phrase, degree, cue.text)
                self._used.add(column)
            if (not column and max(sizes) <= 1) or (column and min(sizes) == 0):
                raise DeclinedError("no column says by what the two are compared")
            if column and column.is_date:
                function = "max" if points_up(degree, column) else "min"
            elif column and max(sizes) > 1 and not functions and column.is_about(known.NOT_ADDITIVE):
                raise DeclinedError(f"several rows fit. Ask for the average or the total {column.name}")
            self._conditions.combine()
            where = self._where(is_bare_count=not column)
            measure = Measure(function, column) if column else Measure("count")
            sides = Figure(measure, (own[0], *where)), Figure(measure, (own[1], *where))
            names = self._name(one), self._name(two)
        is_high = points_up(degree, column)
        if is_gap:
            return Contrast(*sides, None)
        if either:
            names = either[0].text, either[2].text
        elif is_claim:
            return Contrast(*sides, ("yes", "no", "no") if is_high else ("no", "no", "yes"))
        return Contrast(*sides, (names[0], "", names[1]) if is_high else (names[1], "", names[0]))

    def _name(self, side: Mention) -> str:
        """As the table spells it, if it is one cell."""
        condition = cast(Condition, side.condition)
        cells = condition.column.labels.take(rows_meeting(self._table, [condition])).unique()
        return str(cells[0].as_py()) if len(cells) == 1 and not condition.column.has_months else side.text
