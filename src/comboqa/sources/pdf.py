"""PDF files with a text layer: paragraphs, headings and tables, each with its page."""

import logging
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from comboqa.errors import UnreadableFileError
from comboqa.records import shown_path
from comboqa.sources.blocks import Block, Place, Prose, Title
from comboqa.sources.grid import Grid, GridRow
from comboqa.sources.outline import Outline, joined, margin_notes
from comboqa.sources.pdf_aligned_tables import with_aligned_tables
from comboqa.sources.pdf_layout import Line, Page, Table
from comboqa.sources.pdf_pages import read_pages
from comboqa.sources.pdf_ruled_tables import with_ruled_tables
from comboqa.sources.pdf_text import Typography, running_lines
from comboqa.sources.typed_text import LIST_MARKER, as_item

logger = logging.getLogger(__name__)
_NO_TEXT = "it has no text, so it is scanned or blank; run OCR on it first"
_CONTINUED = re.compile(r"(?:^|[(–—-] ?)(?:continued|cont'd|cont\.)(?: on next page)?\)?$", re.IGNORECASE)


def read(path: Path) -> Iterator[Block]:
    title, pages = read_pages(path)
    if not any(page.lines for page in pages):
        raise UnreadableFileError(_NO_TEXT)
    typography = Typography([line for page in pages for line in page.lines])
    contents = [list(with_aligned_tables(with_ruled_tables(page, typography.unwrap))) for page in pages]
    outside_tables = [[item for item in items if isinstance(item, Line)] for items in contents]
    running = running_lines(zip(pages, outside_tables, strict=True), typography)
    _check_for_scans(path, pages, running)
    # The title property often holds a file name or a template's title, so it counts only if it is printed.
    if title and title.casefold() in " ".join(line.text for line in pages[0].lines).casefold():
        yield Title(title)
    body = (item for items in contents for item in items if isinstance(item, Table) or item not in running)
    yield from _blocks(body, typography)
    for page in pages:
        place = Place("page", page.number, page.number)
        yield from (Prose(field, place, ("Filled in",)) for field in page.fields)
    yield from margin_notes(
        (line.page, line.text) for lines in outside_tables for line in lines if line in running
    )


def _check_for_scans(path: Path, pages: list[Page], running: set[Line]) -> None:
    """A scan often has a header or a page number stamped on it, which does not make it text."""
    textless = [page for page in pages if all(line in running for line in page.lines)]
    if len(textless) == len(pages):
        raise UnreadableFileError(_NO_TEXT)
    if scanned := [page.number for page in textless if page.is_pictured]:
        message = "%s: left out %d page(s) of pictures, from page %d; run OCR on the file to include them"
        logger.warning(message, shown_path(str(path)), len(scanned), scanned[0])


def _blocks(items: Iterable[Line | Table], typography: Typography) -> Iterator[Block]:
    outline = Outline()
    tables_on_page: dict[int, int] = {}
    for group in _groups(items, typography):
        if tables := [item for item in group if isinstance(item, Table)]:
            yield Grid(list(_rows(tables, tables_on_page)), outline.headings())
            continue
        lines = [item for item in group if isinstance(item, Line)]
        texts = [line.text for line in lines]
        if typography.is_heading(lines):
            place = Place("page", lines[0].page, lines[-1].page)
            yield from outline.enter(
                -round(2 * lines[0].size), typography.unwrap(texts), place, is_guess=True
            )
        else:
            runs = typography.runs([as_item(texts[0]), *texts[1:]])
            numbered = zip((line.page for line in lines), runs, strict=True)
            yield joined(numbered, "page", outline.headings(), is_list=bool(LIST_MARKER.match(texts[0])))
    yield from outline.close()


def _groups(items: Iterable[Line | Table], typography: Typography) -> Iterator[list[Line] | list[Table]]:
    """The lines of each paragraph, and the parts of each table."""
    lines: list[Line] = []
    parts: list[Table] = []
    for item in items:
        if parts and isinstance(item, Line) and _CONTINUED.search(item.text):
            continue
        if lines and not (isinstance(item, Line) and typography.continues(lines, item)):
            yield lines
            lines = []
        if parts and not (isinstance(item, Table) and _runs_on(parts[-1], item)):
            yield parts
            parts = []
        if isinstance(item, Line):
            lines.append(item)
        else:
            parts.append(item)
    if lines or parts:
        yield lines or parts


def _runs_on(part: Table, next_part: Table) -> bool:
    """Whether a table at the top of a page has the columns of the one that ended the page before."""
    if next_part.page != part.page + 1 or len(next_part.columns) != len(part.columns):
        return False
    pairs = zip(part.columns, next_part.columns, strict=True)
    return all(max(one[0], other[0]) < min(one[1], other[1]) for one, other in pairs)


def _rows(parts: list[Table], tables_on_page: dict[int, int]) -> Iterator[GridRow]:
    header = parts[0].rows
    for part in parts:
        count = tables_on_page[part.page] = tables_on_page.get(part.page, 0) + 1
        within = f"page {part.page}, table {count}" if count > 1 else f"page {part.page}"
        is_repeat = part is not parts[0]
        for index, cells in enumerate(part.rows):
            is_repeat = is_repeat and [cells] == header[index : index + 1]
            if not is_repeat:
                yield GridRow(cells, f"{within}, row {index + 1}")
