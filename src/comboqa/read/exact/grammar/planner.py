"""The order in which the rules are tried."""

from comboqa.read.exact.errors import DeclinedError, NoCalculationError
from comboqa.read.exact.grammar.anchors import neighbour, read_anchored_conditions
from comboqa.read.exact.grammar.context import settle_roles
from comboqa.read.exact.grammar.contrasts import contrast
from comboqa.read.exact.grammar.date_conditions import read_date_conditions
from comboqa.read.exact.grammar.figures import figure, share
from comboqa.read.exact.grammar.listings import listing
from comboqa.read.exact.grammar.number_conditions import read_number_conditions
from comboqa.read.exact.grammar.order import by_order, read_leading_rows
from comboqa.read.exact.grammar.phrase import Phrase
from comboqa.read.exact.grammar.rankings import ranking
from comboqa.read.exact.grammar.value_conditions import combine_conditions, read_value_conditions
from comboqa.read.exact.plans.operations import Plan

_WORDS_NAMED = 4


def plan_for(phrase: Phrase) -> Plan:
    """Raises DeclinedError or NoCalculationError if there is none."""
    if unknown := phrase.all("unknown"):
        words = " or ".join(f"“{each.text}”" for each in unknown[:_WORDS_NAMED])
        raise DeclinedError(f"no column or value matches {words}")
    settle_roles(phrase)
    read_date_conditions(phrase)
    read_number_conditions(phrase)
    read_value_conditions(phrase)
    if found := contrast(phrase):
        return found
    if phrase.is_yes_no and not phrase.has("or"):
        raise NoCalculationError
    read_anchored_conditions(phrase)
    if found := neighbour(phrase):
        return found
    combine_conditions(phrase)
    read_leading_rows(phrase)
    return share(phrase) or ranking(phrase) or by_order(phrase) or figure(phrase) or listing(phrase)
