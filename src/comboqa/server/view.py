"""An answer as the web page draws it.

Text goes out as runs that are marked or not, since Python and JavaScript count positions differently.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import PurePath
from textwrap import shorten
from typing import Any, Literal

import numpy as np

from comboqa.merge.aliases import keys, occurrences, words
from comboqa.merge.matching import Scores
from comboqa.passages.sentences import sentence_spans
from comboqa.read.question import analyse
from comboqa.records import Answer, Citation, Conflict, Explanation, Part, Passage, shown_path, unchained

Json = dict[str, Any]
Mark = Literal["answer", "rival", "bridge", "term"]

# A gathered list can run to thousands of names, which the answer itself shows.
_WORKING_CHARACTERS = 600


@dataclass(frozen=True)
class Marker:
    """Highlights answers wherever a text states them, and single words by their keys."""

    answers: tuple[tuple[str, Mark], ...] = ()
    terms: frozenset[str] = frozenset()
    term_mark: Mark = "term"

    def __call__(self, text: str) -> list[Json]:
        spans = [(*span, mark) for answer, mark in self.answers for span in _stating(answer, text)]
        spans += [(word.start, word.end, self.term_mark) for word in words(text) if word.key in self.terms]
        runs: list[Json] = []
        done = 0
        for start, end, mark in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start < done:
                continue
            if runs and runs[-1]["mark"] == mark and text[done:start].isspace():
                runs[-1]["text"] += text[done:end]
            else:
                runs += [{"text": text[done:start]}, {"text": text[start:end], "mark": mark}]
            done = end
        return [run for run in (*runs, {"text": text[done:]}) if run["text"]]

    def row(self, cells: Sequence[str]) -> list[list[Json]]:
        """Where a cell is the answer, others that merely hold its words go unmarked."""
        wanted = {keys(answer) for answer, _ in self.answers}
        exact = {cell for cell in cells if keys(cell) in wanted}
        plain = Marker((), self.terms, self.term_mark)
        return [(self if cell in exact or not exact else plain)(cell) for cell in cells]


def present(answer: Answer, retrieved: Sequence[Passage]) -> Json:
    """`retrieved` is where the surroundings of each quotation are looked for."""
    stated: tuple[tuple[str, Mark], ...] = ((answer.best_guess, "answer"),) if answer.citations else ()
    # A rival is one only beside an answer that is shown.
    conflicts = answer.conflicts if answer.citations else ()
    rivals: tuple[tuple[str, Mark], ...] = tuple((conflict.claim, "rival") for conflict in conflicts)
    bridge = _bridge(answer)
    markers = {0: Marker(stated), 1: Marker((), bridge, "bridge"), 2: Marker(stated, bridge, "bridge")}
    terms = Marker(terms=analyse(answer.question).terms)
    return {
        "record": answer.to_json(),
        "evidence": [
            _evidence(cited, markers[cited.hop], retrieved) | {"hop": cited.hop} for cited in answer.citations
        ],
        "conflicts": [_conflict(conflict, retrieved) for conflict in conflicts],
        "nearest": [_passage(passage, terms) for passage in _unchained(answer.nearest)],
        "matching": answer.explanation and _matching(answer.explanation, Marker(stated + rivals)),
    }


def _stating(answer: str, text: str) -> Iterable[tuple[int, int]]:
    """A list's items may stand apart."""
    whole = list(occurrences(answer, text))
    return whole or [span for item in answer.split(", ") for span in occurrences(item, text)]


def _bridge(answer: Answer) -> frozenset[str]:
    """The names that both hops hold and the question does not: what leads from one to the other."""

    def said(cited: Citation) -> str:
        """A row's headers are capitalised, but are no names."""
        return "; ".join(value for _, value in cited.fields) or cited.quote

    first, second = (
        " ".join(said(cited) for cited in answer.citations if cited.hop == hop) for hop in (1, 2)
    )
    names = {word.key for word in words(first) if not first[word.start].islower()}
    return frozenset(names & set(keys(second))) - set(keys(answer.question))


def _unchained(passages: Iterable[Passage]) -> list[Passage]:
    """With each chain as its two passages, and none twice."""
    hops = unchained(passages)
    return list({(hop.source, hop.text): hop for hop in hops}.values())


def _place(cited: Citation | Passage) -> Json:
    return {"source": shown_path(cited.source), "location": cited.location, "kind": cited.kind}


def _passage(passage: Passage, marker: Marker) -> Json:
    """Rows come with their headers, as the reader saw them."""
    text = "\n".join(part.text for part in passage.parts) or passage.text
    return _place(passage) | {"title": passage.title, "text": marker(text)}


def _evidence(cited: Citation, marker: Marker, retrieved: Sequence[Passage]) -> Json:
    passage, _ = _origin(cited.source, cited.quote, retrieved)
    # A title that only repeats the file's name, or a fact's subject, says nothing.
    is_telling = cited.kind != "fact" and keys(passage.title) != keys(PurePath(cited.source).stem)
    shown = _place(cited) | {"title": passage.title if is_telling else "", "quote": marker(cited.quote)}
    if cited.kind == "fact" and cited.fields:
        subject, *values = marker.row([value for _, value in cited.fields])
        edges = [
            {"predicate": predicate, "value": value}
            for (predicate, _), value in zip(cited.fields[1:], values, strict=True)
        ]
        return shown | {"shape": "fact", "subject": subject, "edges": edges}
    if cited.fields:
        headers = [marker(header) for header, _ in cited.fields]
        cells = marker.row([cell for _, cell in cited.fields])
        return shown | {"shape": "row", "headers": headers, "cells": cells}
    if cited.kind in ("table", "fact") and not passage.source:
        return _place(cited) | _working(cited.quote, marker)
    before, found, after = passage.text.partition(cited.quote)
    return shown | {"shape": "text", "before": before if found else "", "after": after}


def _working(quote: str, marker: Marker) -> Json:
    """What was worked out from many rows or facts: the result, then how it came about."""
    text = shorten(quote, _WORKING_CHARACTERS, placeholder=" …")
    _, end = sentence_spans(text)[0]
    return {"shape": "computed", "quote": marker(text[:end]), "after": text[end:].strip()}


def _origin(source: str, quote: str, retrieved: Sequence[Passage]) -> tuple[Passage, Part | None]:
    """The passage and the row or fact that a quotation was taken from; an empty passage if there is none."""
    for passage in _unchained(retrieved):
        if passage.source == source:
            untitled = quote.removeprefix(f"{passage.title}: ")
            part = next((part for part in passage.parts if part.text in (quote, untitled)), None)
            if part or untitled in passage.text:
                return passage, part
    return Passage(""), None


def _conflict(conflict: Conflict, retrieved: Sequence[Passage]) -> Json:
    passage, part = _origin(conflict.source, conflict.quote, retrieved)
    fields = part.fields if part else ()
    cited = Citation(conflict.source, conflict.location, passage.kind, conflict.quote, fields)
    marker = Marker(((conflict.claim, "rival"),))
    return _evidence(cited, marker, retrieved) | {"claim": conflict.claim, "origin": conflict.origin}


def _matching(explanation: Explanation, marker: Marker) -> Json:
    """Each side lists cards. A card holds one text, or the two of a chain."""
    scores = Scores(np.array(explanation.evidentiality), np.array(explanation.consistency))
    return explanation.to_json() | {
        "generated": [[{"text": marker(text)}] for text in explanation.generated],
        "retrieved": [
            [_passage(hop, marker) for hop in _unchained([passage])] for passage in explanation.retrieved
        ],
        "relations": [
            [scores.relation(row, column) for column in range(len(explanation.retrieved))]
            for row in range(len(explanation.generated))
        ],
        # A JavaScript object would put answers that are numbers first, whatever their order here.
        "candidates": [{"text": text, "chance": chance} for text, chance in explanation.candidates.items()],
    }
