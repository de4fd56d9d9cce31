"""Cells as a file lays them out, before anything is known about headers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass


@dataclass(frozen=True, slots=True)
class Cell:
    """A cell as the file shows it. The positions that its spans cover have no cells, as in HTML."""

    text: str
    rows: int = 1
    columns: int = 1
    is_header: bool = False
    """The file itself marks the cell as a header. False means that it does not say."""


@dataclass(frozen=True, slots=True)
class GridRow:
    cells: Sequence[Cell]
    location: str
    """Such as "line 12", "page 3, row 4" or "table 2, row 5"."""


@dataclass(frozen=True, slots=True)
class Grid:
    """A table in a document."""

    rows: Iterable[GridRow]
    headings: tuple[str, ...] = ()
    """The document's title, if it has one, then the headings above the table."""
    caption: str = ""
