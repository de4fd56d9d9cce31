"""Paragraphs and lists to passages of about 100 words (UniK-QA), cut where sentences end."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from comboqa.passages.sentences import sentence_spans
from comboqa.records import Kind, Passage
from comboqa.sources.blocks import Place, Prose

TARGET_WORDS = 100
MAX_WORDS = 130
_SHORT_WORDS = 40
"""A passage shorter than this takes in what follows, even across the edge of a list."""
_LEAD_IN_WORDS = 30
_LABEL_WORDS = 12
_STOPS = '.!?。！？"”’'
_COLONS = ":："

_IDEOGRAPHS = "\u3000-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff"
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff"  # Thai, Lao, Burmese and Khmer
_LONGEST_WORD = 24
_WORD = re.compile(
    rf"[^\s{_IDEOGRAPHS}{_UNSPACED}]{{1,{_LONGEST_WORD}}}|[{_IDEOGRAPHS}]{{1,2}}|[{_UNSPACED}]{{1,5}}"
)
_UNSPACED_LETTER = re.compile(f"[{_IDEOGRAPHS}{_UNSPACED}]")


class _Piece(NamedTuple):
    """What a passage is never cut inside: a sentence or a list item, or part of a very long one."""

    text: str
    gap: str
    """The space between it and the piece before."""
    words: int
    place: Place
    is_list: bool
    lead_in: str = ""
    """For an item, the sentence to repeat if a passage begins with it."""


def word_count(text: str) -> int:
    """Words, where a few characters of a script without spaces, or of a long code, count as one."""
    spaced = text.split()
    is_plain = text.isascii() or not _UNSPACED_LETTER.search(text)
    if is_plain and max(map(len, spaced), default=0) <= _LONGEST_WORD:
        return len(spaced)  # only for speed
    return len(_WORD.findall(text))


def prose_passages(blocks: Iterable[Prose], source: str) -> Iterator[Passage]:
    """Pack consecutive blocks into passages, none of which crosses a heading."""
    for headings, section in groupby(blocks, key=lambda block: block.headings):
        pieces = _with_lead_ins(piece for block in section for piece in _pieces(block))
        for _, page in groupby(pieces, key=_page):
            for group in _without_short_tail(_groups(page)):
                yield _passage(group, " > ".join(headings), source)


def _page(piece: _Piece) -> int:
    """A passage keeps to one page, slide or record, so that its location leads straight to the words."""
    return 0 if piece.place.unit in ("line", "paragraph") else piece.place.first


def _pieces(block: Prose) -> Iterator[_Piece]:
    text = block.text
    previous_end = 0
    for start, end, words in _spans(block):
        gap = text[previous_end:start] if previous_end else "\n"
        yield _Piece(text[start:end], gap, words, block.place_of(start, end), block.is_list)
        previous_end = end


def _spans(block: Prose) -> Iterator[tuple[int, int, int]]:
    text = block.text
    for start, end in _lines(text, 0, len(text)) if block.is_list else sentence_spans(text):
        yield from _cut_to_size(text, start, end, TARGET_WORDS if block.is_list else MAX_WORDS)


def _lines(text: str, start: int, end: int) -> list[tuple[int, int]]:
    spans = []
    for line in text[start:end].split("\n"):
        if line.strip():
            spans.append((start, start + len(line.rstrip())))
        start += len(line) + 1
    return spans


def _cut_to_size(text: str, start: int, end: int, limit: int) -> Iterator[tuple[int, int, int]]:
    """Cut at the best edges there are: sentences, then lines, then words. Yields (start, end, words)."""
    words = word_count(text[start:end])
    if words <= limit:
        yield start, end, words
        return
    spans = [(start + first, start + last) for first, last in sentence_spans(text[start:end])]
    if len(spans) == 1:
        spans = _lines(text, start, end)
    if len(spans) > 1:
        for first, last in spans:
            yield from _cut_to_size(text, first, last, limit)
        return
    edges = [word.span() for word in _WORD.finditer(text, start, end)]
    step = math.ceil(words / math.ceil(words / TARGET_WORDS))
    for index in range(0, words, step):
        run = edges[index : index + step]
        yield run[0][0], run[-1][1], len(run)


def _with_lead_ins(pieces: Iterable[_Piece]) -> Iterator[_Piece]:
    """Fuse the sentence before a list with its first item, and hand it to the later items to repeat."""
    held: _Piece | None = None
    lead_in = ""
    for piece in pieces:
        if not piece.is_list:
            if held:
                yield held
            held, lead_in = piece, ""
            continue
        if held is None:
            yield piece._replace(lead_in=lead_in)
            continue
        introduces = held.text[-1] in _COLONS or held.words <= _LEAD_IN_WORDS
        lead_in = _ending(held.text) if introduces else ""
        if introduces and held.words + piece.words <= MAX_WORDS and _page(held) == _page(piece):
            text, place = held.text + piece.gap + piece.text, _covering([held, piece])
            yield _Piece(text, held.gap, held.words + piece.words, place, is_list=True)
        else:
            yield held
            yield piece._replace(lead_in=lead_in)
        held = None
    if held:
        yield held


def _ending(sentence: str) -> str:
    starts = [word.start() for word in _WORD.finditer(sentence)]
    return sentence[starts[-_LEAD_IN_WORDS:][0] :] if starts else ""


def _groups(pieces: Iterable[_Piece]) -> Iterator[list[_Piece]]:
    group: list[_Piece] = []
    words = 0
    for piece in pieces:
        if group and _should_close(words, group[-1], piece):
            edge = len(group) - _ends_with_label_of(group, piece)
            yield group[:edge]
            group = group[edge:]
            words = sum(word_count(label.lead_in) + label.words for label in group)
        if not group:
            words = word_count(piece.lead_in)
        group.append(piece)
        words += piece.words
    if group:
        yield group


def _ends_with_label_of(group: list[_Piece], piece: _Piece) -> bool:
    """A short line between two sentences, or with a colon, is an unmarked heading of what follows."""
    if len(group) < 2:
        return False
    before, last = group[-2:]
    stands_alone = "\n" in last.gap and "\n" in piece.gap
    is_open = last.text[-1] in _COLONS or (last.text[-1] not in _STOPS and before.text[-1] in _STOPS)
    is_label = is_open and last.words <= _LABEL_WORDS
    return stands_alone and is_label and word_count(last.lead_in) + last.words + piece.words <= MAX_WORDS


def _should_close(words: int, last: _Piece, piece: _Piece) -> bool:
    if words + piece.words > MAX_WORDS:
        return True
    if words < _SHORT_WORDS:
        return False
    is_nearer_now = abs(words - TARGET_WORDS) <= abs(words + piece.words - TARGET_WORDS)
    return is_nearer_now or last.is_list != piece.is_list


def _without_short_tail(groups: Iterable[list[_Piece]]) -> Iterator[list[_Piece]]:
    """A last sentence or two say little alone, so they join the passage before if there is room."""
    held: list[list[_Piece]] = []
    for group in groups:
        held.append(group)
        if len(held) > 2:
            yield held.pop(0)
    sizes = [word_count(group[0].lead_in) + sum(piece.words for piece in group) for group in held]
    if len(held) == 2 and sizes[1] < _SHORT_WORDS and sum(sizes) <= MAX_WORDS:
        held = [held[0] + held[1]]
    yield from held


def _covering(pieces: list[_Piece]) -> Place:
    places = [piece.place for piece in pieces]
    return Place(places[0].unit, min(place.first for place in places), max(place.last for place in places))


def _passage(group: list[_Piece], title: str, source: str) -> Passage:
    text = group[0].lead_in + "\n" + group[0].text + "".join(piece.gap + piece.text for piece in group[1:])
    kind: Kind = "list" if any(piece.is_list for piece in group) else "text"
    return Passage(text.strip(), title, source, str(_covering(group)), kind)
