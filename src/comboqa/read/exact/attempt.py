"""One question put to one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from comboqa.read.exact import vocabulary as known
from comboqa.read.exact.conditions import DeclinedError
from comboqa.read.exact.mentions import Mention, readings
from comboqa.read.exact.phrase import Phrase
from comboqa.read.exact.plan_rules import LookUpError, PlanRules
from comboqa.read.exact.plans import Plan, Result
from comboqa.read.exact.table import Table
from comboqa.read.exact.words import key

_BEFORE_A_NOUN = ("count", "ask", "end", "most", "only", "next", "function", "list", "number", "distinct")
_CALCULATING = (
    "most|more|end|next|side|compare|onward|between|difference|same|often|distinct|not|only|than|sign|ordinal"
)


@dataclass(frozen=True)
class Attempt:
    table: Table
    mentions: Sequence[Mention]
    plan: Plan | None = None
    result: Result | None = None
    objection: str = ""
    """Why there is no result. With neither, the question is a look-up."""

    @property
    def is_look_up(self) -> bool:
        return not self.result and not self.objection

    def has(self, roles: str) -> bool:
        return any(each.role in roles.split("|") for each in self.mentions)

    @property
    def links(self) -> list[Mention]:
        """The words that the table itself accounts for."""
        return [
            each
            for each in self.mentions
            if each.role in ("column", "value") or (each.role == "rows" and key(each.text) not in known.ROWS)
        ]

    @property
    def unknown(self) -> list[Mention]:
        return [each for each in self.mentions if each.role in ("unknown", "noun")]


def attempt(question: str, table: Table, today: date) -> Attempt:
    """The first reading of the question that gives a plan, or else the objection to the likeliest."""
    objections = []
    for mentions in readings(question, table, today):
        phrase = Phrase(mentions, table)
        _name_rows(phrase)
        tried = Attempt(table, tuple(phrase.mentions))
        try:
            _require_known(phrase)
            plan = PlanRules(phrase).plan()
            return replace(tried, plan=plan, result=plan.run(table))
        except LookUpError:
            return tried
        except DeclinedError as error:
            objections.append(replace(tried, objection=str(error)))
    first = objections[0]
    return replace(first, objection="") if _is_look_up(Phrase(first.mentions, table)) else first


def _name_rows(phrase: Phrase) -> None:
    """Where nothing in a table says what its rows are, the question's own noun is taken to."""
    table = phrase.table
    is_titled = any(word.isalpha() for word in table.title_words)
    if is_titled or not table.name_column.is_about(known.NAME):
        return
    for mention in phrase.all("unknown"):
        before = phrase.beside(mention, -1)
        if before.role in _BEFORE_A_NOUN and not mention.lead and not mention.text.endswith(("ed", "ly")):
            phrase.swap(mention, replace(mention, role="noun"))
            return


def _require_known(phrase: Phrase) -> None:
    if unknown := phrase.all("unknown"):
        words = " or ".join(f"“{each.text}”" for each in unknown[:4])
        raise DeclinedError(f"no column or value matches {words}")


def _is_look_up(phrase: Phrase) -> bool:
    """Whether a question that gave no plan needs none: it compares nothing, and counts no rows."""
    if phrase.has(_CALCULATING):
        return False
    rows = [sum(cells.mask().to_pylist()) for value in phrase.all("value") for cells in value.cells]
    if not phrase.has("count|much|function|share|each"):
        return True
    names_figure = any(column.is_measure for each in phrase.all("column") for column in each.columns)
    return names_figure and rows == [1]
