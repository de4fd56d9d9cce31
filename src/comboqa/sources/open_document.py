"""OpenDocument spreadsheets. The file stores each cell's text as it was shown, so that is what is read."""

import zipfile
from collections.abc import Iterator
from pathlib import Path
from xml.etree.ElementTree import Element, iterparse

from comboqa.errors import UnreadableFileError
from comboqa.sources import files
from comboqa.sources.sheet import Merge, Sheet, SheetRow

MAX_ROWS = 1_048_576
MAX_COLUMNS = 16_384
MAX_CELLS = 50_000_000
"""In a sheet. A few bytes of the format can ask for a cell to be repeated any number of times."""

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
_TEXT = "{urn:oasis:names:tc:opendocument:xmlns:text:1.0}"
_STYLE = "{urn:oasis:names:tc:opendocument:xmlns:style:1.0}"
_OFFICE = "{urn:oasis:names:tc:opendocument:xmlns:office:1.0}"
_SPACES = {f"{_TEXT}s", f"{_TEXT}tab", f"{_TEXT}line-break"}


def sheets(path: Path) -> Iterator[Sheet]:
    files.check_archive(path)
    with zipfile.ZipFile(path) as archive:
        if b"encryption-data" in archive.read("META-INF/manifest.xml"):
            raise files.password_protected()
        with archive.open("content.xml") as content:
            hidden_styles = set()
            sheet = _SheetSoFar()
            for _, element in iterparse(content):
                if element.tag == f"{_TABLE}table-row":
                    sheet.add(element)
                    element.clear()
                elif element.tag == f"{_STYLE}style":
                    if any(child.get(f"{_TABLE}display") == "false" for child in element):
                        hidden_styles.add(element.get(f"{_STYLE}name"))
                elif element.tag == f"{_TABLE}table":
                    name = element.get(f"{_TABLE}name", "")
                    is_hidden = element.get(f"{_TABLE}style-name") in hidden_styles
                    yield Sheet(name, sheet.rows, sheet.merges, is_hidden)
                    sheet = _SheetSoFar()


class _SheetSoFar:
    def __init__(self) -> None:
        self.rows: list[SheetRow] = []
        self.merges: list[Merge] = []
        self._number = 1
        self._cells = 0

    def add(self, row: Element) -> None:
        texts: list[str] = []
        column = 0
        for cell in row:
            repeats = _count(cell, "columns-repeated")
            if text := _cell_text(cell):
                _check_size(column + repeats, MAX_COLUMNS, "columns")
                texts += [""] * (column - len(texts)) + [text] * repeats
                height, width = _count(cell, "rows-spanned"), _count(cell, "columns-spanned")
                if height * width > 1:
                    self.merges.append(
                        Merge(self._number, column, self._number + height - 1, column + width - 1)
                    )
            column += repeats
        numbers = range(self._number, self._number + _count(row, "rows-repeated"))
        self._number = numbers.stop
        if texts:
            self._cells += len(texts) * len(numbers)
            _check_size(self._cells, MAX_CELLS, "cells")
            _check_size(numbers.stop - 1, MAX_ROWS, "rows")
            self.rows += [SheetRow(list(texts), number, number) for number in numbers]


def _count(element: Element, what: str) -> int:
    return int(element.get(f"{_TABLE}number-{what}", "1"))


def _check_size(count: int, limit: int, what: str) -> None:
    if count > limit:
        raise UnreadableFileError(f"a sheet has more than {limit:,} {what}; save it as CSV, which streams")


def _cell_text(cell: Element) -> str:
    """A comment has paragraphs too, but one level down."""
    if cell.tag != f"{_TABLE}table-cell":
        return ""
    lines = []
    for paragraph in cell.findall(f"{_TEXT}p"):
        for element in paragraph.iter():
            if element.tag in _SPACES:
                element.text = " "
        lines.append("".join(paragraph.itertext()))
    # Programs that write the format without showing it may give the value alone.
    return "\n".join(lines) or cell.get(f"{_OFFICE}value") or cell.get(f"{_OFFICE}date-value") or ""
