"""Tables on a PDF page that are drawn with lines.

pdfplumber finds the cells that lines enclose. It is handed PDFium's lines and never opens the file, since
its own parser takes most of its time. Each word then goes to a cell or stays in the text, never both.
"""

import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby, pairwise
from typing import Any

from comboqa.sources.grid import Cell
from comboqa.sources.pdf_layout import RULE_THICKNESS, Box, Line, Page, Table, Word

Unwrap = Callable[[Sequence[str]], str]
"""Joins wrapped lines."""

_MAX_RULES = 400
"""More separate lines than this on a page are a plan or a chart."""
_MIN_FILLED_SHARE = 0.3
_LEADER_DOTS = re.compile(r" ?\.{4,}| \.{2,3}$")
_FIGURE = re.compile(r"[\W\d]*\d\W*")


def with_ruled_tables(page: Page, unwrap: Unwrap) -> list[Line | Table]:
    """The page's lines, with each table in place of the words that it holds."""
    items: list[Line | Table] = list(page.lines)
    for boxes in _ruled_grids(page.rules):
        items = _Lattice(boxes).gathered_from(items, page.number, unwrap)
    return items


def _ruled_grids(rules: list[Box]) -> list[list[Box]]:
    edges = [_edge(rule) for rule in rules]
    upright = sum(edge["orientation"] == "v" for edge in edges)
    if upright < 1 or len(edges) - upright < 2:
        return []
    from pdfplumber import table

    edges = table.merge_edges(edges, *[RULE_THICKNESS] * 4)
    if len(edges) > _MAX_RULES:
        return []
    edges = table.merge_edges([*edges, *_open_sides(edges)], *[RULE_THICKNESS] * 4)
    cells = table.intersections_to_cells(table.edges_to_intersections(edges, RULE_THICKNESS, RULE_THICKNESS))
    return [[Box(*cell) for cell in grid] for grid in table.cells_to_tables(cells)]


def _edge(rule: Box) -> dict[str, Any]:
    left, top, right, bottom = rule
    is_level = right - left > bottom - top
    if is_level:
        top = bottom = (top + bottom) / 2
    else:
        left = right = (left + right) / 2
    sizes = {"width": right - left, "height": bottom - top, "orientation": "h" if is_level else "v"}
    return {"x0": left, "x1": right, "top": top, "doctop": top, "bottom": bottom, **sizes}


def _open_sides(edges: list[dict[str, Any]]) -> Iterator[dict[str, Any]]:
    """Outer borders for a table that has lines only between its columns, or that runs off the page."""
    level = [edge for edge in edges if edge["orientation"] == "h"]
    for upright in (edge for edge in edges if edge["orientation"] == "v"):
        top, bottom = upright["top"], upright["bottom"]
        crossed = [
            edge
            for edge in level
            if top - RULE_THICKNESS <= edge["top"] <= bottom + RULE_THICKNESS
            and edge["x0"] < upright["x0"] < edge["x1"]
        ]
        if len(crossed) > 1:
            left, right = min(edge["x0"] for edge in crossed), max(edge["x1"] for edge in crossed)
            yield from (_edge(Box(x, top, x, bottom)) for x in (left, right))
            yield from (_edge(Box(left, y, right, y)) for y in (top, bottom))


class _Lattice:
    """The rows and columns that a set of cells makes, and the cell that covers each position."""

    def __init__(self, cells: list[Box]) -> None:
        self._cell_count = len(cells)
        self._xs = sorted({x for cell in cells for x in (cell.left, cell.right)})
        self._ys = sorted({y for cell in cells for y in (cell.top, cell.bottom)})
        self._owners = {
            (row, column): cell
            for cell in cells
            for row in self._rows(cell)
            for column in self._columns(cell)
        }

    def gathered_from(self, items: list[Line | Table], page: int, unwrap: Unwrap) -> list[Line | Table]:
        contents: defaultdict[Box, list[Line]] = defaultdict(list)
        rest: list[Line | Table] = []
        position = 0
        for item in items:
            if isinstance(item, Table):
                rest.append(item)
                continue
            for cell, words in groupby(item.words, key=self._owner):
                position = position if contents else len(rest)
                (rest if cell is None else contents[cell]).append(replace(item, words=tuple(words)))
        # Frames and diagrams enclose cells too.
        is_sparse = len(contents) < _MIN_FILLED_SHARE * self._cell_count
        if is_sparse or max(Counter(cell.top for cell in contents).values()) < 2:
            return items
        rows = [row for band in range(len(self._ys) - 1) for row in self._band(band, contents, unwrap)]
        box = Box(self._xs[0], self._ys[0], self._xs[-1], self._ys[-1])
        return _inserted(Table(rows, list(pairwise(self._xs)), page), box, rest, position)

    def _rows(self, cell: Box) -> range:
        return range(bisect_left(self._ys, cell.top), bisect_left(self._ys, cell.bottom))

    def _columns(self, cell: Box) -> range:
        return range(bisect_left(self._xs, cell.left), bisect_left(self._xs, cell.right))

    def _owner(self, word: Word) -> Box | None:
        left, top, right, bottom = word.box
        row, column = bisect_right(self._ys, (top + bottom) / 2), bisect_right(self._xs, (left + right) / 2)
        return self._owners.get((row - 1, column - 1))

    def _band(self, band: int, contents: dict[Box, list[Line]], unwrap: Unwrap) -> Iterator[list[Cell]]:
        """The rows between two level lines: one, unless the table leaves out the lines between its rows."""
        top, bottom = self._ys[band : band + 2]
        cells = dict.fromkeys(
            self._owners.get((band, column), Box(left, top, right, bottom))
            for column, (left, right) in enumerate(pairwise(self._xs))
        )
        is_plain = all(len(self._rows(cell)) == 1 for cell in cells)
        starts = _row_starts([contents[cell] for cell in cells if cell in contents]) if is_plain else []
        for index in range(len(starts) + 1):
            row = []
            for cell in (cell for cell in cells if cell.top == top):
                lines = [
                    line for line in contents.get(cell, []) if bisect_right(starts, _middle(line)) == index
                ]
                row.append(Cell(unwrap(_texts(lines)), len(self._rows(cell)), len(self._columns(cell))))
            yield row


def _middle(line: Line) -> float:
    return (line.box.top + line.box.bottom) / 2


def _texts(lines: list[Line]) -> list[str]:
    return list(filter(None, (_LEADER_DOTS.sub("", line.text).strip() for line in lines)))


def _row_starts(columns: list[list[Line]]) -> list[float]:
    """Text wraps but a figure does not, so a row begins where a figure stands level with a fresh label."""
    starts = []
    for label in columns[0][1:] if len(columns) > 1 else ():
        top, bottom = label.box.top, label.box.bottom
        level = _texts([line for lines in columns[1:] for line in lines[1:] if top < _middle(line) < bottom])
        is_fresh = not any(text[0].islower() for text in (label.text, *level))
        if is_fresh and 2 * len(level) >= len(columns) and any(map(_FIGURE.fullmatch, level)):
            starts.append(top)
    return sorted(starts)


def _inserted(table: Table, box: Box, items: list[Line | Table], position: int) -> list[Line | Table]:
    """Spreadsheets print a page's title after its cells, so what is above or below the table decides."""

    def comes_before(index: int, item: Line | Table) -> bool:
        if isinstance(item, Line) and item.box.left < box.right and box.left < item.box.right:
            return item.box.top < box.top
        return index < position

    before = [item for index, item in enumerate(items) if comes_before(index, item)]
    return [*before, table, *(item for index, item in enumerate(items) if not comes_before(index, item))]
