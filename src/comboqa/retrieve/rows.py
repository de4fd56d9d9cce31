"""From the table chunks that search found to the rows that the reader is shown."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

from comboqa.models.kinds import PairScorer
from comboqa.passages.table_wording import row_text
from comboqa.records import Part, Passage
from comboqa.retrieve.rerank import rerank
from comboqa.retrieve.row_columns import without_rivals
from comboqa.retrieve.row_terms import shared_terms, terms

MAX_SCORED_ROWS = 12
_TABLES_WITH_A_SEAT = 4
"""So many tables have their best row scored, however well the rows of one other table match."""
_NAMES_WEIGHT = 6.0
_WHOLE_CELL_WEIGHT = 2
"""Of the question's words that make up a whole cell, over what they count for anywhere in the row."""


@dataclass(frozen=True, slots=True)
class _Candidate:
    chunk: Passage
    part: Part
    shortfall: float
    """How much worse its cells match the question's words than those of its table's best row."""


def focus_rows(
    question: str, passages: Sequence[Passage], scorer: PairScorer, limit: int = MAX_SCORED_ROWS
) -> list[Passage]:
    """The rows of these chunks that may answer the question, best first, each as a passage for the reader.

    A row's score is the cross-encoder's log-odds, less its shortfall. The model judges well whether a table
    is on the subject, but hardly tells its rows apart ("Airbus A320" from "Airbus A321"); shared words do.
    Pass all chunks of a table in one call, so that its rows are compared with each other.
    """
    tables: dict[tuple[str, str], list[tuple[Passage, Part]]] = defaultdict(list)
    for chunk in passages:
        tables[chunk.source, chunk.table] += [(chunk, part) for part in chunk.parts]
    filled = [rows for rows in tables.values() if rows]
    candidates = [
        replace(each, shortfall=each.shortfall + handicap)
        for rows, handicap in zip(filled, _handicaps(question, filled), strict=True)
        for each in _candidates(question, rows)
    ]
    shortfalls = {
        _as_passage(question, each): each.shortfall for each in _by_promise(question, candidates)[:limit]
    }
    scored = [
        replace(row, score=row.score - shortfalls[replace(row, score=0.0)])
        for row in rerank(question, list(shortfalls), scorer)
    ]
    return sorted(scored, key=lambda row: -row.score)


def _handicaps(question: str, tables: Sequence[Sequence[tuple[Passage, Part]]]) -> list[float]:
    """A table that names whom the question names comes before one that only has the right headers."""
    named = set(terms(" ".join(word for word in question.split()[1:] if word[0].isupper())))
    held = [
        max(len(named.intersection(terms(chunk.title) + terms(part.text))) for chunk, part in rows)
        for rows in tables
    ]
    return [_NAMES_WEIGHT * (1 - count / max(held)) if max(held) else 0.0 for count in held]


def _candidates(question: str, rows: Sequence[tuple[Passage, Part]]) -> list[_Candidate]:
    """The rows of one table."""
    cells = [[shared_terms(question, text) for text in _own_words(part)] for _, part in rows]
    overlaps = [set[str]().union(*(shared for shared, _ in row)) for row in cells]
    rarity = _rarity(overlaps)
    # "Net income" is closer to a question on net income than "Net income per share" is.
    matches = [
        _weight(overlap, rarity)
        + _WHOLE_CELL_WEIGHT * sum(_weight(shared, rarity) * share for shared, share in row)
        for overlap, row in zip(overlaps, cells, strict=True)
    ]
    best = max(matches)
    return [_Candidate(chunk, part, best - match) for (chunk, part), match in zip(rows, matches, strict=True)]


def _own_words(part: Part) -> list[str]:
    """What sets a row apart: its cells, and in an infobox, where each row has its own, its header too."""
    if len(part.fields) == 1:
        return list(part.fields[0])
    return [text for _, text in part.fields] or [part.text]


def _rarity(overlaps: Sequence[set[str]]) -> dict[str, float]:
    counts = Counter(term for overlap in overlaps for term in overlap)
    return {term: math.log(1 + len(overlaps) / count) for term, count in counts.items()}


def _weight(shared: Iterable[str], rarity: dict[str, float]) -> float:
    # An exact sum, since a set's order differs from run to run.
    return math.fsum(rarity[term] for term in shared)


def _by_promise(question: str, candidates: Sequence[_Candidate]) -> list[_Candidate]:
    """The rows most worth the cross-encoder's time first. Ties go to the chunk that search ranked higher."""
    asked = set(terms(question))
    overlaps = [asked.intersection(terms(each.chunk.title) + terms(each.part.text)) for each in candidates]
    rarity = _rarity(overlaps)
    order = sorted(
        range(len(candidates)), key=lambda at: candidates[at].shortfall - _weight(overlaps[at], rarity)
    )
    leaders: dict[tuple[str, str], int] = {}
    for at in order:
        leaders.setdefault((candidates[at].chunk.source, candidates[at].chunk.table), at)
    chosen = dict.fromkeys([*list(leaders.values())[:_TABLES_WITH_A_SEAT], *order])
    return [candidates[at] for at in chosen]


def _as_passage(question: str, candidate: _Candidate) -> Passage:
    part = candidate.part
    fields = without_rivals(question, part.fields)
    text = part.text if len(fields) == len(part.fields) else row_text(fields)
    return replace(candidate.chunk, text=text, location=part.location, parts=(part,), score=0.0)
