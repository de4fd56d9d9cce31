"""Of the tables that were tried, the one that answers; or none, if the question is the reader's."""

from collections.abc import Sequence
from dataclasses import replace

from comboqa.read.exact.attempt import Attempt
from comboqa.read.exact.cues import operations_in
from comboqa.read.exact.stated import is_stated
from comboqa.read.exact.words import keys
from comboqa.records import Passage, shown_path

_AGGREGATES = frozenset({"count", "much", "function", "share", "most", "each"})
_TABLES_NAMED = 3


def choose(
    question: str, attempts: Sequence[Attempt], retrieved: Sequence[Passage], *, has_prose: bool
) -> Attempt | None:
    # Beside prose, a table must have something to do with the question.
    related = [each for each in attempts if each.links or not has_prose or each.has("table")]
    understood = [each for each in related if not each.has("unknown")]
    if any(each.is_look_up and len(each.links) > 1 for each in understood):
        return None
    if understood:
        chosen = _best(understood)
        is_pointed_at = chosen.has("table") or (_title_links(chosen) and chosen.has("value|number|date|function"))
        prose = [passage for passage in retrieved if not chosen.result or passage.source != chosen.table.source or passage.kind != "table"]
        return None if chosen.is_look_up or (not is_pointed_at and is_stated(question, prose)) else chosen
    if not related or is_stated(question, retrieved):
        return None
    nearest = max(related, key=lambda each: (len(each.links) - len(each.unknown), _title_links(each)))
    if nearest.is_look_up:
        return None
    is_about_it = len(nearest.links) >= len(nearest.unknown) and bool(operations_in(question) & _AGGREGATES)
    rows_lead = all(passage.kind == "table" or passage.score < min(0, retrieved[0].score) for passage in retrieved)
    return nearest if not has_prose or is_about_it or rows_lead else None


def _best(understood: Sequence[Attempt]) -> Attempt:
    """Each of these accounts for every word. A table that the question names by its title comes first."""

    def fit(each: Attempt) -> tuple[bool, int, bool]:
        return not each.has("noun"), _title_links(each), each.result is not None

    closest = max(map(fit, understood))
    first, *rivals = tied = [each for each in understood if fit(each) == closest]
    if not first.result or all(each.result and each.result.text == first.result.text for each in rivals):
        return first
    places = (f"{shown_path(each.table.source)} ({each.table.locations[0]})" for each in tied[:_TABLES_NAMED])
    objection = f"several tables fit the question equally: {', '.join(places)}. Name one, or give its path"
    return replace(first, result=None, objection=objection)


def _title_links(attempt: Attempt) -> int:
    return len({word for each in attempt.mentions for word in keys(each.text)} & attempt.table.title_words)
