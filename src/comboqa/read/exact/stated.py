"""What the retrieved passages tell about a question before any table is read whole."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date

from comboqa.passages.sentences import sentence_spans
from comboqa.read.exact.english import vocabulary as known
from comboqa.read.exact.english.cues import CUES, DEGREES, NUMBER_WORDS, operations_in
from comboqa.read.exact.english.words import keys, root
from comboqa.read.exact.tables.dates import read_period
from comboqa.records import Passage

_SHARE_OF_TERMS, _SHARE_IF_RELEVANT = 0.6, 0.3
RELEVANT = 3.0
"""The cross-encoder's log-odds from which a passage may say the same in other words."""
_WORDS_TO_NOUN = 4
_CUE_WORDS = frozenset(word for phrase in (*CUES, *DEGREES) for word in phrase.split())


def is_stated(question: str, retrieved: Sequence[Passage]) -> bool:
    """Whether a sentence, or a row that is itself a total or a maximum, says what the question asks."""
    words, operations = keys(question), operations_in(question) | ({"when"} & set(keys(question)))
    asked = [word for word in words if word not in known.FILLERS and word not in _CUE_WORDS]
    asked += [word for word in words if word in ("first", "last", "top")]
    cues = {word for word in words if word in DEGREES or CUES.get(word, ("",))[0] == "function"}
    for passage in retrieved:
        terms, needed = _terms(asked, passage.score)
        is_row = passage.kind == "table" and any(len(part.fields) > 1 for part in passage.parts)
        for before, own in _statements(passage):
            said = {root(word) for word in (*before, *own)}
            is_on_topic = sum(bool(term & said) for term in terms) >= needed
            is_on_topic &= any(root(word) in term for word in own for term in terms)
            if is_on_topic and (not is_row or set() < cues <= set(own)) and _answers(own, operations, terms):
                return True
    return False


def _terms(asked: Sequence[str], score: float) -> tuple[list[set[str]], float]:
    """The spellings of each word, and how many must be found: the less relevant the passage, the more."""
    if score < 0:
        return [{root(word)} for word in asked], len(asked)
    terms = [{root(each) for each in known.kin(word)} for word in asked]
    return terms, len(asked) * (_SHARE_IF_RELEVANT if score >= RELEVANT else _SHARE_OF_TERMS)


def fits_several_rows(question: str, retrieved: Sequence[Passage], today: date) -> bool:
    """Whether a question without a cue, such as "Who works in Sales?", seems to be about many rows."""
    words = keys(question)
    asked = f" {' '.join(words)} "
    rows = [(passage, part) for passage in retrieved if passage.kind == "table" for part in passage.parts]
    quoted = Counter(
        (passage.source, passage.table, cells)
        for passage, part in rows
        if (cells := tuple(field for field in part.fields if f" {' '.join(keys(field[1]))} " in asked))
    )
    is_dated = bool(rows) and retrieved[0].kind == "table" and any(read_period(word, today) for word in words)
    most = max((len(cells) for *_, cells in quoted), default=0)
    return is_dated or any(count > 1 and len(cells) == most for (*_, cells), count in quoted.items())


def _statements(passage: Passage) -> Iterator[tuple[tuple[str, ...], tuple[str, ...]]]:
    """The words of each sentence, after those of its context: the title and the sentence before."""
    title = previous = keys(passage.title)
    for start, end in sentence_spans(passage.text):
        words = keys(passage.text[start:end])
        yield title + previous, words
        previous = words


def _answers(words: Sequence[str], operations: set[str], terms: Sequence[set[str]]) -> bool:
    figures = [at for at, word in enumerate(words) if word in NUMBER_WORDS or re.match(r"\d", word)]
    if "most" in operations:
        return "most" in operations_in(" ".join(words)) or not {"top", "record", "lead"}.isdisjoint(words)
    if "count" in operations and not {"number", "count", "headcount", "total"} & set(words):
        following = (words[at + 1 : at + 1 + _WORDS_TO_NOUN] for at in figures)
        return any(root(word) in terms[0] for near in following if "%" not in near for word in near)
    return bool(figures) or not operations & {"count", "much", "function", "share", "difference", "when"}
