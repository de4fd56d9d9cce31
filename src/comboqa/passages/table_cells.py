"""A grid's rows as plain lists of text, and what kind of value a cell holds."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import zip_longest
from typing import Literal

from comboqa.sources.grid import MAX_COLUMN_SPAN, Cell, GridRow, PlainCells

Value = Literal["blank", "text", "year", "number", "date"]

_PLACEHOLDER = re.compile(r"\W*|n/?a|n\.a\.|nm|nan|null|none|nil|tb[acd]|unknown|#\S+", re.IGNORECASE)
_YEAR = re.compile(r"(1[89]|20)\d\d([-–/]\d\d(\d\d)?)?( ?\([a-z0-9]\))?")
_MONTH = r"(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]{0,6}\.?"
_DATE = re.compile(
    r"(\d{1,4}[-/.]\d\d?[-/.]\d{1,4}"
    rf"|(\d\d?(st|nd|rd|th|\.)?[ -])?{_MONTH}[ -]\d\d?(st|nd|rd|th)?(,? ?\d{{2,4}})?)"
    r"([ T]\d\d?:\d\d.{0,20})?",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"([A-Z]{3} )?\W{0,4}\d[\d\s.,'’:–-]{0,40}([eE][-+]?\d+)?\W{0,4}([A-Z]{3}|[kmKM]|bn)?")


@dataclass(slots=True)
class Row:
    """One text for each column: a cell that spans several rows or columns stands in all of them."""

    texts: list[str]
    location: str
    labels: tuple[str, ...] = ()
    is_header: bool = False
    """The file marks the whole row as a header."""
    has_stub: bool = False
    """The file marks the first cell as a header."""
    has_span: bool = False
    """Some cell is wider than one column."""

    @property
    def filled(self) -> list[int]:
        return [column for column, text in enumerate(self.texts) if text]

    @property
    def lone_text(self) -> str:
        """All that the row says, if it says one thing: it may be a title, a section's label or a note."""
        distinct = set(self.texts)
        distinct.discard("")
        if len(distinct) != 1:
            return ""
        text = distinct.pop()
        copies = self.texts.count(text)
        # Exports write a merged cell once for each column that it covered.
        return text if copies == 1 or self.has_span or (copies > 2 and value_of(text) == "text") else ""


def laid_out(rows: Iterable[GridRow]) -> Iterator[Row]:
    """Put each cell in its columns, with its white space tidied."""
    hanging: dict[int, tuple[Cell, int]] = {}
    for row in rows:
        if isinstance(row.cells, PlainCells) and not hanging:
            yield Row([" ".join(text.split()) for text in row.cells.texts], row.location, row.labels)
            continue
        cells, hanging = _spread(row.cells, hanging)
        texts = [" ".join(cell.text.split()) for cell in cells]
        marks = [cell.is_header for cell, text in zip(cells, texts, strict=True) if text]
        yield Row(
            texts,
            row.location,
            row.labels,
            is_header=bool(marks) and all(marks) and cells[-1].is_header,
            has_stub=bool(cells) and cells[0].is_header,
            has_span=any(cell.columns > 1 for cell in cells),
        )


def _spread(
    own: Sequence[Cell], hanging: dict[int, tuple[Cell, int]]
) -> tuple[list[Cell], dict[int, tuple[Cell, int]]]:
    """The cell in each column, and the cells that reach the next row, with how many rows each has left."""
    placed = dict(hanging)
    column = 0
    for cell in own:
        for _ in range(min(max(cell.columns, 1), MAX_COLUMN_SPAN)):
            while column in placed:
                column += 1
            placed[column] = (cell, cell.rows)
    gap = (Cell(""), 0)
    cells = [placed.get(column, gap)[0] for column in range(max(placed, default=-1) + 1)]
    return cells, {column: (cell, left - 1) for column, (cell, left) in placed.items() if left > 1}


def value_of(text: str) -> Value:
    if _YEAR.fullmatch(text):
        return "year"
    if _DATE.fullmatch(text):
        return "date"
    if _NUMBER.fullmatch(text):
        return "number"
    return "blank" if _PLACEHOLDER.fullmatch(text) else "text"


def has_digit(text: str) -> bool:
    return any(map(str.isdigit, text))


def column_values(rows: Iterable[Row]) -> list[Value]:
    """The commonest kind of value in each column."""
    values: list[Value] = []
    for column in zip_longest(*(row.texts for row in rows), fillvalue=""):
        counts = Counter(map(value_of, column))
        del counts["blank"]
        values.append(counts.most_common(1)[0][0] if counts else "blank")
    return values
