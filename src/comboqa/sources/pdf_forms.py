"""What was typed into a PDF's form, which is no part of its pages' text. The caller holds PDFium's lock."""

import ctypes
from collections.abc import Callable, Iterator

import pypdfium2 as pdfium
import pypdfium2.raw as raw

from comboqa.sources.typed_text import tidy


def filled_fields(document: pdfium.PdfDocument, page: pdfium.PdfPage) -> Iterator[str]:
    """Each as "label: value". A box that is not ticked has the value "Off"."""
    for index in range(raw.FPDFPage_GetAnnotCount(page) if document.formenv else 0):
        field = raw.FPDFPage_GetAnnot(page, index)
        label, name, value = (
            _text(getter, document.formenv, field)
            for getter in (
                raw.FPDFAnnot_GetFormFieldAlternateName,
                raw.FPDFAnnot_GetFormFieldName,
                raw.FPDFAnnot_GetFormFieldValue,
            )
        )
        raw.FPDFPage_CloseAnnot(field)
        if value not in ("", "Off"):
            yield f"{(label or name).rstrip(':')}: {value}"


def _text(getter: Callable[..., int], form: object, field: object) -> str:
    size = getter(form, field, None, 0)
    buffer = (ctypes.c_ushort * (size // 2))()
    getter(form, field, buffer, size)
    return tidy(bytes(buffer).decode("utf-16-le", "ignore"))
