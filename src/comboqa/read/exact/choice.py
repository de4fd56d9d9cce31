"""Of the tables that were tried, the one that answers; or none, if the question is the reader's."""

from collections.abc import Sequence
from dataclasses import replace

from comboqa.read.exact.attempt import Attempt
from comboqa.read.exact.english.words import keys
from comboqa.read.exact.stated import RELEVANT, is_stated
from comboqa.records import Passage, shown_path

_TABLES_NAMED = 3


def choose(
    question: str, attempts: Sequence[Attempt], retrieved: Sequence[Passage], *, has_prose: bool
) -> Attempt | None:
    related = [each for each in attempts if _is_related(each, has_prose)]
    understood = [each for each in related if not each.count("unknown")]
    if not related or any(each.is_look_up and each.links > 1 for each in understood):
        return None
    chosen = _best(understood) if understood else max(related, key=_nearness)
    if chosen.is_look_up:
        return None
    if chosen.result:
        own = chosen.table.source, "table"
        others = [passage for passage in retrieved if (passage.source, passage.kind) != own]
        return chosen if _is_pointed_at(chosen) or not is_stated(question, others) else None
    is_needed = not has_prose or chosen.is_final or _only_a_table_could_answer(chosen, retrieved)
    return chosen if is_needed and not is_stated(question, retrieved) else None


def _is_related(attempt: Attempt, has_prose: bool) -> bool:
    if attempt.links or attempt.count("table"):
        return True
    # With nothing else to ask, it is about the table, unless both the question and a title say otherwise.
    return not has_prose and not (attempt.table.is_titled and attempt.count("unknown"))


def _best(understood: Sequence[Attempt]) -> Attempt:
    """Each of these accounts for every word. A table that the question names by its title comes first."""

    def fit(each: Attempt) -> tuple[bool, int, int, bool]:
        return (
            not each.count("noun"),
            _title_links(each),
            _shared(each, each.table.subjects),
            bool(each.result),
        )

    closest = max(map(fit, understood))
    first, *rivals = tied = [each for each in understood if fit(each) == closest]
    if not first.result or all(each.result and each.result.text == first.result.text for each in rivals):
        return first
    places = (f"{shown_path(each.table.source)} ({each.table.locations[0]})" for each in tied[:_TABLES_NAMED])
    objection = f"several tables fit the question equally: {', '.join(places)}. Name one, or give its path"
    return replace(first, result=None, objection=objection, is_final=True)


def _nearness(attempt: Attempt) -> tuple[int, int]:
    return attempt.links - attempt.count("unknown|noun"), _title_links(attempt)


def _is_pointed_at(attempt: Attempt) -> bool:
    """Whether the question asks for this table's figure, even if some sentence has one too."""
    is_narrowed = attempt.count("value|number|date|function")
    return bool(attempt.count("table") or (_title_links(attempt) and is_narrowed))


def _only_a_table_could_answer(attempt: Attempt, retrieved: Sequence[Passage]) -> bool:
    """An objection keeps the question from the reader, so no prose may be in sight of an answer."""
    prose = max((passage.score for passage in retrieved if passage.kind != "table"), default=-RELEVANT)
    rows_lead = bool(retrieved) and retrieved[0].kind == "table" and prose < 0
    is_about_it = _nearness(attempt)[0] >= 0 and attempt.count("count|much|function|share|most|each") > 0
    return rows_lead or (is_about_it and prose < RELEVANT)


def _title_links(attempt: Attempt) -> int:
    return _shared(attempt, attempt.table.title_words)


def _shared(attempt: Attempt, words: frozenset[str]) -> int:
    return len({word for each in attempt.mentions for word in keys(each.text)} & words)
