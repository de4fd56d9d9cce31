"""What a file is made of, whatever its format."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True, slots=True)
class Place:
    """A run of lines, pages or the like, counted from 1."""

    unit: Literal["line", "page", "slide", "paragraph", "record", "triple"]
    first: int
    last: int

    def __str__(self) -> str:
        if self.first == self.last:
            return f"{self.unit} {self.first}"
        return f"{self.unit}s {self.first}-{self.last}"


@dataclass(frozen=True, slots=True)
class Prose:
    """A paragraph, or the items of a list with one item a line."""

    text: str
    place: Place
    headings: tuple[str, ...] = ()
    """The document's title, if it has one, then the headings above the block."""
    is_list: bool = False


@dataclass(frozen=True, slots=True)
class Entry:
    """A passage of a benchmark corpus. It is kept whole, since relevance judgements name its id."""

    id: str
    title: str
    text: str
    place: Place
