"""What a file is made of, whatever its format."""

from bisect import bisect_right
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal, NamedTuple, TypeAlias

if TYPE_CHECKING:
    from comboqa.sources.facts import Fact
    from comboqa.sources.grid import Grid

PlaceUnit = Literal["line", "page", "slide", "paragraph", "record", "triple"]


class Place(NamedTuple):
    """A run of lines, pages or the like, counted from 1."""

    unit: PlaceUnit
    first: int
    last: int

    def __str__(self) -> str:
        if self.first == self.last:
            return f"{self.unit} {self.first}"
        return f"{self.unit}s {self.first}-{self.last}"


@dataclass(frozen=True, slots=True)
class Title:
    """The title that a document gives itself. It comes first."""

    text: str


@dataclass(frozen=True, slots=True)
class Prose:
    """A paragraph, or one or more items of a list with one item a line.

    A line break in the text is one that the author meant: wrapped lines are already joined.
    """

    text: str
    place: Place
    headings: tuple[str, ...] = ()
    """The headings above the block, outermost first."""
    is_list: bool = False
    starts: tuple[tuple[int, int], ...] = ()
    """Where each line or page begins, as (offset in the text, its number), if the reader knows."""

    def place_of(self, start: int, end: int) -> Place:
        """Where `text[start:end]` stands in the file."""
        if not self.starts:
            return self.place
        return Place(self.place.unit, self._number_at(start), self._number_at(end - 1))

    def _number_at(self, offset: int) -> int:
        return self.starts[bisect_right(self.starts, offset, key=lambda start: start[0]) - 1][1]


class Entry(NamedTuple):
    """A passage of a benchmark corpus. It is kept whole, since relevance judgements name its id."""

    id: str
    title: str
    text: str
    place: Place


Block: TypeAlias = "Title | Prose | Entry | Grid | Fact"
