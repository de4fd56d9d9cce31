"""An HTML table's rows and spans, and whether it holds data at all."""

from dataclasses import replace
from itertools import groupby

from selectolax.lexbor import LexborNode

from comboqa.sources.grid import MAX_COLUMN_SPAN, Grid
from comboqa.sources.html_content import is_unread
from comboqa.sources.html_lines import number_in

_LAYOUT_CELL_CHARACTERS = 1000


def shown_children(parent: LexborNode, *tags: str) -> list[LexborNode]:
    return [child for child in parent.iter() if child.tag in tags and not is_unread(child)]


def table_rows(table: LexborNode) -> list[tuple[LexborNode, list[LexborNode]]]:
    groups = [*shown_children(table, "thead", "tbody"), *shown_children(table, "tfoot")]
    return [(row, shown_children(row, "td", "th")) for group in groups for row in shown_children(group, "tr")]


def rows_left(rows: list[LexborNode]) -> list[int]:
    """How far a cell in each row may span: to the end of the table's head, body or foot."""
    groups = groupby(rows, key=lambda row: row.parent and row.parent.mem_id)
    return [left for _, group in groups for left in range(len(list(group)), 0, -1)]


def cell_spans(cell: LexborNode, room: int) -> tuple[int, int]:
    rows = min(number_in(cell, "rowspan", 1) or room, room)
    return rows, min(number_in(cell, "colspan", 1) or 1, MAX_COLUMN_SPAN)


def is_layout(table: LexborNode, rows: list[tuple[LexborNode, list[LexborNode]]]) -> bool:
    """Whether the table only arranges the page, so that its cells are ordinary text."""
    if len(rows) < 2 or table.attributes.get("role") in ("presentation", "none"):
        return True
    cells = [cell for _, row in rows for cell in row]
    if any(cell.tag == "th" for cell in cells) or shown_children(table, "caption", "thead"):
        return False
    return all(len(row) < 2 for _, row in rows) or any(
        cell.css_first("table, h1, h2, h3") is not None
        or len(cell.text(strip=True)) > _LAYOUT_CELL_CHARACTERS
        for cell in cells
    )


def nested_grid(grid: Grid, headings: tuple[str, ...], caption: str, label: str) -> Grid:
    """As in UniK-QA, a nested table stands alone, captioned by the table and the cell that hold it."""
    return replace(grid, headings=headings, caption=" | ".join(filter(None, (caption, label, grid.caption))))
