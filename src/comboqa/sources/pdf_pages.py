"""A PDF's pages, opened with PDFium: their lines of text, drawn rules and pictures."""

import ctypes
import threading
from collections.abc import Iterator
from contextlib import closing
from itertools import pairwise
from pathlib import Path

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from comboqa.sources.files import password_protected
from comboqa.sources.pdf_forms import filled_fields
from comboqa.sources.pdf_layout import RULE_THICKNESS, Box, Page, ToScreen, around, between
from comboqa.sources.pdf_lines import read_lines
from comboqa.sources.typed_text import tidy

_PDFIUM = threading.Lock()  # PDFium is not thread-safe, even across documents
_MAX_PATH_SEGMENTS = 2000
_PICTURED_SHARE = 0.2
_STAMP_LINES = 10
"""As many lines as a court, a publisher or a scanner prints over a scanned page."""


def read_pages(path: Path) -> tuple[str, list[Page]]:
    """The title in the file's properties, and its pages."""
    with path.open("rb") as stream, _PDFIUM:
        try:
            document = pdfium.PdfDocument(stream)
        except pdfium.PdfiumError as error:
            if error.err_code in (raw.FPDF_ERR_PASSWORD, raw.FPDF_ERR_SECURITY):
                raise password_protected() from error
            raise
        with closing(document):
            if document.get_formtype() == raw.FORMTYPE_ACRO_FORM:
                document.init_forms()
            pages = [_page(document, index) for index in range(len(document))]
            return tidy(document.get_metadata_value("Title")), pages


def _page(document: pdfium.PdfDocument, index: int) -> Page:
    with closing(document[index]) as page, closing(page.get_textpage()) as text:
        to_screen = _screen_mapping(page)
        lines = read_lines(text, to_screen, index + 1)
        rules = list(_rules(page, to_screen)) if lines else []
        width, height = page.get_size()
        is_pictured = len(lines) <= _STAMP_LINES and _pictured_area(page) > _PICTURED_SHARE * width * height
        # Each button of a group has the group's value.
        fields = list(dict.fromkeys(filled_fields(document, page)))
        return Page(index + 1, width, height, lines, rules, is_pictured, fields)


def _pictured_area(page: pdfium.PdfPage) -> float:
    """An image is a unit square, which its matrix stretches."""
    matrices = map(_placement, page.get_objects(filter=[raw.FPDF_PAGEOBJ_IMAGE]))
    return float(sum(abs(matrix.a * matrix.d - matrix.b * matrix.c) for matrix in matrices))


def _placement(drawn: pdfium.PdfObject) -> pdfium.PdfMatrix:
    matrix, holder = drawn.get_matrix(), drawn.container
    while holder is not None:
        matrix, holder = matrix.multiply(holder.get_matrix()), holder.container
    return matrix


def _screen_mapping(page: pdfium.PdfPage) -> ToScreen:
    left, bottom, right, top = page.get_bbox()
    mappings: dict[int, ToScreen] = {
        0: lambda x, y: (x - left, top - y),
        90: lambda x, y: (y - bottom, x - left),
        180: lambda x, y: (right - x, y - bottom),
        270: lambda x, y: (top - y, right - x),
    }
    return mappings[page.get_rotation()]


def _rules(page: pdfium.PdfPage, to_screen: ToScreen) -> Iterator[Box]:
    fill, is_stroked = ctypes.c_int(), ctypes.c_int()
    for path in page.get_objects(filter=[raw.FPDF_PAGEOBJ_PATH]):
        raw.FPDFPath_GetDrawMode(path.raw, fill, is_stroked)
        for points in _straight_outlines(path, to_screen):
            # A wide filled shape is shading, whose edges need not be those of a cell.
            sides = [between(*side) for side in pairwise(points)]
            for box in sides if is_stroked.value else [around(*points)] if fill.value else []:
                thickness, length = sorted((box.right - box.left, box.bottom - box.top))
                if thickness <= RULE_THICKNESS < length:
                    yield box


def _straight_outlines(path: pdfium.PdfObject, to_screen: ToScreen) -> list[list[tuple[float, float]]]:
    """The corners of each figure in the path; none if the path has a curve, and so is a drawing."""
    count = raw.FPDFPath_CountSegments(path.raw)
    matrix = _placement(path)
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
