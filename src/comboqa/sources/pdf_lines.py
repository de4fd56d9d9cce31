"""The lines of words on one PDF page. The caller holds PDFium's lock."""

import ctypes
import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from comboqa.sources.pdf_layout import Box, Line, ToScreen, Word, between
from comboqa.sources.typed_text import raised, tidy

# PDFium writes a hyphen at the end of a line as one of these, and leaves the line break out.
_BREAK_HYPHENS = "\ufffe\x02"
_LINE = re.compile(rf"[^\r\n{_BREAK_HYPHENS}]+[{_BREAK_HYPHENS}]?")
_WORD = re.compile(r"\S+")
_COMBINING = "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327\u0328"
_ACCENTS = dict(zip("`´ˆ˜¯˘˙¨˚˝ˇ¸˛", _COMBINING, strict=True))
"""Each accent that stands alone, and the mark that combines with a letter."""
_AS_HYPHEN = str.maketrans(dict.fromkeys(_BREAK_HYPHENS, "-"))
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi\b|cmbx", re.IGNORECASE)
_SMALL_TYPE = 0.85
_TAKES_POWER = re.compile(r"(.*[x×])?10|(.*[\d/])?([ckm]?m|ft|s|[a-z])")


def read_lines(text_page: pdfium.PdfTextPage, to_screen: ToScreen, number: int) -> list[Line]:
    return list(map(_without_note_marks, _rejoined(_lines(text_page, to_screen, number))))


def _lines(text_page: pdfium.PdfTextPage, to_screen: ToScreen, number: int) -> Iterator[Line]:
    handle = text_page.raw
    # One character for each of PDFium's, so that an offset here is a character index there.
    text = text_page.get_text_range()
    if len(text) != text_page.count_chars():
        text = "".join(
            chr(raw.FPDFText_GetUnicode(handle, index)) for index in range(text_page.count_chars())
        )
    for line in _LINE.finditer(text):
        placed: list[tuple[Word, int]] = []
        for word, start in _words(handle, line, to_screen):
            # PDFium may run a line on into a short one that stands far below it, such as the page's number.
            rise = _rise(placed[-1][0].box, word.box) if placed else 0
            if rise > 0 and rise > 2 * _font_size(handle, start):
                yield _line(handle, placed, number)
                placed = []
            placed.append((word, start))
        if placed:
            yield _line(handle, placed, number)


def _words(handle: object, line: re.Match[str], to_screen: ToScreen) -> Iterator[tuple[Word, int]]:
    """Each word, with the index of its first character."""
    first, last = raw.FS_RECTF(), raw.FS_RECTF()
    for word in _WORD.finditer(line.string, *line.span()):
        for start, end in _parted_at_small_digits(handle, word[0], word.start()):
            if shown := _shown(handle, line.string[start:end], start):
                raw.FPDFText_GetLooseCharBox(handle, start, first)
                raw.FPDFText_GetLooseCharBox(handle, end - 1, last)
                corners = to_screen(first.left, first.top), to_screen(last.right, last.bottom)
                yield Word(shown, between(*corners)), start


def _rise(one: Box, other: Box) -> float:
    return max(other.top - one.bottom, one.top - other.bottom)


def _line(handle: object, placed: list[tuple[Word, int]], number: int) -> Line:
    words, starts = zip(*placed, strict=True)
    is_bold = _is_bold(handle, starts[0]) and _is_bold(handle, starts[-1])
    size = _font_size(handle, starts[0])
    if size != _font_size(handle, starts[-1]) or size != _font_size(handle, starts[len(starts) // 2]):
        # A label in small capitals or a footnote's mark does not set the size of its line.
        letters: Counter[float] = Counter()
        for word, start in placed:
            letters[_font_size(handle, start)] += len(word.text)
        size = letters.most_common(1)[0][0]
    return Line(words, size, is_bold, number)


def _rejoined(fragments: Iterable[Line]) -> list[Line]:
    """PDFium begins a new line after a superscript or a fraction, and before a cell of one character."""
    lines: list[Line] = []
    for line in fragments:
        if lines and _adjoins(lines[-1], line):
            fuller = max(lines[-1], line, key=lambda each: len(each.text))
            lines[-1] = replace(fuller, words=lines[-1].words + line.words)
        else:
            lines.append(line)
    return lines


def _adjoins(line: Line, fragment: Line) -> bool:
    end, start = line.words[-1].box, fragment.words[0].box
    size = max(line.size, fragment.size)
    gap, rise = start.left - end.right, abs(start.bottom - end.bottom)
    return gap > -size and rise < (0.7 if gap < size else 0.1) * size


def _parted_at_small_digits(handle: object, word: str, start: int) -> list[tuple[int, int]]:
    """The word's span; or two, if it begins or ends with digits in smaller type, as in a footnote's mark."""
    whole = [(start, start + len(word))]
    if not (word[0].isdigit() or word[-1].isdigit()):
        return whole
    first, last = _font_size(handle, start), _font_size(handle, start + len(word) - 1)
    if min(first, last) >= _SMALL_TYPE * max(first, last):
        return whole
    edge = next(index for index in range(start, start + len(word)) if _font_size(handle, index) != first)
    small = word[: edge - start] if first < last else word[edge - start :]
    return [(start, edge), (edge, start + len(word))] if small.isdigit() else whole


def _without_note_marks(line: Line) -> Line:
    """Small raised digits are a footnote's mark, but after 10, a unit or a variable they are a power."""
    if not any(word.text.isdigit() or word.text[0] == "⁄" for word in line.words):
        return line
    words = [line.words[0]]
    for index, word in enumerate(line.words[1:], start=1):
        text, box = words[-1]
        height = box.bottom - box.top
        is_small = word.text.isdigit() and word.box.bottom - word.box.top < _SMALL_TYPE * height
        is_raised = word.box.bottom < box.bottom - height / 5
        is_numerator = any(after.text[0] in "/⁄" for after in line.words[index + 1 : index + 2])
        is_subscript = is_small and not is_raised and word.box.left - box.right < height / 8
        is_denominator = text.endswith("/") and word.text.isdigit() and len(text) > 1
        if word.text[0] == "⁄" or is_subscript or is_denominator:
            words[-1] = Word(text + word.text.replace("⁄", "/"), box._replace(right=word.box.right))
        elif not (is_small and is_raised) or is_numerator:
            words.append(word)
        elif _TAKES_POWER.fullmatch(text):
            words[-1] = Word(text + raised(text, word.text), box._replace(right=word.box.right))
    return replace(line, words=tuple(words))


def _shown(handle: object, word: str, start: int) -> str:
    if word.isascii() and word.isprintable():
        return word
    if not _ACCENTS.keys().isdisjoint(word):
        word = _with_accents_placed(handle, word, start)
    # A character beyond the basic plane arrives as two surrogates.
    return tidy(word.translate(_AS_HYPHEN).encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))


def _with_accents_placed(handle: object, word: str, start: int) -> str:
    """TeX and older typesetters draw an accent on its own, before or after the letter that it sits on."""
    letters, box = list(word), raw.FS_RECTF()
    spans = []
    for index in range(start, start + len(word)):
        raw.FPDFText_GetLooseCharBox(handle, index, box)
        spans.append((box.left, box.right))
    for at, accent in enumerate(word):
        for beside in (at - 1, at + 1) if accent in _ACCENTS else ():
            is_letter = 0 <= beside < len(word) and word[beside].isalpha() and word[beside] not in _ACCENTS
            if is_letter and spans[beside][0] < sum(spans[at]) / 2 < spans[beside][1]:
                letters[beside], letters[at] = letters[beside].replace("ı", "i") + _ACCENTS[accent], ""
                break
    return unicodedata.normalize("NFC", "".join(letters))


def _font_size(handle: object, index: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    return max(1.0, round(float(size) * 2) / 2)


def _is_bold(handle: object, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    return _BOLD_FONT.search(name.value) is not None
