"""The words and drawn lines of a PDF's pages, and where they stand. The only module that calls PDFium."""

import ctypes
import math
import re
import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from comboqa.errors import UnreadableFileError
from comboqa.sources.outline import raised, tidy
from comboqa.sources.pdf_layout import RULE_THICKNESS, Box, Line, Page, Word

_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents
# PDFium writes a hyphen at the end of a line as one of these, and leaves the line break out.
_BREAK_HYPHENS = "\ufffe\x02"
_LINE = re.compile(rf"[^\r\n{_BREAK_HYPHENS}]+[{_BREAK_HYPHENS}]?")
_AS_HYPHEN = str.maketrans(dict.fromkeys(_BREAK_HYPHENS, "-"))
_BOLD_FONT = re.compile(rb"bold|black|heavy|demi|-medi\b|cmbx", re.IGNORECASE)
_SMALL_TYPE = 0.85
_TAKES_POWER = re.compile(r"(.*[x×])?10|(.*[\d/])?([ckm]?m|ft|s|[a-z])")
_MAX_PATH_SEGMENTS = 2000

_ToScreen = Callable[[float, float], tuple[float, float]]


def read_pages(path: Path) -> tuple[str, list[Page]]:
    """The title in the file's properties, and its pages."""
    with path.open("rb") as stream, _PDFIUM:
        try:
            document = pdfium.PdfDocument(stream)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise UnreadableFileError("it is password-protected; save a copy without one") from error
            raise
        with closing(document):
            pages = [_page(document, index) for index in range(len(document))]
            return tidy(document.get_metadata_value("Title")), pages


def _page(document: pdfium.PdfDocument, index: int) -> Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as text:
        to_screen = _screen_mapping(page)
        lines = list(map(_without_note_marks, _rejoined(_lines(text, to_screen, index + 1))))
        rules = list(_rules(page, to_screen)) if lines else []
        is_scanned = not lines and any(page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
        return Page(index + 1, page.get_height(), lines, rules, is_scanned)


def _screen_mapping(page: pdfium.PdfPage) -> _ToScreen:
    left, bottom, right, top = page.get_bbox()
    mappings: dict[int, _ToScreen] = {
        0: lambda x, y: (x - left, top - y),
        90: lambda x, y: (y - bottom, x - left),
        180: lambda x, y: (right - x, y - bottom),
        270: lambda x, y: (top - y, right - x),
    }
    return mappings[page.get_rotation()]


def _around(*points: tuple[float, float]) -> Box:
    xs, ys = zip(*points, strict=True)
    return Box(min(xs), min(ys), max(xs), max(ys))


def _lines(text_page: pdfium.PdfTextPage, to_screen: _ToScreen, number: int) -> Iterator[Line]:
    handle = text_page.raw
    # One character for each of PDFium's, so that an offset here is a character index there.
    text = text_page.get_text_range()
    if len(text) != text_page.count_chars():
        text = "".join(
            chr(raw.FPDFText_GetUnicode(handle, index)) for index in range(text_page.count_chars())
        )
    first, last = raw.FS_RECTF(), raw.FS_RECTF()
    for line in _LINE.finditer(text):
        words, starts = [], []
        for word in re.finditer(r"\S+", line[0]):
            for start, end in _parted_at_small_digits(handle, word[0], line.start() + word.start()):
                if shown := _shown(text[start:end]):
                    raw.FPDFText_GetLooseCharBox(handle, start, first)
                    raw.FPDFText_GetLooseCharBox(handle, end - 1, last)
                    corners = to_screen(first.left, first.top), to_screen(last.right, last.bottom)
                    words.append(Word(shown, _around(*corners)))
                    starts.append(start)
        if words:
            is_bold = _is_bold(handle, starts[0]) and _is_bold(handle, starts[-1])
            _, longest = max(zip(words, starts, strict=True), key=lambda pair: len(pair[0].text))
            yield Line(tuple(words), _font_size(handle, longest), is_bold, number)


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
    words = [line.words[0]]
    for index, word in enumerate(line.words[1:], start=1):
        text, box = words[-1]
        height = box.bottom - box.top
        is_small = word.text.isdigit() and word.box.bottom - word.box.top < _SMALL_TYPE * height
        is_raised = word.box.bottom < box.bottom - height / 5
        is_numerator = any(after.text[0] in "/⁄" for after in line.words[index + 1 : index + 2])
        is_subscript = is_small and not is_raised and word.box.left - box.right < height / 8
        if word.text[0] == "⁄" or is_subscript or (text.endswith("/") and word.text.isdigit() and len(text) > 1):
            words[-1] = Word(text + word.text.replace("⁄", "/"), box._replace(right=word.box.right))
        elif not (is_small and is_raised) or is_numerator:
            words.append(word)
        elif _TAKES_POWER.fullmatch(text):
            words[-1] = Word(text + raised(text, word.text), box._replace(right=word.box.right))
    return replace(line, words=tuple(words))


def _shown(word: str) -> str:
    if word.isascii() and word.isprintable():
        return word
    # A character beyond the basic plane arrives as two surrogates.
    return tidy(word.translate(_AS_HYPHEN).encode("utf-16", "surrogatepass").decode("utf-16", "ignore"))


def _font_size(handle: object, index: int) -> float:
    matrix = raw.FS_MATRIX()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    size = abs(raw.FPDFText_GetFontSize(handle, index)) * math.hypot(matrix.c, matrix.d)
    return max(1.0, round(float(size) * 2) / 2)


def _is_bold(handle: object, index: int) -> bool:
    name = ctypes.create_string_buffer(128)
    raw.FPDFText_GetFontInfo(handle, index, name, len(name), None)
    return _BOLD_FONT.search(name.value) is not None


def _rules(page: pdfium.PdfPage, to_screen: _ToScreen) -> Iterator[Box]:
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    for path in page.get_objects(filter=[raw.FPDF_PAGEOBJ_PATH]):
        raw.FPDFPath_GetDrawMode(path.raw, fill, is_stroked)
        for points in _straight_outlines(path, to_screen):
            # A wide filled shape is shading, whose edges need not be those of a cell.
            sides = [_around(*side) for side in pairwise(points)]
            for box in sides if is_stroked.value else [_around(*points)] if fill.value else []:
                thickness, length = sorted((box.right - box.left, box.bottom - box.top))
                if thickness <= RULE_THICKNESS < length:
                    yield box


def _straight_outlines(path: pdfium.PdfObject, to_screen: _ToScreen) -> list[list[tuple[float, float]]]:
    """The corners of each figure in the path; none if the path has a curve, and so is a drawing."""
    count = raw.FPDFPath_CountSegments(path.raw)
    matrix, holder = path.get_matrix(), path.container
    while holder is not None:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    x, y = ctypes.c_float(), ctypes.c_float()
    outlines: list[list[tuple[float, float]]] = []
    for index in range(count if count <= _MAX_PATH_SEGMENTS else 0):
        segment = raw.FPDFPath_GetPathSegment(path.raw, index)
        kind = raw.FPDFPathSegment_GetType(segment)
        if kind == raw.FPDF_SEGMENT_BEZIERTO:
            return []
        if kind == raw.FPDF_SEGMENT_MOVETO or not outlines:
            outlines.append([])
        raw.FPDFPathSegment_GetPoint(segment, x, y)
        outlines[-1].append(to_screen(*matrix.on_point(x.value, y.value)))
    return outlines
