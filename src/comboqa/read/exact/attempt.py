"""One question put to one table."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date

from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.errors import AmbiguousError, DeclinedError, NoCalculationError
from comboqa.read.exact.grammar.context import name_rows
from comboqa.read.exact.grammar.look_ups import is_look_up
from comboqa.read.exact.grammar.mentions import Mention
from comboqa.read.exact.grammar.phrase import Phrase
from comboqa.read.exact.grammar.planner import plan_for
from comboqa.read.exact.grammar.readings import readings
from comboqa.read.exact.plans.operations import Plan, Result
from comboqa.read.exact.tables.table import Table


@dataclass(frozen=True)
class Attempt:
    table: Table
    mentions: Sequence[Mention]
    plan: Plan | None = None
    result: Result | None = None
    objection: str = ""
    """Why there is no result. With neither, the question is a look-up."""
    is_final: bool = False
    """Whether the objection stands although every word was understood."""
    is_prompted: bool = False
    """Whether a language model made the plan."""

    @property
    def is_look_up(self) -> bool:
        return not self.result and not self.objection

    def count(self, roles: str) -> int:
        return sum(each.is_a(roles) for each in self.mentions)

    @property
    def links(self) -> int:
        """How many of the question's mentions the table itself accounts for."""
        named_rows = sum(each.is_a("rows") and each.key not in known.ROWS for each in self.mentions)
        return self.count("column|value") + named_rows


def attempt(question: str, table: Table, today: date) -> Attempt:
    """The first reading of the question that gives a plan, or else the objection to the likeliest."""
    objections = []
    for mentions in readings(question, table, today):
        phrase = Phrase(mentions, table)
        name_rows(phrase)
        tried = Attempt(table, tuple(phrase.mentions))
        try:
            return with_plan(tried, plan_for(phrase))
        except NoCalculationError:
            return tried
        except AmbiguousError as error:
            return replace(tried, objection=str(error), is_final=True)
        except DeclinedError as error:
            objections.append(replace(tried, objection=str(error)))
    first = objections[0]
    return replace(first, objection="") if is_look_up(Phrase(first.mentions, table)) else first


def with_plan(tried: Attempt, plan: Plan) -> Attempt:
    try:
        return replace(tried, plan=plan, result=plan.run(tried.table), objection="")
    except DeclinedError as error:
        return replace(tried, objection=str(error), is_final=True)
