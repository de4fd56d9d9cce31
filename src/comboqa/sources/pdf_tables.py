"""Finding the tables on a PDF page: by their drawn lines, or else by their aligned columns.

pdfplumber finds the cells that lines enclose. It is handed PDFium's lines and never opens the file, since
its own parser takes most of its time. Each word then goes to a cell or stays in the text, never both.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from typing import Any

from comboqa.sources.grid import Cell
from comboqa.sources.outline import LIST_MARKER
from comboqa.sources.pdf_pages import RULE_THICKNESS, Box, Line, Page, Word

Unwrap = Callable[[Sequence[str]], str]
"""Joins wrapped lines."""

_MAX_RULES = 400
"""More separate lines than this on a page are a plan or a chart."""
_COLUMN_GAP = 1.0
"""In font sizes. A space between words is about a third of one."""
_ROW_PITCH = 2.8
_MIN_ALIGNED_ROWS = 3
_MIN_FILLED_SHARE = 0.3
_MAX_WORDS_A_CELL = 5
"""On average, in a table without lines. Past it, the columns are columns of text."""


@dataclass(frozen=True, slots=True)
class Table:
    rows: list[list[Cell]]
    columns: list[tuple[float, float]]
    """The left and right edge of each."""
    page: int


def separate_tables(page: Page, unwrap: Unwrap) -> list[Line | Table]:
    """The page's lines, with each table in place of the words that it holds."""
    items: list[Line | Table] = list(page.lines)
    for boxes in _ruled_grids(page.rules):
        items = _with_ruled_table(items, boxes, page.number, unwrap)
    return list(_with_aligned_tables(items))


def _ruled_grids(rules: list[Box]) -> list[list[Box]]:
    edges = [_edge(rule) for rule in rules]
    upright = sum(edge["orientation"] == "v" for edge in edges)
    if upright < 1 or len(edges) - upright < 3:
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
    """Outer borders for a table that draws lines between its columns but not around them."""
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
            for x in (min(edge["x0"] for edge in crossed), max(edge["x1"] for edge in crossed)):
                yield _edge(Box(x, top, x, bottom))


def _with_ruled_table(
    items: list[Line | Table], boxes: list[Box], page: int, unwrap: Unwrap
) -> list[Line | Table]:
    xs = sorted({x for box in boxes for x in (box.left, box.right)})
    ys = sorted({y for box in boxes for y in (box.top, box.bottom)})
    covered = {
        box: (
            range(bisect_left(ys, box.top), bisect_left(ys, box.bottom)),
            range(bisect_left(xs, box.left), bisect_left(xs, box.right)),
        )
        for box in boxes
    }
    owners = {
        (row, column): box for box, (rows, columns) in covered.items() for row in rows for column in columns
    }

    def owner(word: Word) -> Box | None:
        left, top, right, bottom = word.box
        return owners.get(
            (bisect_right(ys, (top + bottom) / 2) - 1, bisect_right(xs, (left + right) / 2) - 1)
        )

    texts: defaultdict[Box, list[str]] = defaultdict(list)
    rest: list[Line | Table] = []
    position = 0
    for item in items:
        if isinstance(item, Table):
            rest.append(item)
            continue
        for box, words in groupby(item.words, key=owner):
            if box is None:
                rest.append(replace(item, words=tuple(words)))
            else:
                position = position if texts else len(rest)
                texts[box].append(" ".join(word.text for word in words))
    if not _holds_table(texts, len(boxes)):
        return items
    rows: list[list[Cell]] = [[] for _ in ys[1:]]
    for row, column in ((row, column) for row in range(len(rows)) for column in range(len(xs) - 1)):
        box = owners.get((row, column))
        if box is None:
            rows[row].append(Cell(""))
        elif (box.top, box.left) == (ys[row], xs[column]):
            height, width = map(len, covered[box])
            rows[row].append(Cell(unwrap(texts.get(box, [])), height, width))
    return [*rest[:position], Table(rows, list(pairwise(xs)), page), *rest[position:]]


def _holds_table(texts: dict[Box, list[str]], cells: int) -> bool:
    """Frames and diagrams enclose cells too, as do lines around columns whose rows have none."""
    rows = defaultdict(list)
    for box, lines in texts.items():
        rows[box.top].append(len(lines))
    has_unruled_rows = len(rows) <= 3 and any(min(counts) >= _MIN_ALIGNED_ROWS for counts in rows.values())
    is_filled = len(texts) >= _MIN_FILLED_SHARE * cells and any(len(counts) > 1 for counts in rows.values())
    return is_filled and not has_unruled_rows


def _with_aligned_tables(items: list[Line | Table]) -> Iterator[Line | Table]:
    run: list[tuple[Line, list[Word]]] = []
    for item in items:
        phrases = _phrases(item) if isinstance(item, Line) else []
        is_row = len(phrases) > 1 + bool(
            phrases and LIST_MARKER.match(phrases[0].text + " -") and " " not in phrases[0].text
        )
        if run and not (is_row and isinstance(item, Line) and _is_next_row(run[-1][0], item)):
            yield from _aligned_table(run)
            run = []
        if is_row and isinstance(item, Line):
            run.append((item, phrases))
        else:
            yield item
    yield from _aligned_table(run)


def _is_next_row(above: Line, line: Line) -> bool:
    return 0 < line.box.bottom - above.box.bottom <= _ROW_PITCH * line.size


def _phrases(line: Line) -> list[Word]:
    """The line's words, joined wherever only a space parts them."""
    phrases = [line.words[0]]
    for word in line.words[1:]:
        text, box = phrases[-1]
        # Accounts set the currency sign at the far left of its column.
        if word.box.left - box.right > _COLUMN_GAP * line.size and text not in ("$", "€", "£", "¥"):
            phrases.append(word)
        else:
            phrases[-1] = Word(f"{text} {word.text}", box._replace(right=max(box.right, word.box.right)))
    return phrases


def _aligned_table(run: list[tuple[Line, list[Word]]]) -> Sequence[Line | Table]:
    lines = [line for line, _ in run]
    if len(run) < _MIN_ALIGNED_ROWS:
        return lines
    # The fullest rows set the columns; a header above them may span several.
    most = max(len(phrases) for _, phrases in run)
    fullest = [phrases for _, phrases in run if len(phrases) == most]
    columns = [
        (min(phrase.box.left for phrase in column), max(phrase.box.right for phrase in column))
        for column in zip(*fullest, strict=True)
    ]
    words_a_cell = sum(len(line.words) for line in lines) / sum(len(phrases) for _, phrases in run)
    overlap = any(left[1] > right[0] for left, right in pairwise(columns))
    if overlap or len(fullest) < 2 or words_a_cell > _MAX_WORDS_A_CELL:
        return lines
    return [Table([_aligned_row(phrases, columns) for _, phrases in run], columns, lines[0].page)]


def _aligned_row(phrases: list[Word], columns: list[tuple[float, float]]) -> list[Cell]:
    texts = [""] * len(columns)
    for text, box in phrases:
        overlaps = [min(box.right, right) - max(box.left, left) for left, right in columns]
        under = [index for index, overlap in enumerate(overlaps) if overlap > 0]
        for index in under or [overlaps.index(max(overlaps))]:
            texts[index] = f"{texts[index]} {text}".lstrip()
    return [Cell(text) for text in texts]
