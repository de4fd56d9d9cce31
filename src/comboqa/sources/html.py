"""HTML, read as a browser shows it. Nothing that a page refers to is fetched."""

from collections.abc import Iterator
from itertools import count
from pathlib import Path

from selectolax.lexbor import LexborHTMLParser, LexborNode

from comboqa.sources import files
from comboqa.sources.blocks import Block, Place, Prose, Title
from comboqa.sources.grid import Cell, Grid, GridRow
from comboqa.sources.html_content import is_unread
from comboqa.sources.html_lines import BLOCKS, HEADINGS, line_of, number_in, number_lines
from comboqa.sources.html_tables import (
    cell_spans,
    is_layout,
    nested_grid,
    rows_left,
    shown_children,
    table_rows,
)
from comboqa.sources.outline import Outline, joined
from comboqa.sources.typed_text import one_line, raised, tidy, word_set, wrap_gap

_FORMATTING = word_set("b big em font i small strong tt u")


def read(path: Path) -> Iterator[Block]:
    yield from blocks_of(number_lines(files.read_text(path), 1))


def blocks_of(markup: str, title: str = "") -> list[Block]:
    """The blocks of markup whose elements carry their lines."""
    page = LexborHTMLParser(markup)
    mains = page.css("main:not([hidden]), [role=main]")
    root = mains[0] if len(mains) == 1 else page.body
    if root is None:
        return []
    walker = _Walker(line_of(root, 1), count(1))
    blocks = walker.blocks_in(root)
    stated = page.css_first("head > title")
    title = title or _title(tidy(stated.text()) if stated else "", walker.top_headings)
    return [Title(title), *blocks] if title else blocks


def _title(stated: str, top_headings: list[str]) -> str:
    """A lone top heading is the title, and spares us the site's name in "Duck - Wikipedia"."""
    if len(top_headings) == 1 and (not stated or top_headings[0] in stated):
        return top_headings[0]
    return stated


class _Walker:
    """Gathers the text of inline elements until a block element ends the paragraph."""

    def __init__(self, line: int, table_numbers: Iterator[int], depth: int = 0) -> None:
        self.top_headings: list[str] = []
        self._line = line
        self._depth = depth
        self._blocks: list[Block] = []
        self._outline = Outline()
        self._runs: list[tuple[int, str]] = []
        self._gap = ""
        self._marker = ""
        self._item_numbers: list[int | None] = []
        """For each open list, its next number; None if it has bullets."""
        self._is_preformatted = False
        self._table_numbers = table_numbers

    def blocks_in(self, element: LexborNode) -> list[Block]:
        self._block(element)
        return [*self._blocks, *self._outline.close()]

    def _children(self, element: LexborNode) -> None:
        self._depth += 1
        files.check_nesting(self._depth)
        # Formatting is opened in place: old pages never close their <font>s, and so nest thousands.
        pending = list(element.iter(include_text=True))[::-1]
        while pending:
            child = pending.pop()
            if child.is_text_node:
                self._text(child.text_content or "")
            elif not child.is_element_node or is_unread(child):
                self._line += (child.html or "").count("\n")
            elif child.tag in _FORMATTING:
                pending += reversed(list(child.iter(include_text=True)))
            else:
                self._element(child)
        self._depth -= 1

    def _element(self, element: LexborNode) -> None:
        tag = element.tag
        self._line = line_of(element, self._line)
        if tag in HEADINGS:
            self._heading(element)
        elif tag == "table":
            self._table(element)
        elif tag in ("ul", "ol"):
            self._list(element)
        elif tag == "li":
            self._item(element)
        elif tag == "br":
            self._gap = " " if self._item_numbers else "\n"
        elif tag == "sup":
            self._text(raised(self._runs[-1][1] if self._runs and not self._gap else "", element.text()))
        elif tag in BLOCKS:
            self._block(element)
        else:
            self._children(element)

    def _text(self, text: str) -> None:
        for index, line in enumerate(text.split("\n")):
            self._line += index > 0
            if index and self._is_preformatted:
                self._gap = "\n"
            elif line[:1].isspace() or (index and self._runs and wrap_gap(self._runs[-1][1], line)):
                self._gap = self._gap or " "
            if words := tidy(line):
                self._runs.append((self._line, (self._gap if self._runs else self._marker) + words))
                self._gap, self._marker = " " if line[-1].isspace() else "", ""

    def _end_paragraph(self) -> None:
        if self._runs:
            is_list = bool(self._item_numbers)
            self._blocks.append(joined(self._runs, "line", self._outline.headings(), is_list=is_list))
            self._runs = []

    def _block(self, element: LexborNode) -> None:
        # A term and its definition read as one line.
        if element.tag != "dd":
            self._end_paragraph()
        was_preformatted = self._is_preformatted
        self._is_preformatted |= element.tag == "pre"
        self._children(element)
        self._is_preformatted = was_preformatted
        if element.tag == "dt" and self._runs:
            self._gap = " " if self._runs[-1][1].endswith(":") else ": "
        else:
            self._end_paragraph()

    def _list(self, element: LexborNode) -> None:
        self._end_paragraph()
        self._item_numbers.append(number_in(element, "start", 1) if element.tag == "ol" else None)
        self._block(element)
        self._item_numbers.pop()

    def _item(self, element: LexborNode) -> None:
        self._end_paragraph()
        number = self._item_numbers[-1] if self._item_numbers else None
        if number is not None:
            number = number_in(element, "value", number)
            self._item_numbers[-1] = number + 1
        self._marker = "  " * (len(self._item_numbers) - 1) + ("- " if number is None else f"{number}. ")
        self._block(element)
        self._marker = ""

    def _heading(self, element: LexborNode) -> None:
        self._end_paragraph()
        text, _ = self._flattened(element, is_header=True)
        if text:
            level = int(str(element.tag)[1])
            self.top_headings += [text] if level == 1 else []
            self._blocks += self._outline.enter(level, text, Place("line", self._line, self._line))

    def _flattened(self, element: LexborNode, *, is_header: bool) -> tuple[str, list[Grid]]:
        """An element's text on one line, and the tables inside it."""
        only = element.first_child
        if only is None or (only.is_text_node and only.next is None):
            return tidy(element.text()), []
        blocks = _Walker(line_of(element, self._line), self._table_numbers, self._depth + 1).blocks_in(
            element
        )
        lines = [
            line.strip().removeprefix("- ") if block.is_list else line
            for block in blocks
            if isinstance(block, Prose)
            for line in block.text.split("\n")
        ]
        return one_line(lines, is_header=is_header), [block for block in blocks if isinstance(block, Grid)]

    def _table(self, table: LexborNode) -> None:
        self._end_paragraph()
        rows = table_rows(table)
        if is_layout(table, rows):
            self._block(table)
            return
        number = next(self._table_numbers)
        captions = [self._flattened(each, is_header=True)[0] for each in shown_children(table, "caption")]
        caption, headings = " ".join(captions), self._outline.headings()
        lines = [line_of(row, self._line) for row, _ in rows]
        room = rows_left([row for row, _ in rows])
        grid_rows, nested = [], []
        for index, (row, elements) in enumerate(rows):
            cells: list[Cell] = []
            for element in elements:
                is_header = element.tag == "th" or (row.parent is not None and row.parent.tag == "thead")
                text, inner = self._flattened(element, is_header=is_header)
                label = text or (cells[0].text if cells else "")
                nested += [nested_grid(grid, headings, caption, label) for grid in inner]
                cells.append(Cell(text, *cell_spans(element, room[index]), is_header))
            # Where rows share a line, the line alone does not find a row.
            within = f", table {number}, row {index + 1}" if lines[0] == lines[1] else ""
            grid_rows.append(GridRow(cells, f"line {lines[index]}{within}"))
        self._blocks += [Grid(grid_rows, headings, caption), *nested]
