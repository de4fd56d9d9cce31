"""Cells as a file lays them out, before anything is known about headers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, overload

MAX_COLUMN_SPAN = 1000
"""HTML's own limit."""


@dataclass(frozen=True, slots=True)
class Cell:
    """A cell as the file shows it. The positions that its spans cover have no cells, as in HTML."""

    text: str
    rows: int = 1
    columns: int = 1
    is_header: bool = False
    """The file itself marks the cell as a header. False means that it does not say."""


class PlainCells(Sequence[Cell]):
    """Cells without spans or marks, kept as strings: a long CSV file cannot afford an object for each."""

    __slots__ = ("texts",)

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = texts

    def __len__(self) -> int:
        return len(self.texts)

    @overload
    def __getitem__(self, index: int) -> Cell: ...

    @overload
    def __getitem__(self, index: slice) -> "PlainCells": ...

    def __getitem__(self, index: int | slice) -> "Cell | PlainCells":
        return PlainCells(self.texts[index]) if isinstance(index, slice) else Cell(self.texts[index])


class GridRow(NamedTuple):
    cells: Sequence[Cell]
    location: str
    """Such as "line 12", "page 3, row 4" or "table 2, row 5"."""
    labels: tuple[str, ...] = ()
    """A header for each cell, if the rows are records that name their own fields."""


@dataclass(frozen=True, slots=True)
class Grid:
    """A table in a document."""

    rows: Iterable[GridRow]
    """May be read straight from the file, so go through them before asking for the next block."""
    headings: tuple[str, ...] = ()
    """The document's title, if it has one, then the headings above the table."""
    caption: str = ""
    name: str = ""
    """Tells the table from the file's others, if its first row's location does not.

    Grids of one name are pieces of one table.
    """
