"""Passages that come whole from a caller or a corpus may be longer than a reader can take in."""

from collections.abc import Iterator
from dataclasses import replace

from comboqa.models.kinds import PairScorer
from comboqa.passages.sentences import sentence_spans
from comboqa.records import Passage
from comboqa.retrieve.rerank import rerank
from comboqa.retrieve.row_terms import terms

# About 200 English words, which fit the reader's budget for one passage.
_CHARACTERS = 1_200


def narrow(question: str, passage: Passage, scorer: PairScorer) -> Passage:
    """A long passage cut down to its most relevant stretch; any other as it is."""
    if len(passage.text) <= _CHARACTERS or passage.parts:
        return passage
    stretches = [replace(passage, text=text) for text in _stretches(passage.text)]
    return rerank(question, stretches, scorer)[0] if stretches else passage


def narrow_by_words(query: str, passage: Passage) -> Passage:
    """As `narrow`, with no model, for the many passages that a second hop only glances at."""
    if len(passage.text) <= _CHARACTERS or passage.parts:
        return passage
    wanted = set(terms(query))
    stretches = _stretches(passage.text)
    best = max(stretches, key=lambda text: len(wanted.intersection(terms(text))), default=passage.text)
    return replace(passage, text=best)


def _stretches(text: str) -> Iterator[str]:
    """Runs of whole sentences. Each begins with the last sentence of the one before, for its context."""
    spans = [
        (start, min(start + _CHARACTERS, end))
        for first, end in sentence_spans(text)
        for start in range(first, end, _CHARACTERS)
    ]
    run: list[tuple[int, int]] = []
    for start, end in spans:
        if run and end - run[0][0] > _CHARACTERS:
            yield text[run[0][0] : run[-1][1]]
            run = run[-1:] if end - run[-1][0] <= _CHARACTERS else []
        run.append((start, end))
    if run:
        yield text[run[0][0] : run[-1][1]]
