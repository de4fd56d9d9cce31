"""Plain text, streamed: paragraphs between blank lines, typed lists and underlined headings."""

import re
from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from comboqa.errors import UnreadableFileError
from comboqa.sources import files
from comboqa.sources.blocks import Block, Place, Prose
from comboqa.sources.outline import Outline, joined
from comboqa.sources.typed_text import LIST_MARKER, as_item, tidy, wrap_gap

_RULE = re.compile(r"([-=~^*_#])\1{2,}")
_RECORD_START = re.compile(r"\[|\d+[-/:.]\d|[A-Z][a-z]{2} +\d+ \d\d:|[A-Z]{4,8}\b|[^\W\d][\w -]{0,24}: ")
"""How a line of a log or a form begins: a time, a level or a label."""
_NARROWEST_WRAP = 40
_FULL_LINE = 0.7
_USUAL_WRAP = 60
_PUNCTUATED = re.compile(r"[.!?…][\"'’”)]*(?: |$)|[,;:]$")
_HELD_CHARACTERS = 1_000_000
"""Past this, a paragraph is handed on in parts, so that a file without blank lines streams too."""


class _Line(NamedTuple):
    number: int
    text: str
    is_indented: bool


def read(path: Path) -> Iterator[Block]:
    outline = Outline()
    underlines: list[str] = []
    for lines in _paragraphs(path):
        if _RULE.fullmatch(lines[0].text):
            lines = lines[1:]
        if len(lines) > 1 and _RULE.fullmatch(lines[1].text):
            heading, mark, lines = lines[0], lines[1].text[0], lines[2:]
            if mark not in underlines:
                underlines.append(mark)
            place = Place("line", heading.number, heading.number)
            yield from outline.enter(underlines.index(mark), heading.text, place)
        if lines := [line for line in lines if not _RULE.fullmatch(line.text)]:
            yield from _blocks(lines, outline.headings())
    yield from outline.close()


def _paragraphs(path: Path) -> Iterator[list[_Line]]:
    lines: list[_Line] = []
    number, held = 1, 0
    with files.open_text(path) as stream:
        for raw in iter(partial(stream.readline, _HELD_CHARACTERS), ""):
            if "\0" in raw:
                raise UnreadableFileError(f"line {number} holds binary data, not text; remove it")
            if text := tidy(raw):
                lines.append(_Line(number, text, raw[0] in " \t"))
                held += len(text)
            if lines and (not text or held >= _HELD_CHARACTERS):
                yield lines
                lines, held = [], 0
            number += raw.endswith("\n")
    if lines:
        yield lines


def _blocks(lines: list[_Line], headings: tuple[str, ...]) -> Iterator[Prose]:
    """The paragraph's text and each of its list items."""
    width = max(_NARROWEST_WRAP, *(len(line.text) for line in lines))
    if _are_notes(lines, width):
        for number, text, _ in lines:
            yield Prose(f"- {text}", Place("line", number, number), headings, is_list=True)
        return
    is_list = bool(LIST_MARKER.match(lines[0].text))
    runs = [(lines[0].number, as_item(lines[0].text))]
    for above, line in pairwise(lines):
        wraps = _wraps(above.text, line.text, width)
        # "12. " opens a line of running text as well, where a sentence ends in a number.
        is_item = bool(LIST_MARKER.match(line.text)) and (
            is_list or not wraps or above.text.endswith((":", ".")) or not line.text[0].isalnum()
        )
        if is_item or (is_list and not wraps and not line.is_indented):
            yield joined(runs, "line", headings, is_list=is_list)
            runs, is_list = [(line.number, as_item(line.text))], is_item
        else:
            gap = wrap_gap(above.text, line.text) if wraps or is_list else "\n"
            runs.append((line.number, gap + line.text))
    yield joined(runs, "line", headings, is_list=is_list)


def _are_notes(lines: list[_Line], width: int) -> bool:
    """Jottings, one a line, have neither capitals nor full stops, and would otherwise run into each other."""
    texts = [line.text for line in lines]
    if sum(text[0].islower() and not _RECORD_START.match(text) for text in texts) < 2:
        return False
    if any(
        line.is_indented or _PUNCTUATED.search(line.text) or LIST_MARKER.match(line.text) for line in lines
    ):
        return False
    room = max(_USUAL_WRAP, _FULL_LINE * width)
    early_breaks = sum(len(line) + len(next_line.split()[0]) < room for line, next_line in pairwise(texts))
    return 2 * early_breaks >= len(texts) - 1


def _wraps(line: str, next_line: str, width: int) -> bool:
    """Whether the line ended only because it was full."""
    if _RECORD_START.match(line) and _RECORD_START.match(next_line):
        return False
    return next_line[0].islower() or len(line) >= _FULL_LINE * width or not wrap_gap(line, next_line)
