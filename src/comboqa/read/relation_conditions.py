"""A question's conditions on the items of a relation: a time, a role, a type, or another of their facts."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from comboqa.merge.aliases import keys
from comboqa.read.relation_items import Gatherer, Item, count_items
from comboqa.read.relation_wording import TYPES, Fit, Relation, Request, fit, may_be_the_verb, root, roots
from comboqa.retrieve.tense import ENDS, STARTS, YEAR, Dates, dates, has_ended, years
from comboqa.sources.facts import Clause

# Anything at all can be inside something, so these say nothing of what sort of thing their items are.
_CONTAINMENT = roots("contains located part within near includes")
# Graphs have no predicate for these: an album that was released in 1970 by Ada has a date and an artist.
_MAKING = roots("released published")
_ORDINAL = re.compile("(st|nd|rd|th)$")
_TIME = re.compile(
    r"\b(?:(?P<now>current|currently|now|today|present)|(?P<past>former|formerly|past|previous)"
    r"|(?:between|from) (?P<first>[12]\d{3}) (?:and|to) (?P<last>[12]\d{3})"
    r"|(?P<word>in|during|before|after|since) (?:the )?(?P<year>[12]\d{3})(?P<decade>s)?)\b"
)


@dataclass
class Selection:
    """The items of a relation that meet those of the question's conditions that facts could decide."""

    relation: Relation
    laid: Fit
    items: list[Item]
    open_words: set[int]
    """The positions of the words that nothing has accounted for."""
    conditions: list[str] = field(default_factory=list)
    """Those that were applied, in words."""
    unmet: str = ""
    """The open words that cannot be just another way to say the relation."""

    def is_worded(self, request: Request) -> bool:
        """Whether the question's words alone say this selection."""
        laid = self.laid
        # "Ada's manager" need not be her deputy manager, but "the board" is its members.
        may_lack = 0 if request.wanted == "any" else 1
        is_named = (laid.predicate and laid.unsaid <= may_lack) or self.relation.anchor_role in TYPES
        is_described = not laid.predicate and (laid.rest or laid.head is not None)
        return not self.open_words and bool(is_named or (is_described and self.conditions))


def select(request: Request, relation: Relation, items: Sequence[Item], gatherer: Gatherer) -> Selection:
    """Conditions are tried on the facts' qualifiers first, and on the items' own facts if words remain."""
    laid = fit(request, relation)
    head = set() if laid.head is None or laid.head in laid.predicate else {laid.head}
    chosen = Selection(relation, laid, list(items), {*laid.rest, *head})
    _by_time(chosen, lambda item: item.qualifiers)
    _by_values(chosen, lambda item: item.qualifiers)
    if chosen.open_words and chosen.items:
        _by_own_facts(chosen, gatherer)
    if request.is_in_the_present:
        _without_former(chosen)
    # "Who are the four members?" is answered only if there are four.
    number = (str(count_items(chosen.items)),)
    chosen.open_words = {
        at for at in chosen.open_words if keys(laid.said[at]) != number or _ORDINAL.search(laid.said[at])
    }
    loose = {at for at in chosen.open_words if at == laid.head or may_be_the_verb(request, laid, at)}
    is_strict = request.wanted == "count" or roots(relation.predicate) & _CONTAINMENT
    unmet = chosen.open_words if is_strict or len(loose - head) > 1 else chosen.open_words - loose
    chosen.unmet = " ".join(laid.said[at] for at in sorted(unmet))
    return chosen


def _by_own_facts(chosen: Selection, gatherer: Gatherer) -> None:
    laid, anchor = chosen.laid, chosen.relation.anchor
    # "The band Metallica" only says which Metallica is meant.
    if min(laid.anchor) - 1 in chosen.open_words - {laid.head}:
        types = " ".join(value for name, value in gatherer.describe([anchor])[anchor] if name in TYPES)
        _close(chosen, roots(types) & {root(laid.said[min(laid.anchor) - 1])})
    about = gatherer.describe(item.name for item in chosen.items)
    asked = {root(laid.said[at]) for at in chosen.open_words}

    def named_clauses(item: Item) -> list[Clause]:
        # "Members in 1965" must not be decided by their dates of birth, so a predicate has to be named.
        return [
            (predicate, value)
            for predicate, value in about[item.name]
            if predicate in (*TYPES, "date", "year") or roots(predicate) & asked
        ]

    _by_values(chosen, named_clauses)
    _by_time(chosen, named_clauses)
    if chosen.conditions and not laid.predicate:
        _close(chosen, _MAKING)


def _by_values(chosen: Selection, clauses_of: Callable[[Item], Sequence[Clause]]) -> None:
    """Keep the items with each value that the open words spell out, such as a role or a type."""
    clauses = {clause: roots(clause[1]) for item in chosen.items for clause in clauses_of(item)}
    for predicate, value in sorted(clauses, key=lambda clause: -len(clauses[clause])):
        spelled = clauses[predicate, value]
        is_said = spelled and spelled <= {root(chosen.laid.said[at]) for at in chosen.open_words}
        if is_said and not YEAR.fullmatch(value):
            chosen.items = [
                item
                for item in chosen.items
                if any(clause[0] == predicate and clauses[clause] == spelled for clause in clauses_of(item))
            ]
            chosen.conditions.append(f"{predicate}: {value}")
            _close(chosen, spelled | roots(predicate))


def _by_time(chosen: Selection, clauses_of: Callable[[Item], Sequence[Clause]]) -> None:
    """Keep the items whose time meets the question's. One item without a date leaves that undecided."""
    text = " ".join(chosen.laid.said)
    for match in _TIME.finditer(text):
        first = text.count(" ", 0, match.start())
        covered = set(range(first, first + match[0].count(" ") + 1))
        if not covered & chosen.open_words:
            continue
        dated = [dates(clauses_of(item)) for item in chosen.items]
        asked = {root(chosen.laid.said[at]) for at in chosen.open_words - covered}
        # "Who joined in 1962?" is about that one date, not the period that it starts.
        named = {predicate for each in dated for predicate in each if roots(predicate) & asked}
        if len(named) == 1:
            dated = [{"date": each[key]} if key in each else {} for each in dated for key in named]
        meets = [_meets(match, each) for each in dated]
        if None not in meets:
            chosen.items = [item for item, kept in zip(chosen.items, meets, strict=True) if kept]
            chosen.conditions.append(match[0])
            chosen.open_words -= covered
            _close(chosen, roots(" ".join(named)) if len(named) == 1 else set())


def _without_former(chosen: Selection) -> None:
    current = [item for item in chosen.items if not has_ended(dates(item.qualifiers))]
    if 0 < len(current) < len(chosen.items):
        chosen.items = current
        chosen.conditions.append("current")


def _meets(time: re.Match[str], dated: Dates) -> bool | None:
    """Whether a period or a single date meets the time that was asked. None if the dates cannot tell."""
    starts, ends = years(dated, STARTS), years(dated, ENDS)
    if time["now"] or time["past"]:
        return has_ended(dated) == bool(time["past"]) if starts or ends else None
    if not starts and (ends or len(dated) != 1):
        return None
    start, end = (min(starts), max(ends, default=math.inf)) if starts else [*dated.values()] * 2
    first = int(time["first"] or time["year"])
    last = int(time["last"] or time["year"]) + 9 * bool(time["decade"])
    windows = {"before": (0, first - 1), "after": (last + 1, math.inf), "since": (first, math.inf)}
    earliest, latest = windows.get(time["word"], (first, last))
    return start <= latest and end >= earliest


def _close(chosen: Selection, accounted: set[str]) -> None:
    chosen.open_words = {at for at in chosen.open_words if root(chosen.laid.said[at]) not in accounted}
