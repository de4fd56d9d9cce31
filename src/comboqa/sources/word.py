"""Word documents, as they read with every tracked change accepted.

python-docx opens the package. Its paragraph and cell objects leave out insertions, text boxes and content
controls, so the text is taken from the XML.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path
from xml.etree.ElementTree import Element

import docx
from docx.document import Document
from docx.oxml import parse_xml
from docx.oxml.ns import qn

from comboqa.sources import files
from comboqa.sources.blocks import Block, Place, Prose, Title
from comboqa.sources.grid import Cell, Grid, GridRow
from comboqa.sources.outline import Outline, joined, margin_notes
from comboqa.sources.typed_text import LIST_MARKER, as_item, one_line, raised, tidy
from comboqa.sources.word_styles import BODY_LEVEL, Styles, W, is_on, setting

_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
# A fallback repeats a text box for older versions of Word.
_UNREAD = {W + tag for tag in ("del", "moveFrom", "pPr", "rPr", "rt", "sdtPr")} | {
    "{http://schemas.openxmlformats.org/markup-compatibility/2006}Fallback"
}
_CHARACTERS = {W + "tab": " ", W + "ptab": " ", W + "br": "\n", W + "cr": "\n", W + "noBreakHyphen": "-"}
_NOTE_KINDS = ("footnote", "endnote")
_UNREAD_RUN_STYLES = {W + "vanish", W + "strike", W + "dstrike"}
_HEADING_WORDS = 30
"""A longer paragraph is text, even in a heading's style."""
_LABEL_WORDS = 10
_NOT_A_LABEL = re.compile(r"^- |[:\n]|[.,;!]$")
_FULL_LINE_CHARACTERS = 50
_MAX_COLUMNS = 63  # Word's own limit


def read(path: Path) -> Iterator[Block]:
    files.check_archive(path)
    with path.open("rb") as stream:
        document = docx.Document(stream)
    yield from sorted(_Reader(document).blocks(), key=lambda block: not isinstance(block, Title))


def _rejoined(blocks: Iterable[Block]) -> Iterator[Block]:
    """Text that was pasted or converted from a PDF has paragraph marks in the middle of its sentences."""
    held: list[Prose] = []
    for block in chain(blocks, [None]):
        if held and isinstance(block, Prose) and _runs_on(held[-1], block):
            held.append(replace(block, text=f" {block.text}"))
            continue
        if held:
            runs = ((each.place.first, each.text) for each in held)
            yield joined(runs, "paragraph", held[0].headings, is_list=held[0].is_list)
        held = [block] if isinstance(block, Prose) else []
        if block and not held:
            yield block


def _runs_on(above: Prose, below: Prose) -> bool:
    is_open = len(above.text) >= _FULL_LINE_CHARACTERS and (above.text[-1].isalnum() or above.text[-1] == ",")
    return is_open and below.text[0].islower() and not below.is_list and below.headings == above.headings


def _part(document: Document, name: str) -> Element | None:
    for relation in document.part.rels.values():
        if relation.reltype.endswith(f"/{name}") and not relation.is_external:
            part: Element = parse_xml(relation.target_part.blob)
            return part
    return None


def _within(parent: Element, *tags: str) -> Iterator[Element]:
    """The nearest descendants with these tags, seen through content controls and other wrappers."""
    for child in parent:
        if child.tag.removeprefix(W) in tags:
            yield child
        elif child.tag not in _UNREAD:
            yield from _within(child, *tags)


def _is_unread_run(run: Element) -> bool:
    style = run.find(W + "rPr")
    return style is not None and any(each.tag in _UNREAD_RUN_STYLES and is_on(each) for each in style)


def _is_bold_label(paragraph: Element, text: str) -> bool:
    """Many authors make a heading by setting a short line in bold. "Total: 450" states something instead."""
    if len(text.split()) > _LABEL_WORDS or _NOT_A_LABEL.search(as_item(text.strip())):
        return False
    runs = [run for run in _within(paragraph, "r") if (run.findtext(W + "t") or "").strip()]
    return bool(runs) and all(is_on(run, "rPr", "b") for run in runs)


def _first_margins(document: Document) -> list[Element]:
    """The header and the footer of the first page."""
    section = next(document.element.body.iter(W + "sectPr"), None)
    if section is None:
        return []
    kind = "first" if is_on(section, "titlePg") else "default"
    references = _within(section, "headerReference", "footerReference")
    ids = [each.get(qn("r:id"), "") for each in references if each.get(W + "type") == kind]
    return [parse_xml(document.part.related_parts[name].blob) for name in ids if name in document.part.rels]


class _Reader:
    def __init__(self, document: Document) -> None:
        self._body: Element = document.element.body
        self._styles = Styles(_part(document, "styles"), _part(document, "numbering"))
        parts = {kind: _part(document, f"{kind}s") for kind in _NOTE_KINDS}
        self._notes = {
            (f"{W}{kind}Reference", note.get(W + "id")): note
            for kind, part in parts.items()
            if part is not None
            for note in part
        }
        self._margins = _first_margins(document)
        self._outline = Outline()
        self._asides: list[Element] = []
        """Text boxes, notes and nested tables, which follow the paragraph or table that holds them."""
        self._paragraphs = 0
        self._tables = 0
        self._has_title = False
        self._previous = ""

    def blocks(self) -> Iterator[Block]:
        yield from _rejoined(self._contents(self._body))
        yield from self._outline.close()
        paragraphs = (each for margin in self._margins for each in _within(margin, "p"))
        yield from margin_notes((1, line) for each in paragraphs for line in self._lines(each))

    def _contents(self, parent: Element) -> Iterator[Block]:
        for element in _within(parent, "p", "tbl"):
            yield from self._paragraph(element) if element.tag == W + "p" else self._table(element)

    def _paragraph(self, paragraph: Element) -> Iterator[Block]:
        text = "\n".join(self._lines(paragraph))
        role = self._styles.role(paragraph) if text else None
        if role and not role.is_contents:
            self._paragraphs += 1
            place = self._place()
            if role.is_title and not self._has_title:
                self._has_title = True
                yield Title(tidy(text))
            if (role.is_title or role.heading_level is not None) and len(text.split()) <= _HEADING_WORDS:
                level = -1 if role.heading_level is None else role.heading_level
                yield from self._outline.enter(level, tidy(role.marker.strip(" -") + " " + text), place)
            elif _is_bold_label(paragraph, role.marker + text) and not self._previous.endswith(":"):
                yield from self._outline.enter(BODY_LEVEL, tidy(role.marker + text), place, is_guess=True)
            elif role.marker or LIST_MARKER.match(text):
                item = role.marker + tidy(text) if role.marker else as_item(text)
                yield Prose(item, place, self._outline.headings(), is_list=True)
            else:
                yield Prose(text, place, self._outline.headings())
            self._previous = text
        yield from self._pending_asides()

    def _place(self) -> Place:
        number = max(1, self._paragraphs)
        return Place("paragraph", number, number)

    def _pending_asides(self) -> Iterator[Block]:
        asides, self._asides = self._asides, []
        for aside in asides:
            if aside.tag == W + "tbl":
                yield from self._table(aside)
            elif aside.tag == W + "txbxContent":
                yield from self._contents(aside)
            elif text := " ".join(line for each in _within(aside, "p") for line in self._lines(each)):
                yield Prose(f"Note: {text}", self._place(), self._outline.headings())

    def _lines(self, paragraph: Element) -> list[str]:
        return list(filter(None, map(tidy, self._text(paragraph).split("\n"))))

    def _text(self, parent: Element) -> str:
        text = ""
        for child in parent:
            tag = child.tag
            if tag in (W + "t", _MATH_TEXT):
                text += child.text or ""
            elif tag in _CHARACTERS:
                text += _CHARACTERS[tag]
            elif tag == W + "txbxContent":
                self._asides.append(child)
            elif tag.endswith("noteReference"):
                note = self._notes.pop((tag, child.get(W + "id")), None)
                self._asides += [] if note is None else [note]
            elif tag not in _UNREAD and not _is_unread_run(child):
                inner = self._text(child)
                is_raised = text[-1:].isdigit() and setting(child, "rPr", "vertAlign") == "superscript"
                text += raised(text, inner) if is_raised else inner
        return text

    def _table(self, table: Element) -> Iterator[Block]:
        rows = [row for row in _within(table, "tr") if setting(row, "trPr", "del") is None]
        self._tables += 1
        if len(rows) < 2 or all(len(list(_within(row, "tc"))) < 2 for row in rows):
            # One row or one column is a frame around text.
            for row in rows:
                yield from self._contents(row)
            return
        grid_rows = [
            GridRow(cells, f"table {self._tables}, row {number}")
            for number, cells in enumerate(self._cells(rows), start=1)
        ]
        yield Grid(grid_rows, self._outline.headings(), tidy(setting(table, "tblPr", "tblCaption") or ""))
        yield from self._pending_asides()

    def _cells(self, rows: list[Element]) -> list[list[Cell]]:
        """Word writes a cell for each row of a vertical merge; a grid has the first alone, with its span."""
        grid: list[list[Cell]] = []
        above: dict[int, tuple[list[Cell], int]] = {}
        for row in rows:
            is_header = is_on(row, "trPr", "tblHeader")
            column = min(int(setting(row, "trPr", "gridBefore") or 0), _MAX_COLUMNS)
            cells = [Cell("")] * column
            origins = {}
            for element in _within(row, "tc"):
                width = min(int(setting(element, "tcPr", "gridSpan") or 1), _MAX_COLUMNS)
                if setting(element, "tcPr", "vMerge") in ("on", "continue") and column in above:
                    owner, index = origins[column] = above[column]
                    owner[index] = replace(owner[index], rows=owner[index].rows + 1)
                elif setting(element, "tcPr", "hMerge") in ("on", "continue") and cells:
                    cells[-1] = replace(cells[-1], columns=cells[-1].columns + width)
                else:
                    origins[column] = cells, len(cells)
                    text = one_line(self._cell_lines(element), is_header=is_header or not grid)
                    cells.append(Cell(text, columns=width, is_header=is_header))
                column += width
            grid.append(cells)
            above = origins
        return grid

    def _cell_lines(self, cell: Element) -> Iterator[str]:
        for element in _within(cell, "p", "tbl"):
            if element.tag == W + "p":
                yield from self._lines(element)
            else:
                self._asides.append(element)
