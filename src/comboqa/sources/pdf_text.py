"""From the lines that a PDF prints back to the text that its author wrote."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from statistics import median

from comboqa.sources.outline import PAGE_NUMBER
from comboqa.sources.pdf_layout import Line, Page, Word, around
from comboqa.sources.typed_text import LIST_MARKER, wrap_gap

_WORD = re.compile(r"[^\W\d_]+(?:-[^\W\d_]+)*")
_SENTENCE_END = re.compile(r"[.!?:。！？][\"'’”)]*$")
_MARGIN = 0.12
"""The share of a page, at each of its edges, where running text may stand."""
_HEADING_SIZE = 1.15
_HEADING_WORDS = 16
_LABEL_WORDS = 5
_PARAGRAPH_PITCH = 1.3
_FULL_LINE = 0.75
_NARROWEST_COLUMN = 11
"""In font sizes."""


class Typography:
    """What is usual in one document: its body type, its line spacing and its spelling."""

    def __init__(self, lines: Sequence[Line]) -> None:
        styles: Counter[tuple[float, bool]] = Counter()
        for line in lines:
            styles[line.size, line.is_bold] += len(line.words)
        self._size, self._is_bold = styles.most_common(1)[0][0]
        pitches = [_pitch(above, line) for above, line in pairwise(lines) if line.size == self._size]
        self._pitch = median([pitch for pitch in pitches if 0.8 < pitch < 2.6] or [1.2])
        self._words: Counter[str] = Counter()
        is_broken = False
        for line in lines:
            words = _WORD.findall(line.text.lower())
            # The halves of a broken word are not words.
            start, is_broken = is_broken, line.text.endswith("-")
            self._words.update(words[start : len(words) - is_broken])

    def is_large(self, line: Line) -> bool:
        return line.size >= _HEADING_SIZE * self._size

    def is_heading(self, lines: Sequence[Line]) -> bool:
        text = self.unwrap([line.text for line in lines])
        is_bold = all(line.is_bold for line in lines) and not self._is_bold and lines[0].size >= self._size
        is_label = len(text.split()) <= _HEADING_WORDS and not text.endswith((".", ",", ";"))
        has_words = any(len(word) > 1 for word in _WORD.findall(text)) and not text[0].islower()
        return (self.is_large(lines[0]) or is_bold) and is_label and has_words

    def continues(self, paragraph: Sequence[Line], line: Line) -> bool:
        """Whether the line belongs to the paragraph before it."""
        above = paragraph[-1]
        text, pitch = line.text, _pitch(above, line)
        is_near = line.page == above.page and -0.5 < pitch <= _PARAGRAPH_PITCH * self._pitch
        is_new_column = line.page != above.page or pitch <= -0.5
        is_open = not _SENTENCE_END.search(above.text)
        # Most of a line can be a label in small capitals, so the words that meet count too.
        if abs(line.size - above.size) > 1 and abs(_height(above.words[-1]) - _height(line.words[0])) > 0.5:
            return False
        widest = max(_NARROWEST_COLUMN * line.size, *map(_width, (*paragraph[-3:], line)))
        first_word = line.words[0].box
        is_full = _width(above) >= min(
            _FULL_LINE * widest, widest - (first_word.right - first_word.left) - line.size
        )
        if LIST_MARKER.match(text):
            is_in_list = LIST_MARKER.match(paragraph[0].text)
            return is_open and is_full and is_near and not is_in_list and text[0] not in "•◦▪●"
        if text[0].islower():
            return is_near or (is_open and is_full)
        if line.is_bold != above.is_bold and (len(paragraph) == 1 or not is_open):
            return False
        if self.is_large(line):
            return is_near
        return is_full and (is_near or (is_new_column and is_open and _width(line) >= _FULL_LINE * widest))

    def runs(self, lines: Sequence[str]) -> Iterator[str]:
        """Each line, with its end made ready for the next."""
        for line, next_line in pairwise(lines):
            if not re.search(r"(\w[-–—/@]|://)$", line):
                yield line + wrap_gap(line, next_line)
            else:
                yield line[:-1] if line[-1] == "-" and self._is_one_word(line, next_line) else line
        yield from lines[-1:]

    def unwrap(self, lines: Sequence[str]) -> str:
        return "".join(self.runs(lines))

    def _is_one_word(self, line: str, next_line: str) -> bool:
        """Whether the typesetter added the hyphen, judged by how the document spells the word elsewhere."""
        following = _WORD.match(next_line)
        if not (line[-2].isalpha() and following):
            return False
        head, tail = _WORD.findall(line.lower())[-1], following[0].lower()
        closed, hyphenated = self._words[head + tail], self._words[f"{head}-{tail}"]
        if closed or hyphenated:
            return closed > hyphenated
        is_compound = all("-" in half or (len(half) > 2 and half in self._words) for half in (head, tail))
        return line[-2].isupper() == next_line[0].isupper() and not is_compound


def _pitch(above: Line, line: Line) -> float:
    return (line.box.bottom - above.box.bottom) / max(line.size, above.size)


def _height(word: Word) -> float:
    return word.box.bottom - word.box.top


def _width(line: Line) -> float:
    return line.box.right - line.box.left


def running_lines(pages: Iterable[tuple[Page, list[Line]]], typography: Typography) -> set[Line]:
    """Page numbers, and the headers and footers that recur in the same place."""
    running = set()
    recurring: defaultdict[tuple[str, int], set[Line]] = defaultdict(set)
    full_pages = set()
    for page, lines in pages:
        in_margins = list(_in_margins(page, lines))
        if page.is_pictured or len(in_margins) < len(page.lines):
            full_pages.add(page.number)
        for line in in_margins:
            if PAGE_NUMBER.fullmatch(line.text) and not re.fullmatch(r"(19|20)\d\d", line.text):
                running.add(line)
            # "Chapter 3" and "Invoice 1003" may rise with the page too, but they are set large.
            is_label = typography.is_large(line) and len(line.words) <= _LABEL_WORDS
            for form in _forms(line, may_count_pages=not is_label):
                recurring[form, round(line.box.bottom / 10)].add(line)
    for group in recurring.values():
        # On a page with nothing else, a line at the top is as likely its text.
        if len({line.page for line in group} & full_pages) >= (2 if len(full_pages) <= 3 else 3):
            running |= group
    return running


def _in_margins(page: Page, lines: list[Line]) -> Iterator[Line]:
    """The lines that run up a side, and those at the top and the foot that a gap sets apart from the body."""
    ordered = []
    for line in sorted(lines, key=lambda line: line.box.bottom):
        if _runs_up_a_side(page, line):
            yield line
        else:
            ordered.append(line)
    top = [line for line in ordered if line.box.top < _MARGIN * page.height]
    foot = [line for line in ordered if line.box.bottom > (1 - _MARGIN) * page.height]
    for margin, inwards in ((top, ordered), (foot[::-1], ordered[::-1])):
        gaps = [abs(_pitch(*pair)) > 1.5 for pair in pairwise(inwards[: len(margin) + 1])] + [True]
        yield from margin[: max((at + 1 for at in range(len(margin)) if gaps[at]), default=0)]


def _runs_up_a_side(page: Page, line: Line) -> bool:
    first, last = line.words[0].box, line.words[-1].box
    left, top, right, bottom = around(first[:2], first[2:], last[:2], last[2:])
    is_at_side = right < _MARGIN * page.width or left > (1 - _MARGIN) * page.width
    return is_at_side and bottom - top > 2 * (right - left) and len(line.text) > 2


def _forms(line: Line, *, may_count_pages: bool) -> Iterator[str]:
    """The text, and the text with each number in turn taken for the page's."""
    text = line.text
    yield text
    for number in re.finditer(r"\d{1,9}", text) if may_count_pages else ():
        yield f"{text[: number.start()]}<{int(number[0]) - line.page}>{text[number.end() :]}"
